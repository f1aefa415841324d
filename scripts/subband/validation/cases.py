"""The kinds of simulated cohort."""

from itertools import product
from typing import NamedTuple

import pandas as pd

SIGNALS = ("none", "patient", "class")
# Besides these, a twist may name the one method that has the class signal.
CORRELATED, UNEQUAL, MIXED, SITES = "correlated", "unequal", "mixed", "sites"
SOLE_METHODS = ("dwt_dwt", "texture", "dct_dpa")


class Case(NamedTuple):
    signal: str  # "patient" is a signature that tells patients apart; "class" has a class signal as well
    imbalance: int  # patients of the common class for each of the rare one
    patients: int
    cohorts: int = 100
    classes: int = 2  # at most 4
    twist: str = ""


CASES = {
    f"{case.signal}_{case.classes}classes_{case.imbalance}to1_{case.patients}_{case.twist}".rstrip("_"): case
    for case in (
        *(Case(signal, imbalance, 30, 200) for signal, imbalance in product(SIGNALS[1:], (1, 4))),
        *(Case("none", imbalance, 30) for imbalance in (1, 4)),
        *(Case("class", imbalance, 200) for imbalance in (1, 4)),
        Case("patient", 4, 200),
        Case("patient", 1, 10),
        *(Case(signal, 1, 40, classes=4) for signal in SIGNALS[1:]),
        Case("patient", 4, 30, twist=UNEQUAL),
        *(Case(signal, 1, 30, twist=twist) for signal, twist in product(SIGNALS[1:], (MIXED, SITES, CORRELATED))),
        *(Case("class", 1, 30, twist=method) for method in SOLE_METHODS),
    )
}


def with_pooled(table: pd.DataFrame) -> pd.DataFrame:
    """Adds the cases without a class signal, pooled."""
    null = table[table["signal"] != "class"]
    rates = null[["beats_chance", "coverage"]].mul(null["cohorts"], axis=0).sum() / null["cohorts"].sum()
    pooled = {"signal": "pooled: none or patient", "cohorts": null["cohorts"].sum(), **rates}
    return pd.concat([table, pd.DataFrame([pooled])], ignore_index=True)
