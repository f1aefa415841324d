"""Which column of a sheet has which role."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from subband.cohorts.entries import keyword
from subband.errors import refuse
from subband.phrases import listed

HEADERS = {
    "image": "(image|img|scan|file|imagefile)(path|name|id)?|path",
    "label": "(label|class|category|diagnosis|target|classlabel)(name)?",
    "patient": "(patient|subject|participant|case)(id|no|nr|number|code)?|pid",
    "mask": "(mask|segmentation)(file)?(path|name)?",
    "mask_label": "masklabel",
    "x": "x|cent(er|re)x|xcent(er|re)",
    "y": "y|cent(er|re)y|ycent(er|re)",
    "size": "(region|roi|patch)?size",
    "split": "split|subset|partition|set",
    "id": "(sample|record|row|isic|study|exam)?u?id",
    "site": "(study|clinical|data|medical)?(site|hospital|cent(er|re)|institution|institute|clinic|facility)"
    "(id|no|nr|number|code|name)?",
    "scanner": "(scanner|manufacturer|vendor|device)(id|name|model|type)?",
}
FIRST_COUNTS = ("id", "site", "scanner")
_ROLE = re.compile("|".join(f"(?P<{role}>(?:{pattern})s?)" for role, pattern in HEADERS.items()))
_FRACTION = re.compile(r"-?\d*[.,]\d+([eE].*)?")


def role_of(header: str) -> str:
    match = _ROLE.fullmatch(keyword(re.sub(r"\((px|pixels)\)", "", header)))
    return str(match.lastgroup) if match else ""


def roles_in(row: list[str], chosen: Mapping[str, str]) -> set[str]:
    """Those by which a header is told from a title or a row. A cell such as `Site 1` is too common to count."""
    if 2 * sum(bool(_FRACTION.fullmatch(cell)) for cell in row[:20]) > len(row[:20]):
        return set()
    words = [cell for cell in row if cell and cell[0] not in "-0123456789"]
    named = {role for role, name in chosen.items() if name and _places_of(name, words)}
    return named | set(map(role_of, words)) - {"", "site", "scanner"}


def column_roles(header: list[str], chosen: Mapping[str, str], where: str) -> list[str]:
    """Each column's role, or "". A role that is `chosen` for one column, or for none, is no other's."""
    roles = [role if (role := role_of(cell)) not in chosen else "" for cell in header]
    problems = []
    given: set[int] = set()
    for role, name in chosen.items():
        places = _places_of(name, header) if name else []
        if role not in HEADERS:
            problems.append(f"no column can be the {role!r}. The roles are {', '.join(HEADERS)}.")
        elif name and len(places) != 1:
            count = len(places) or "no"
            problems.append(f"{count} columns among {str(header)[:200]} are headed {name!r}. Name one as the {role}.")
        elif given.intersection(places):
            problems.append(f"the column {name!r} was given two roles. Give it one.")
        elif name:
            roles[places[0]] = role
            given.add(places[0])
    refuse([f"{where}: {problem}" for problem in problems])
    return roles


def places_of_roles(header: list[str], roles: list[str], wanted: Collection[str], where: str) -> dict[str, int]:
    """Raises InputError if several columns could serve for one of the wanted roles."""
    serving = {role: [repr(cell) for cell, own in zip(header, roles, strict=True) if own == role] for role in wanted}
    refuse(
        [
            f"{where}: the columns {listed(cells)} could each be the {role}. "
            f"Rename all but one, or pick one with --column {role}=NAME."
            for role, cells in serving.items()
            if len(cells) > 1 and role not in FIRST_COUNTS
        ]
    )
    places = {role: roles.index(role) for role in wanted if role in roles}
    if "scanner" in places:
        places.setdefault("site", places.pop("scanner"))
    return places


def lacking(role: str, header: list[str]) -> str:
    return f"no {role} column among {str(header)[:200]}. Head one column {role!r}, or give --column {role}=NAME."


def other_columns(header: list[str], taken: Collection[int]) -> dict[int, str]:
    """The names of the headed columns that are not taken, by place. A repeated name gets a number."""
    uses: Counter[str] = Counter()
    names = {}
    for place, name in enumerate(header):
        if name and place not in taken:
            uses[name] += 1
            names[place] = name if uses[name] == 1 else f"{name} ({uses[name]})"
    return names


def _places_of(name: str, header: list[str]) -> list[int]:
    exact, word = [place for place, cell in enumerate(header) if cell == name], keyword(name)
    return exact or [place for place, cell in enumerate(header) if word and keyword(cell) == word]
