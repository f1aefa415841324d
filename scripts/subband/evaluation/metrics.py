"""Scores of pooled predictions, each computed on many resamplings of the patients at once.

Every metric is built from ratios of sums over patients, so a resampling is a row of weights,
and a thousand of them are one matrix product.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from subband.arrays import Array
from subband.evaluation.predictions import Predictions

METRICS = ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "auc")
PREDICTIVE_VALUES = ("ppv", "npv")  # of two classes
BRIER = "brier"  # of calibrated predictions
RECALL = "recall_"  # with a class's number, also a metric
RESAMPLES = 1000
# With fewer than this outside the largest class, a perfect score is too often luck, and resampling cannot show it.
FEWEST_PATIENTS = 5


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


def summarise(values: Array) -> Estimate:
    """From a metric's value on the cohort itself, followed by its resampled values."""
    resampled = values[1:][np.isfinite(values[1:])]
    if not (len(resampled) and np.isfinite(values[0])):
        return Estimate(np.nan, np.nan, np.nan)
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Estimate(float(values[0]), float(min(low, values[0])), float(max(high, values[0])))


@dataclass(frozen=True)
class Resampling:
    """Row 0 is the cohort itself. Scores on one resampling are paired, and may be subtracted."""

    weights: Array  # (resample, patient)
    # (resample, right or wrong, class): one imaginary patient per class, who guesses, in every other resample.
    # Without them, ten right out of ten would have the interval 1 to 1.
    imagined: Array

    def left_out(self) -> "Resampling":
        """The patients that each resample missed: 1/e of them, so the imaginary ones shrink alike."""
        return Resampling((self.weights == 0).astype(np.float32), self.imagined / np.e)

    def plain(self) -> "Resampling":
        """Without the imaginary patients, which pull every score towards chance."""
        return Resampling(self.weights, np.zeros_like(self.imagined))


def resample_patients(
    groups: Array, labels: Array, seed: int, among: Array | slice = np.s_[:], most_classes: int = 0
) -> Resampling:
    """Draw the patients of the rows `among` with replacement, within the rarest class that each has.

    Every class is in every resample; and where it has two patients or more, also among those left out.
    """
    rng = np.random.default_rng([seed, RESAMPLES])
    classes = np.unique(labels, return_inverse=True)[1]
    holds = np.zeros((groups.max() + 1, classes.max() + 1), bool)
    holds[groups[among], classes[among]] = True
    stratum = np.where(holds, holds.sum(axis=0), np.inf).argmin(axis=1)
    weights = np.ones((1 + RESAMPLES, len(holds)), np.float32)
    for number in range(holds.shape[1]):
        members = np.flatnonzero((stratum == number) & holds.any(axis=1))
        for row in weights[1:] if len(members) > 1 else ():
            while row[members].all():
                row[members] = np.bincount(rng.integers(len(members), size=len(members)), minlength=len(members))
    imagined = rng.gamma(0.5, size=(1 + RESAMPLES, 2, max(most_classes, holds.shape[1])))
    imagined[::2] = 0  # or both ends of an interval would be pulled towards chance, and not only the near one
    return Resampling(weights, imagined)


