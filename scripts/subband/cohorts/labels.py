"""What a label's name suggests."""

import re
from collections.abc import Iterable

_NEGATED = r"not?([ _-].+|tumou?r|cancer|finding|lesion|disease)?|non[ _-]?.+|un(infected|affected)"
_HEALTHY = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in ("normals?|healthy|controls?|neg(ative)?|absent", _NEGATED, "benign|nv|na?ev(us|i)")
]


def healthy_label(labels: Iterable[str]) -> str:
    """The label that most plainly means "no finding"; failing that, the first."""
    labels = list(labels)

    def plainness(label: str) -> list[bool]:
        denied = re.sub(r"(?i)^(non|not|no|un)[ _-]?", "", label)
        denies_health = denied != label and any(pattern.fullmatch(denied) for pattern in _HEALTHY[::2])
        denies_another = denied != label and denied.casefold() in map(str.casefold, labels)
        return [denies_health, *(not pattern.fullmatch(label) for pattern in _HEALTHY), not denies_another]

    return min(labels, key=plainness)
