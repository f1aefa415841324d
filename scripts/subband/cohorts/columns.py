"""Which column of a sheet has which role."""

import re
from collections import Counter

from subband.cohorts.entries import keyword
from subband.errors import refuse

HEADERS = {
    "image": "(image|img|scan|file|imagefile)(path|name|id)?|path",
    "label": "(label|class|category|diagnosis|target|classlabel)(name)?",
    "patient": "(patient|subject|participant|case)(id|no|nr|number|code)?|pid",
    "mask": "(mask|segmentation)(file)?(path|name)?",
    "x": "x|cent(er|re)x|xcent(er|re)",
    "y": "y|cent(er|re)y|ycent(er|re)",
    "size": "(region|roi|patch)?size",
    "split": "split|subset|partition|set",
    "id": "(sample|record|row|isic|study|exam)?u?id",
    "site": "(study|clinical|data|medical)?(site|hospital|cent(er|re)|institution|institute|clinic|facility)"
    "(id|no|nr|number|code|name)?",
    "scanner": "(scanner|manufacturer|vendor|device)(id|name|model|type)?",
}
_ROLE = re.compile("|".join(f"(?P<{role}>(?:{pattern})s?)" for role, pattern in HEADERS.items()))


def role_of(header: str) -> str:
    match = _ROLE.fullmatch(keyword(re.sub(r"\((px|pixels)\)", "", header)))
    return str(match.lastgroup) if match else ""


def roles_in(header: list[str]) -> set[str]:
    """Those by which a header is told from a title or a row. A cell such as `Site 1` is too common to count."""
    return {role_of(cell) for cell in header if not cell.lstrip("-")[:1].isdigit()} - {"", "site", "scanner"}


def find_roles(header: list[str], where: str) -> dict[str, int]:
    """Each role's place. Raises InputError if several columns could serve for one."""
    roles = list(map(role_of, header))
    problems = []
    for role in HEADERS:
        serving = [cell for cell, own in zip(header, roles, strict=True) if own == role]
        if len(serving) > 1 and role not in ("id", "site", "scanner"):
            problems.append(
                f"the columns {' and '.join(map(repr, serving))} could each be the {role}. "
                "Keep one, and rename or remove the rest."
            )
    refuse([f"{where}: {problem}" for problem in problems])
    places = {role: roles.index(role) for role in HEADERS if role in roles}
    if "scanner" in places:
        places.setdefault("site", places.pop("scanner"))
    return places


def lacking(role: str, header: list[str]) -> str:
    return f"no {role} column among {str(header)[:200]}. Head one column {role!r}."


def other_columns(header: list[str], taken: set[int]) -> dict[int, str]:
    """The names of the headed columns without a role, by place. A repeated name gets a number."""
    uses: Counter[str] = Counter()
    names = {}
    for place, name in enumerate(header):
        if name and place not in taken:
            uses[name] += 1
            names[place] = name if uses[name] == 1 else f"{name} ({uses[name]})"
    return names
