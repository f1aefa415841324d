"""Labels that the user picks or pools, and labels that a sheet spreads over one 0/1 column for each class."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from subband.cohorts.columns import other_columns
from subband.cohorts.entries import Listing, tidy
from subband.cohorts.table import Table
from subband.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_ONE, _ZERO = re.compile(r"1([.,]0*)?|true", re.IGNORECASE), re.compile(r"(0([.,]0*)?|false)?", re.IGNORECASE)
MOST_CLASSES = 100


def chosen_classes(labels: list[str], classes: Sequence[str], listing: Listing) -> dict[str, str]:
    """The class of each label that is kept; `a+b` pools two. The labels left out are noted in the listing."""
    counts = Counter(labels)
    # A label may itself hold a plus, as HER2+ does.
    any_label = "|".join(map(re.escape, sorted(filter(None, counts), key=len, reverse=True)))
    pooled: dict[str, str] = {}
    for name in map(tidy, classes):
        if not re.fullmatch(rf"({any_label})( ?\+ ?({any_label}))*", name) or not name:
            raise InputError(f"no class {name!r} among {str(sorted(counts))[:200]}. Correct --classes.")
        for label in re.findall(rf"({any_label})(?: ?\+ ?(?=.)|$)", name):
            if pooled.setdefault(label, name) != name:
                raise InputError(f"the label {label!r} is in two of the classes. Correct --classes.")
    listing.ignored += [
        f"the label {label!r}: not among the chosen classes, so {count} samples are left out"
        for label, count in sorted(counts.items())
        if label not in pooled
    ]
    listing.unchosen += sum(count for label, count in counts.items() if label not in pooled)
    return pooled


def one_hot_columns(table: Table, places: dict[str, int]) -> list[int]:
    """The neighbouring 0/1 columns in which most rows have exactly one 1. None, if two such sets rival."""
    binary = [
        place
        for place in other_columns(table.header, set(places.values()))
        if all(_ONE.fullmatch(cell) or _ZERO.fullmatch(cell) for cell in set(table.cells[place]))
    ]
    if table.cells.empty or not 2 <= len(binary) <= MOST_CLASSES:
        return []
    ones = _ones(table, binary).to_numpy()
    shares = {
        (first, last): (ones[:, first : last + 1].sum(axis=1) == 1).mean()
        for first, last in combinations(range(len(binary)), 2)
    }
    best = [run for run, share in shares.items() if share == max(shares.values()) and share > 0.8]
    whole = (min(best)[0], max(last for _, last in best)) if best else None
    return binary[whole[0] : whole[1] + 1] if whole and whole in best else []


def one_hot_labels(table: Table, columns: list[int]) -> tuple["pd.Series", list[tuple[int, str]]]:
    """Each row's class, and the rows that have none or several."""
    ones = _ones(table, columns).set_axis([table.header[place] for place in columns], axis="columns")
    counts = ones.sum(axis="columns")
    faults = [
        (number, f"{count} of the class columns are 1. Mark exactly one, or add a label column.")
        for number, count in counts[counts != 1].items()
    ]
    return ones.idxmax(axis="columns"), faults


def _ones(table: Table, columns: list[int]) -> "pd.DataFrame":
    return table.cells[columns].map(lambda cell: bool(_ONE.fullmatch(cell)))
