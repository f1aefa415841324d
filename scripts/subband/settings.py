"""The workflow's configuration, checked against its schema."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from subband.errors import refuse
from subband.files import RESOURCES


@dataclass(frozen=True)
class Settings:
    """The keys of config.yaml that shape results. A report can show them without giving away a path."""

    seed: int
    folds: int
    repeats: int
    draws: int
    shuffles: int

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "Settings":
        return cls(*(config[name] for name in cls.__annotations__))


def config_schema() -> dict[str, Any]:
    return json.loads((RESOURCES / "config.schema.json").read_bytes())


def check_config(config: Mapping[str, Any]) -> None:
    """Refuse unknown keys and wrong types, all in one message."""
    import jsonschema  # jobs get a checked config, and need not pay for this import

    problems = []
    for error in jsonschema.Draft202012Validator(config_schema()).iter_errors(config):
        where = ".".join(["config", *(key for key in error.absolute_path if isinstance(key, str))])
        hint = error.schema.get("description") if isinstance(error.schema, dict) else None
        problems.append(f"{where}: {error.message}" + (f". Expected {hint}." if hint else ""))
    refuse(sorted(set(problems)))
