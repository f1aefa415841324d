"""From a command line to the workflow's config, and that to a run.yaml that gives the same study again."""

import shlex
from argparse import Namespace
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from subband import __version__
from subband.errors import InputError
from subband.files import WORKFLOW, write_text
from subband.settings import Settings, config_schema
from subband.step import with_absolute_plugin

NAME, RUN_FILE = "study", "run.yaml"
OF_THE_RUN = ("command", "date", "subband")  # the keys of run.yaml that are no settings
PATHS = ("images", "model", "plugin")
HEADING = "# The same study again: subband run --configfile run.yaml --out OTHER\n# null stands for the default.\n"


def build_config(options: Namespace) -> dict[str, Any]:
    """The file's settings, overruled by the command line's. Snakemake runs elsewhere, so paths become absolute."""
    config = _read_config(options.configfile) if options.configfile else {}
    study: dict[str, Any] = next(iter(config.get("studies", {}).values()), {})
    given = {name: value for name in _study_options() if (value := getattr(options, name, None)) is not None}
    if "columns" in given:
        given["columns"] = (study.get("columns") or {}) | dict(given["columns"])
    if len(given.get("resize", ())) == 1:
        given["resize"] *= 2
    if "window" in given:
        given["window"] = _window(given["window"])
    study = {name: value for name, value in (study | given).items() if value is not None}
    if "images" not in study:
        raise InputError("no images are named. Give a folder or a sheet, or --configfile with a study's run.yaml.")
    study |= {name: str(Path(str(study[name])).expanduser().absolute()) for name in PATHS if name in study}
    if isinstance(study.get("features"), list):
        study["features"] = [with_absolute_plugin(str(name)) for name in study["features"]]
    for key in ("cache_dir", "backbone"):
        if isinstance(config.get(key), str) and (key == "cache_dir" or Path(config[key]).is_dir()):
            config[key] = str(Path(config[key]).expanduser().absolute())
    return config | {"studies": {NAME: study}} | ({} if options.seed is None else {"seed": options.seed})


def record_run(path: Path, config: dict[str, Any], arguments: Sequence[str], is_new: bool) -> None:
    """With every option. A run that changed nothing leaves the record of the one that did."""
    defaults = yaml.safe_load((WORKFLOW / "config.yaml").read_bytes())
    settings = {name: defaults[name] for name in (*Settings.__annotations__, "backbone")} | config
    settings["studies"] = {NAME: dict.fromkeys(_study_options()) | config["studies"][NAME]}
    text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
    if is_new or not (path.is_file() and path.read_bytes().endswith(text.encode())):
        facts = (
            shlex.join(["subband", *arguments]),
            datetime.now().astimezone().isoformat(" ", "seconds"),
            __version__,
        )
        about = yaml.safe_dump(dict(zip(OF_THE_RUN, facts, strict=True)), allow_unicode=True, width=10**6)
        write_text(path, HEADING + about + text)


def _study_options() -> list[str]:
    return list(config_schema()["$defs"]["study"]["properties"])


def _read_config(path: Path) -> dict[str, Any]:
    try:
        config = yaml.safe_load(path.read_bytes()) or {}
        studies = [options | {} for options in config.get("studies", {}).values()]
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        raise InputError(f"{path}: not settings in the form of config.yaml ({error})") from error
    if len(studies) > 1:
        raise InputError(f"{path} has {len(studies)} studies. Keep one, or run them all: subband workflow studies")
    return {name: value for name, value in config.items() if name not in OF_THE_RUN}


def _window(words: list[str]) -> str | list[float]:
    try:
        return "image" if words == ["image"] else [float(word) for word in words]
    except ValueError:
        raise InputError(f"--window takes two numbers, or the word image, not {' '.join(words)}") from None
