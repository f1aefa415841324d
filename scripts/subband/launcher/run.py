"""`subband run` and `evaluate`: one study through the workflow's rules, in a hidden folder of the output folder."""

import errno
import filecmp
import os
import re
import shutil
import subprocess
import textwrap
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from subband.errors import InputError
from subband.files import OUTPUT_MARKER, STUDY_FILES, TEST_LOOKS, atomic, model_file, write_json
from subband.launcher.configuration import NAME, RUN_FILE, build_config, record_run
from subband.launcher.job_server import LIBRARIES, OWN_MODULES, serving
from subband.launcher.progress import follow
from subband.launcher.snakemake_command import find_profile, locked, snakemake
from subband.workflow.failures import MARK, causes
from subband.workflow.progress import CHANNEL


def main(options: Namespace) -> int:
    config = build_config(options)
    study = config["studies"][NAME]
    folder = _claim(options.out, Path(study["images"]))
    if "model" in study and model_file(Path(study["model"])).resolve().parent == options.out.resolve():
        raise InputError(
            f"the results would overwrite the model's own study in {options.out}. Give --out another folder."
        )
    with locked(folder) as lock:
        write_json(folder / "config.yaml", config)
        results = folder / "results/studies" / NAME
        if (options.out / TEST_LOOKS).exists() and not (results / TEST_LOOKS).exists():
            _publish(options.out / TEST_LOOKS, results / TEST_LOOKS)
        _run_workflow(folder, options, lock)
        names = (*STUDY_FILES, *[TEST_LOOKS] * (results / TEST_LOOKS).exists())
        changed = [_publish(results / name, options.out / name) for name in names]
        record_run(options.out / RUN_FILE, config, options.arguments, is_new=any(changed))
    answer = (folder / "work/studies" / NAME / "answer.txt").read_text(encoding="utf-8")
    print(
        "",
        *(textwrap.fill(line, shutil.get_terminal_size((120, 0)).columns) for line in answer.splitlines()),
        "",
        sep="\n",
    )
    print(f"Report: {options.out / 'report.html'}")
    return 0


def _claim(out: Path, images: Path) -> Path:
    """The working folder. An output folder must be new, empty or ours, so that nothing is overwritten."""
    folder = out / OUTPUT_MARKER
    if not images.exists():
        raise InputError(f"{images}: no such folder or file. Check the path.")
    if out.is_file():
        raise InputError(f"{out} is a file. Give --out a new or empty folder.")
    is_ours = folder.is_dir() or all((out / name).is_file() for name in ("report.html", "model.skops", "audit.csv"))
    if out.is_dir() and not is_ours and any(path.name != ".DS_Store" for path in out.iterdir()):
        raise InputError(f"{out} holds other files, and nothing was changed. Give --out a new or empty folder.")
    if images.resolve() in (out.resolve() / name for name in ("", *STUDY_FILES)):
        raise InputError(f"the results would overwrite {images}. Give --out another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder.absolute()


def _run_workflow(folder: Path, options: Namespace, lock: int | None) -> None:
    where = ["--profile", find_profile(options.profile), "--local-cores"] if options.profile else ["--cores"]
    targets = [f"work/studies/{NAME}/answer.txt", *(f"results/studies/{NAME}/{name}" for name in STUDY_FILES)]
    command = [*snakemake(lock), *where, str(options.cores), "--nocolor", "--", *targets]
    started, understood = time.time(), folder / "work/studies" / NAME / "understood.txt"
    reading, writing = os.pipe()
    with (
        serving([] if options.profile else [*LIBRARIES, *OWN_MODULES]) as of_server,
        subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | of_server | {CHANNEL: str(writing)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            errors="replace",
            pass_fds=[writing] if lock is None else [writing, lock],
        ) as process,
        ThreadPoolExecutor(1) as listener,  # on Ctrl-C it waits for Snakemake, which got it too, to end its jobs
        open(reading) as events,  # noqa: PTH123 (closed before that wait, or Snakemake would block once it is full)
    ):
        os.close(writing)
        errors = listener.submit(process.communicate)
        shown = follow(events, understood)
    said = errors.result()[1].splitlines()
    if not (shown or process.returncode):
        print(understood.read_text(encoding="utf-8"))
    if process.returncode:
        for code in (errno.ENOSPC, errno.EDQUOT):  # Snakemake's own files are the first to fail, with a traceback
            if any(os.strerror(code) in line for line in said):
                raise OSError(code, os.strerror(code), str(options.out))
        marked = next((said[place:] for place, line in enumerate(said) if line.startswith(MARK)), said[-25:])
        message = "\n".join(causes(folder / "logs", started) or marked).removeprefix(MARK)
        raise InputError(
            re.sub(
                rf"config\.studies\.{NAME}\.(\w+)",
                lambda key: "--" + key[1].replace("_", "-").replace("columns", "column"),
                message,
            )
        )


def _publish(made: Path, shown: Path) -> bool:
    """True if that changed the file."""
    if differs := not (shown.is_file() and filecmp.cmp(made, shown)):
        with atomic(shown) as scratch:
            shutil.copy2(made, scratch)
    return differs
