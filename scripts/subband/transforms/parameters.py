"""Checks of a feature method's parameters."""

from collections.abc import Collection
from numbers import Integral

from subband.errors import InputError


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} is {value!r}: use one of {', '.join(choices)}")


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} is {value!r}: use a whole number of {least} or more")
