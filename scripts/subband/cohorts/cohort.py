"""A checked cohort: a table with a row for each sample, whose columns have roles.

| columns                                       | role                                                             |
| image, path, mask, mask_label, x, y, size, .. | what to read; see `Sample`                                       |
| label, patient, site, split                   | `patient` is empty if unknown, and `split` may also be LEFT_OUT  |
| person                                        | the patients, numbered; -1 if unknown                            |
| group                                         | rows with one number stay on one side of every split             |
| content                                       | a digest of all that preparation reads                           |
| own, copy                                     | a sheet stands in for a public data set, or lists its images     |
| file:<fact>                                   | what reading the file showed; see `FileFacts`                    |
| audit:<name>                                  | statistics of the border, and of burnt-in marks                  |
| header:<keyword>, sheet:<header>              | DICOM's fields and the sheet's other columns, as text            |
| feature:<header>                              | a feature table's columns                                        |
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

FILE, AUDIT, HEADER, SHEET, FEATURE = "file:", "audit:", "header:", "sheet:", "feature:"
SAMPLE_FIELDS = ("image", "path", "label", "patient", "mask", "mask_label", "split", "donor", "site")
LEFT_OUT = "left out"


class FileFacts(NamedTuple):
    width: int = 0
    height: int = 0
    slices: int = 0
    spacing_x: float = 0  # in millimetres; 0 if unknown, as is a picture's z
    spacing_y: float = 0
    spacing_z: float = 0
    channels: int = 0
    coloured_share: float = 0  # of the pixels, those whose channels differ
    depth: str = ""  # "8-bit", "16-bit", "signed 16-bit", "float", ...
    format: str = ""
    bytes: int = 0
    digest: str = ""
    signs: str = ""  # of its coarse detail, which a copy shares; see `patients/signs.py`
    scale: str = ""  # images of one scale have intensities that can be compared as they are
    units: str = ""
    level_low: float = 0  # percentiles 0.5, 50 and 99.5, on that scale
    level_median: float = 0
    level_high: float = 0
    selected: int = 0  # pixels in the mask and the region; 0 if there is neither
    mask_width: int = 0
    mask_height: int = 0
    mask_slices: int = 0
    mask_names: str = "[]"  # in JSON: its values, or the names of its structures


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
        defaults = {"group": list(groups), "person": -1, "patient_is_folder": False, "content": "", "own": False}
        return cls(pd.concat(parts, axis=1).assign(**defaults | columns))

    def __len__(self) -> int:
        return len(self.table)

    def joined(self, prefix: str, columns: pd.DataFrame) -> "Cohort":
        return Cohort(pd.concat([self.table, columns.add_prefix(prefix)], axis=1))

    @cached_property
    def kept(self) -> "Cohort":
        """Without the rows that were left out, and so with other row numbers."""
        table = self.table[self.table["split"] != LEFT_OUT].reset_index(drop=True)
        return Cohort(table.assign(group=pd.factorize(table["group"])[0]))

    @property
    def is_table(self) -> bool:
        """Of features, with no images."""
        return not self.table["path"].iloc[0]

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

    @property
    def patient_count(self) -> int | None:
        """None unless every image's patient is known."""
        people = self.table["person"]
        return int(people.nunique()) if (people >= 0).all() else None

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
        numeric |= {"row", "group", "person", "patient_is_folder", "own", *Region._fields}
        header = pd.read_csv(path, nrows=0).columns
        measured = header[header.str.startswith((AUDIT, FEATURE))]
        texts = dict.fromkeys(header.difference([*numeric, *measured]), str)
        table = pd.read_csv(path, dtype=texts, keep_default_na=False, na_values={name: [""] for name in measured})
        for name, rows in table.groupby("cohort", sort=False):
            cohorts[str(name)] = Cohort(rows.drop(columns=["cohort", "row"]).reset_index(drop=True))
    return cohorts
