"""What a label's name suggests."""

import re
from collections.abc import Iterable

_NEGATED = r"not?([ _-].+|tumou?r|cancer|finding|lesion|disease)?|non[ _-]?.+"
_HEALTHY = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (f"normals?|healthy|controls?|neg(ative)?|absent|{_NEGATED}", "benign")
]


def healthy_label(labels: Iterable[str]) -> str:
    """The label that most plainly means "no finding"; failing that, the first."""
    return min(labels, key=lambda label: [not pattern.fullmatch(label) for pattern in _HEALTHY])
