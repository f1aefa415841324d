"""How well predictions rank the classes among images that are alike in something else, such as their site."""

from functools import cached_property

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.evaluation.metrics import Resampling, Tally, ratio
from subband.evaluation.predictions import Predictions


class WithinTally(Tally):
    """The AUC over pairs of images from one stratum, with van Elteren's weights. `strata` numbers the cohort's rows.

    Scores that follow the stratum and nothing else get 0.5, however well the stratum tells the class.
    """

    def __init__(self, predictions: Predictions, groups: Array, positive: int, strata: Array) -> None:
        super().__init__(predictions, groups, positive)
        self._stratum = strata[predictions.row]
        share = pd.DataFrame(self._is).groupby(self._stratum).transform("mean").to_numpy()
        self._weights = np.where(self._is, 1 - share, share)

    @property
    def chance(self) -> float:
        return 0.5

    @property
    def minority_patients(self) -> int:
        """Summed over the strata."""
        entries = pd.DataFrame({"stratum": self._stratum, "truth": self.predictions.truth, "patient": self._patient})
        patients = entries.groupby(["stratum", "truth"])["patient"].nunique().groupby("stratum")
        return int((patients.sum() - patients.max()).sum())

    def metric(self, name: str, resampling: Resampling) -> Array:
        assert name == "auc"
        sides = [ratio(hits, totals, resampling, typical=typical) for hits, totals, typical in self._sides]
        hits, totals, _ = self._sides[0]
        compared = totals.sum(axis=0) > 0
        areas = np.clip(sides[0] + sides[1] - hits.sum(axis=0) / np.where(compared, totals.sum(axis=0), 1), 0, 1)
        return areas[:, compared].mean(axis=1) if compared.any() else np.full(len(areas), np.nan)

    @cached_property
    def _sides(self) -> list[tuple[Array, Array, Array]]:
        """For each class's members and then the others: placements and weights by patient, and a typical weight."""
        sides = []
        for side in (self._is, ~self._is):
            totals = self._sums(self._weights * side)
            typical = np.square(totals).sum(axis=0) / totals.sum(axis=0).clip(1e-9)
            sides.append((self._sums(self._placements * self._weights * side), totals, typical))
        return sides

    @property
    def _compared_sets(self) -> Array:
        return self.predictions.repeat * (self._stratum.max() + 1) + self._stratum
