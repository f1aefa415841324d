"""What a feature method declares."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, NamedTuple

from subband.step import Step


@dataclass(frozen=True)
class Takes:
    """By default a method takes one grey picture, as an array, and `extract` lifts it over the rest.

    One that takes colour alone may get axes (red, green or blue; row; column). One that takes more is given the `Scan`.
    """

    volumes: bool = False
    colour: bool = False
    mask: bool = False
    settings: tuple[str, ...] = ()  # keys of the config that it gets as parameters
    libraries: tuple[str, ...] = ()  # of the optional extra that has the method's name


class Weights(NamedTuple):
    """Files that a method needs. Both functions take the method's parameters."""

    obtain: Callable[..., None]  # also takes `offline`; raises Unavailable
    revision: Callable[..., str]  # of the files on this machine; empty if there are none


@dataclass(frozen=True)
class Method:
    describe: Callable[..., Any]
    names: Callable[..., list[str]] | None  # None if it takes a `Scan`
    summary: str
    citation: str = ""
    reduction: Step | None = None
    takes: Takes = Takes()
    weights: Weights | None = None

    @property
    def is_optional(self) -> bool:
        return bool(self.takes.libraries)

    @property
    def is_installed(self) -> bool:
        return all(map(find_spec, self.takes.libraries))
