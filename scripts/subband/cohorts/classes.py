"""Labels that a sheet spreads over one 0/1 column for each class."""

import re
from itertools import combinations
from typing import TYPE_CHECKING

from subband.cohorts.columns import other_columns
from subband.cohorts.table import Table

if TYPE_CHECKING:
    import pandas as pd

_ONE, _ZERO = re.compile(r"1([.,]0*)?|true", re.IGNORECASE), re.compile(r"(0([.,]0*)?|false)?", re.IGNORECASE)
MOST_CLASSES = 100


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
