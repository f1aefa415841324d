"""Where a pipeline's columns come from: the images, or the cohort's own table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from subband.cohorts.cohort import Cohort
from subband.features.registry import feature_names
from subband.images.preparation import Preparation
from subband.step import Step


@dataclass(frozen=True)
class ImageFeatures:
    """A feature method on prepared images. These are extracted, cached and saved."""

    method: Step
    preparation: Preparation

    @property
    def name(self) -> str:
        return self.method.short_name

    def column_names(self, cohort: Cohort) -> list[str]:
        return [f"{self.name}_{name}" for name in feature_names(self.method.name, **self.method.parameters)]


@dataclass(frozen=True)
class TableColumns:
    """Columns of the cohort's table, by name or by how their names begin. Text gives one column for each value."""

    name: str
    columns: tuple[str, ...] = ()
    prefix: str = ""

    def column_names(self, cohort: Cohort) -> list[str]:
        return list(self.frame(cohort))

    def frame(self, cohort: Cohort) -> pd.DataFrame:
        names = [*self.columns, *(name for name in cohort.table if self.prefix and name.startswith(self.prefix))]
        chosen = cohort.table[names] if names else pd.DataFrame({"constant": np.zeros(len(cohort))})
        return pd.get_dummies(chosen).astype(np.float32)


FeatureSource = ImageFeatures | TableColumns
