"""A named choice with its parameters: a feature method, a reduction or a classifier."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Step:
    name: str
    settings: tuple[tuple[str, Any], ...] = ()

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.settings)

    @property
    def short_name(self) -> str:
        """A user's `file.py:function` goes by its function."""
        return self.name.rpartition(":")[2]


def step(name: str, /, **parameters: Any) -> Step:
    """Equal steps have one repr, and so one cache key: 1.0 is kept as 1."""
    whole = {key: int(value) for key, value in parameters.items() if isinstance(value, float) and value.is_integer()}
    return Step(name, tuple(sorted((parameters | whole).items())))


def plugin_file(method: str) -> Path | None:
    """The file of a `file.py:function` name."""
    file = method.rpartition(":")[0]
    return Path(file) if file.endswith(".py") else None


def with_absolute_plugin(method: str) -> str:
    file = plugin_file(method)
    return f"{file.expanduser().absolute()}:{Step(method).short_name}" if file else method


def spelled(name: str, settings: Mapping[str, Any]) -> str:
    """A name with those of its settings that are set, fit for a file: `hh.level-2.wavelet-db4`."""

    def spelt(value: Any) -> str:
        if isinstance(value, tuple):
            return "x".join(map(spelt, value))
        return re.sub(r"[^\w.-]", "_", f"{value:g}" if isinstance(value, float) else str(value))

    shown = {key: value for key, value in settings.items() if value not in (None, "", ())}
    return ".".join([name, *(f"{key}-{spelt(value)}" for key, value in shown.items())])
