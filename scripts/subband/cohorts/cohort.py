"""A checked cohort: a table with a row for each sample, whose columns have roles.

| columns                                    | role                                                     |
| image, path, mask, x, y, size, donor       | what to read; see `Sample`                               |
| label, patient, site, split                | as given                                                 |
| group                                      | rows with one number stay on one side of every split     |
| content                                    | a digest of all that preparation reads                   |
| own                                        | the user's sheet stands in for a public data set         |
| file:<fact>                                | what reading the file showed; see `FileFacts`            |
| sheet:<header>                             | the sheet's other columns, as text                       |
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.files import atomic, digest
from subband.sample import Region, Sample

FILE, SHEET = "file:", "sheet:"
SAMPLE_FIELDS = ("image", "path", "label", "patient", "mask", "split", "donor", "site")


class FileFacts(NamedTuple):
    width: int = 0
    height: int = 0
    depth: str = ""  # "8-bit", "16-bit", "signed 16-bit", "float", ...
    format: str = ""
    bytes: int = 0
    scale: str = ""  # images of one scale have intensities that can be compared as they are
    aspect: float = 1  # width over height
    selected: int = 0  # pixels in the mask and the region; 0 if there is neither
    # Of the outermost pixels: each side's mean, and then statistics of all four.
    border_top: float = 0
    border_bottom: float = 0
    border_left: float = 0
    border_right: float = 0
    border_deviation: float = 0
    border_median: float = 0
    border_maximum: float = 0
    border_darkest_share: float = 0


OWN_UNITS = "own units"  # the scale of intensities that are no fraction of a full scale


class Finding(NamedTuple):
    """A row of audit.csv."""

    check: str
    image: str
    other: str
    detail: str


@dataclass(frozen=True, eq=False)
class Cohort:
    table: pd.DataFrame

    @classmethod
    def of(
        cls, samples: Sequence[Sample], groups: Iterable[int], facts: Sequence[FileFacts] = (), **columns: Any
    ) -> "Cohort":
        parts = [
            pd.DataFrame({name: [getattr(each, name) for each in samples] for name in SAMPLE_FIELDS}, dtype=str),
            pd.DataFrame([each.region or (0, 0, 0) for each in samples], columns=Region._fields),
            pd.DataFrame(facts or [FileFacts()] * len(samples), columns=FileFacts._fields).add_prefix(FILE),
            pd.DataFrame([dict(each.others) for each in samples], dtype=str).fillna("").add_prefix(SHEET),
        ]
        return cls(pd.concat(parts, axis=1).assign(**{"group": list(groups), "content": "", "own": False} | columns))

    def __len__(self) -> int:
        return len(self.table)

    def with_role(self, prefix: str) -> pd.DataFrame:
        """The columns of one role, such as FILE, by their own names."""
        chosen = self.table.loc[:, self.table.columns.str.startswith(prefix)]
        return chosen.rename(columns=lambda name: name.removeprefix(prefix))

    @cached_property
    def samples(self) -> list[Sample]:
        texts, regions = (self.table[list(names)].to_numpy().tolist() for names in (SAMPLE_FIELDS, Region._fields))
        return [
            Sample(**dict(zip(SAMPLE_FIELDS, row, strict=True)), region=Region(*region) if region[2] else None)
            for row, region in zip(texts, regions, strict=True)
        ]

    @cached_property
    def labels(self) -> Array:
        return self.table["label"].to_numpy(str)

    @cached_property
    def groups(self) -> Array:
        return self.table["group"].to_numpy()

    @cached_property
    def sites(self) -> Array:
        """Numbered; all 0 where none is known."""
        return np.unique(self.table["site"].to_numpy(str), return_inverse=True)[1]

    @cached_property
    def in_training(self) -> Array:
        return self.table["split"].isin(["", "train"]).to_numpy()

    @cached_property
    def in_test(self) -> Array:
        return (self.table["split"] == "test").to_numpy()

    @cached_property
    def images_by_label(self) -> dict[str, int]:
        return dict(sorted(self.table["label"].value_counts().items()))

    @cached_property
    def groups_by_label(self) -> dict[str, int]:
        return dict(sorted(self.table.groupby("label")["group"].nunique().items()))

    @property
    def group_count(self) -> int:
        return len(np.unique(self.groups))

    @cached_property
    def is_own(self) -> bool:
        return bool(self.table["own"].any())

    @property
    def checksum(self) -> str:
        return digest(*(self.table[column].tolist() for column in ("label", "group", "content")))


def save_cohorts(path: str | Path, cohorts: Mapping[str, Cohort]) -> None:
    """As one table, whose first column names the cohort. With none, it has only its header."""
    tables = {name: cohort.table for name, cohort in cohorts.items()} or {"": Cohort.of([], []).table}
    with atomic(path) as scratch:
        pd.concat(tables, names=["cohort", "row"]).to_csv(scratch)


def load_cohorts(*paths: str | Path) -> dict[str, Cohort]:
    cohorts = {}
    for path in paths:
        numeric = {FILE + name for name, kind in FileFacts.__annotations__.items() if kind is not str}
        numeric |= {"row", "group", "own", *Region._fields}
        texts = {name: str for name in pd.read_csv(path, nrows=0) if name not in numeric}
        table = pd.read_csv(path, dtype=texts, keep_default_na=False)
        for name, rows in table.groupby("cohort", sort=False):
            cohorts[str(name)] = Cohort(rows.drop(columns=["cohort", "row"]).reset_index(drop=True))
    return cohorts