class Tally:
    """An experiment's predictions as (patient, class) sums. Means leave out a class that was never tested."""

    def __init__(self, predictions: Predictions, groups: Array, positive: int = 1) -> None:
        self.predictions = predictions
        self.positive = positive
        self._shape = (groups.max() + 1, predictions.scores.shape[1])
        self._patient = groups[predictions.row]
        classes = np.arange(self._shape[1])
        self._is = predictions.truth[:, None] == classes
        self._called = predictions.predicted[:, None] == classes
        self._members = self._sums(self._is)
        self._hits = self._sums(self._is & self._called)

    @property
    def majority_rate(self) -> float:
        return float(self._members.sum(axis=0).max() / self._members.sum())

    @property
    def patients_per_class(self) -> Array:
        return np.count_nonzero(self._members, axis=0)

    @property
    def chance(self) -> float:
        return 1 / np.count_nonzero(self.patients_per_class)

    @property
    def minority_patients(self) -> int:
        """Those outside the largest class."""
        return int(self.patients_per_class.sum() - self.patients_per_class.max())

    @property
    def has_enough_patients(self) -> bool:
        return self.minority_patients >= FEWEST_PATIENTS

    def metric(self, name: str, resampling: Resampling) -> Array:
        """One value per resample. With over two classes, all but accuracy are means of one against the rest."""
        if name == "accuracy":
            hits, members = self._hits.sum(axis=1, keepdims=True), self._members.sum(axis=1, keepdims=True)
            return ratio(hits, members, resampling, 1 / self._shape[1])[:, 0]
        if name.startswith(RECALL):
            return self.recalls(resampling)[:, int(name.removeprefix(RECALL))]
        if name == "auc":
            return self._auc(resampling)
        if name in PREDICTIVE_VALUES:
            values = ratio(self._hits, self._sums(self._called), resampling)
            return values[:, self.positive if name == "ppv" else 1 - self.positive]
        if name == BRIER:  # of two classes, the usual one of either class; of more, the sum over them
            errors = np.square(self.predictions.probabilities - self._is).sum(axis=1, keepdims=True)
            totals = self._members.sum(axis=1, keepdims=True)
            return ratio(self._sums(errors), totals, resampling.plain())[:, 0] / (2 if self._shape[1] == 2 else 1)
        recalls = self.recalls(resampling)
        if name == "balanced_accuracy" or (name == "sensitivity" and self._shape[1] > 2):
            return self._mean(recalls)
        if self._shape[1] > 2:
            rejected = self._sums(~self._is & ~self._called)
            return self._mean(ratio(rejected, self._others, resampling, 1 - 1 / self._shape[1]))
        return recalls[:, {"sensitivity": self.positive, "specificity": 1 - self.positive}[name]]

    def by_chance(self, name: str) -> float:
        """What a metric would be without any skill. For the Brier score, that of stating the classes' shares."""
        shares = self._is.mean(axis=0)
        if name == BRIER:
            return float(1 - shares @ shares) / (2 if len(shares) == 2 else 1)
        others = {"ppv": shares[self.positive], "npv": 1 - shares[self.positive], "specificity": 1 - self.chance}
        return float((others | {"auc": 0.5}).get(name, self.chance))

    def recalls(self, resampling: Resampling) -> Array:
        """(resample, class)"""
        return ratio(self._hits, self._members, resampling, 1 / self._shape[1])

    def _mean(self, by_class: Array) -> Array:
        return by_class[:, self.patients_per_class > 0].mean(axis=1)

    def _auc(self, resampling: Resampling) -> Array:
        """Linear in the weights, by DeLong's placements: each image's share of pairs ranked rightly."""
        of_members = ratio(self._sums(self._placements * self._is), self._members, resampling)
        of_others = ratio(self._sums(self._placements * ~self._is), self._others, resampling)
        whole = (self._placements * self._is).sum(axis=0) / self._is.sum(axis=0).clip(1)
        areas = np.clip(of_members + of_others - whole, 0, 1)
        return areas[:, self.positive] if self._shape[1] == 2 else self._mean(areas)

    @cached_property
    def _placements(self) -> Array:
        placements = np.zeros(self._is.shape)
        sets = self._compared_sets
        for each in np.unique(sets):
            in_set = sets == each
            for number, scores in enumerate(self.predictions.scores.T):
                members, others = in_set & self._is[:, number], in_set & ~self._is[:, number]
                placements[members, number] = share_below(scores[others], scores[members])
                placements[others, number] = 1 - share_below(scores[members], scores[others])
        return placements

    @property
    def _compared_sets(self) -> Array:
        """Entries are ranked against those with the same number.

        Each fold has a calibration of its own, so its scores are ranked among themselves, if it has every class.
        """
        tested = self.predictions
        folds = np.unique(tested.repeat * (tested.fold.max() + 1) + tested.fold, return_inverse=True)[1]
        pairs = len(np.unique(folds * self._shape[1] + tested.truth))
        has_every_class = pairs == (folds.max() + 1) * len(np.unique(tested.truth))
        return folds if tested.are_calibrated and has_every_class else tested.repeat

    @property
    def _others(self) -> Array:
        return self._members.sum(axis=1, keepdims=True) - self._members

    def _sums(self, values: Array) -> Array:
        columns = [np.bincount(self._patient, column, self._shape[0]) for column in values.T]
        return np.column_stack(columns).astype(np.float32)


def ratio(
    hits: Array, totals: Array, resampling: Resampling, chance: float = 0.5, typical: Array | None = None
) -> Array:
    """(resample, column): NaN where a resample has none of a column. An imaginary patient has the `typical` total."""
    if typical is None:
        typical = totals.sum(axis=0) / np.count_nonzero(totals, axis=0).clip(1)
    imagined = resampling.imagined[:, :, : totals.shape[1]] * typical
    right, wrong = 2 * chance * imagined[:, 0], 2 * (1 - chance) * imagined[:, 1]
    hit, total = np.hsplit((resampling.weights @ np.hstack([hits, totals])).astype(float), 2)
    return (hit + right) / np.where(total > 0, total + right + wrong, np.nan)


def share_below(reference: Array, values: Array) -> Array:
    """Ties count half."""
    ordered = np.sort(reference)
    below = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return below / max(2 * len(ordered), 1)


def roc_curve(predictions: Predictions, positive: int) -> tuple[Array, Array]:
    """False and true positive rates of one class against the rest, over all repeats."""
    scores, is_positive = predictions.scores[:, positive], predictions.truth == positive
    rank = np.unique(-scores, return_inverse=True)[1]
    false, true = (np.cumsum(np.r_[0, np.bincount(rank, weights)]) for weights in (~is_positive, is_positive))
    return false / max(false[-1], 1), true / max(true[-1], 1)
