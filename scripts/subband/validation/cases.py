"""The kinds of simulated cohort."""

from itertools import product
from typing import NamedTuple

import pandas as pd

SIGNALS = ("none", "patient", "class")


class Case(NamedTuple):
    signal: str  # "patient" is a signature that tells patients apart; "class" has a class signal as well
    imbalance: int  # patients of the common class for each of the rare one
    patients: int
    cohorts: int = 200
    classes: int = 2  # at most 4


CASES = {
    f"{case.signal}_{case.classes}classes_{case.imbalance}to1_{case.patients}": case
    for case in (
        *(Case(*each) for each in product(SIGNALS, (1, 4), (30, 200))),
        Case("patient", 1, 10),
        *(Case(signal, 1, 40, classes=4) for signal in SIGNALS[1:]),
    )
}


def with_pooled(table: pd.DataFrame) -> pd.DataFrame:
    """Adds the cases without a class signal, pooled. All cases have equally many cohorts."""
    null = table[table["signal"] != "class"]
    rates = null[["beats_chance", "one_pipeline_beats_chance", "coverage"]].mean()
    pooled = {"signal": "pooled: none or patient", "cohorts": null["cohorts"].sum(), **rates}
    return pd.concat([table, pd.DataFrame([pooled])], ignore_index=True)
