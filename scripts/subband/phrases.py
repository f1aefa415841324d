"""Small helpers for the sentences of messages and reports."""

from collections.abc import Iterable


def listed(phrases: Iterable[str], joint: str = "and") -> str:
    *others, last = list(phrases) or [""]
    return f"{', '.join(others)} {joint} {last}" if others else last


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
