"""Where a pipeline's columns come from: the images, or the cohort's own table."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from subband.arrays import Array, Image, Vector
from subband.cohorts.cohort import SHEET, Cohort
from subband.cohorts.entries import known
from subband.features.families import COLOUR
from subband.features.registry import extract, feature_names
from subband.images.preparation import Preparation, prepared
from subband.images.scan import Scan
from subband.sample import Sample
from subband.step import Step, plugin_file

LARGEST = 1e30  # anything beyond is a stand-in for a missing value, and would overflow
MOST_VALUES = 40  # of a column of text, the commonest


@dataclass(frozen=True)
class ImageFeatures:
    """A feature method on prepared images. These are extracted, cached and saved."""

    method: Step
    preparation: Preparation
    by_key: bool = True  # models of format 1 took a user's dict in its own order

    @property
    def name(self) -> str:
        return self.method.short_name

    def column_names(self, cohort: Cohort) -> list[str]:
        """As they are for this cohort's scans."""
        return [f"{self.name}_{each}" for each in np.array(_names_like(cohort.samples[0], self))[self._order]]

    def blocks(self, cohort: Cohort, width: int) -> list[str]:
        """Of each column, the block that it is weighted with."""
        if self.name == "texture" and self.preparation.channels:
            return ["colour" if COLOUR.search(name) else self.name for name in self.column_names(cohort)]
        return [self.name] * width

    def extract(self, scan: Scan | Image) -> Vector:
        return extract(self.method.name, scan, **self.method.parameters)[self._order]

    @cached_property
    def _order(self) -> Array | slice:
        """A user's dict may have another order in every process, so its values go by their keys."""
        if not (self.by_key and plugin_file(self.method.name)):
            return np.s_[:]
        return np.argsort([name.zfill(12) if name.isdigit() else name for name in feature_names(self.method.name)])


@cache
def _names_like(sample: Sample, source: ImageFeatures) -> list[str]:
    return feature_names(source.method.name, prepared(sample, source.preparation), **source.method.parameters)


@dataclass(frozen=True)
class TableColumns:
    """Columns of the cohort's table, by name or by how their names begin. Text gives one column for each value."""

    name: str
    columns: tuple[str, ...] = ()
    prefix: str = ""

    def column_names(self, cohort: Cohort) -> list[str]:
        return [name.removeprefix(self.prefix) for name in self.frame(cohort)]

    def blocks(self, cohort: Cohort, width: int) -> list[str]:
        return [self.name] * width

    def frame(self, cohort: Cohort) -> pd.DataFrame:
        names = [*self.columns, *(name for name in cohort.table if self.prefix and name.startswith(self.prefix))]
        chosen = cohort.table[names] if names else pd.DataFrame({"constant": np.zeros(len(cohort))})
        texts = chosen.select_dtypes(exclude=["number", "bool"])
        parts = [chosen.drop(columns=texts.columns), *(_encoded(cells) for _, cells in texts.items())]
        numbers = pd.concat(parts, axis=1).astype(float)
        return numbers.where(numbers.abs() < LARGEST).astype(np.float32)


def as_numbers(cells: pd.Series) -> pd.Series | None:
    """A column of text as numbers, with NaN for the rest; None unless four in five of its known cells are numbers."""
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
    numbers = numbers.where(numbers.abs() < LARGEST)
    unknown = cells.isin([text for text in cells[numbers.isna()].unique() if not known(text)])
    return numbers if numbers.notna().any() and numbers.notna()[~unknown].mean() >= 0.8 else None


def _encoded(cells: pd.Series) -> pd.DataFrame:
    numbers, values = as_numbers(cells), cells.value_counts().sort_index().nlargest(MOST_VALUES).index
    if numbers is not None and cells.nunique() > 12 and str(cells.name).startswith(SHEET):
        return pd.DataFrame({cells.name: numbers, f"{cells.name} is missing": numbers.isna()})
    return pd.DataFrame({f"{cells.name} is {value}": cells == value for value in values})


FeatureSource = ImageFeatures | TableColumns
