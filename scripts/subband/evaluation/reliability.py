"""Whether probabilities can be taken at their word, and what acting on them gains."""

from dataclasses import dataclass

import numpy as np

from subband.arrays import Array
from subband.evaluation.metrics import Estimate, Resampling, summarise
from subband.evaluation.predictions import Predictions

CASES_A_BIN, MOST_BINS = 25, 10
THRESHOLDS = np.arange(1, 96) / 100
STEEPEST = 20  # a slope past this only says that the classes do not overlap


@dataclass(frozen=True)
class Reliability:
    """With over two classes, each stands against the rest: the slope is their mean, and the intercept the worst."""

    slope: Estimate  # 1 is right; below it, the probabilities are too bold
    intercept: Estimate  # with the slope held at 1; below 0, they are too high
    curves: dict[int, list[list[float]]]  # by class: the mean probability, and the observed share, of each bin
    # Of two classes; else empty.
    thresholds: list[float]  # the least and the greatest that a fold chose
    net_benefit: list[float]  # at THRESHOLDS
    prevalence: float

    @classmethod
    def of(cls, predictions: Predictions, groups: Array, positive: int, resampling: Resampling) -> "Reliability":
        probabilities, is_pair = predictions.probabilities.astype(float), predictions.scores.shape[1] == 2
        classes = [positive] if is_pair else np.unique(predictions.truth).tolist()
        pairs = [(probabilities[:, each], predictions.truth == each) for each in classes]
        slopes, intercepts = zip(*(_line(*pair, groups[predictions.row], resampling) for pair in pairs), strict=True)
        bins = int(np.clip(len(np.unique(predictions.row)) // CASES_A_BIN, 3, MOST_BINS))
        cutoffs = predictions.cutoffs[:, positive]
        return cls(
            summarise(np.mean(slopes, axis=0)),
            summarise(max(intercepts, key=lambda values: np.nan_to_num(abs(values[0])))),
            {each: _curve(*pair, bins) for each, pair in zip(classes, pairs, strict=True)},
            [float(cutoffs.min()), float(cutoffs.max())] * is_pair,
            _net_benefit(*pairs[0]).tolist() * is_pair,
            float(pairs[0][1].mean()),
        )


def _line(probabilities: Array, outcomes: Array, patients: Array, resampling: Resampling) -> tuple[Array, Array]:
    """Cox's slope and intercept, on each resample."""
    clipped = probabilities.clip(1e-6, 1 - 1e-6)
    odds, ones = np.log(clipped / (1 - clipped)), np.ones(len(clipped))
    slope = _logistic(np.column_stack([odds, ones]), 0 * ones, outcomes, patients, resampling)
    return slope, _logistic(ones[:, None], odds, outcomes, patients, resampling)


def _logistic(terms: Array, offset: Array, outcomes: Array, patients: Array, resampling: Resampling) -> Array:
    """The first coefficient. Its resampled values are one Newton step away from the cohort's."""
    coefficients = np.zeros(terms.shape[1])
    for _ in range(50):
        fitted = 0.5 + 0.5 * np.tanh((terms @ coefficients + offset) / 2)
        inverse = np.linalg.pinv(terms.T * (fitted * (1 - fitted)) @ terms)
        steps = terms * (outcomes - fitted)[:, None] @ inverse
        coefficients += (change := steps.sum(axis=0)) / max(1, np.abs(change).max())
        if np.abs(change).max() < 1e-6 and abs(coefficients[0]) < STEEPEST:
            return coefficients[0] + resampling.weights @ np.bincount(
                patients, steps[:, 0], resampling.weights.shape[1]
            )
    return np.full(len(resampling.weights), np.nan)


def _curve(probabilities: Array, outcomes: Array, bins: int) -> list[list[float]]:
    """The bins hold equal shares of the cases and of their probability, half each, so a rare class is seen too."""
    order = np.argsort(probabilities)
    so_far = np.linspace(0, 0.5, len(order), endpoint=False) + np.cumsum(probabilities[order]) / probabilities.sum() / 2
    numbers = np.unique((so_far * bins).astype(int).clip(0, bins - 1), return_inverse=True)[1]
    return [(np.bincount(numbers, each[order]) / np.bincount(numbers)).tolist() for each in (probabilities, outcomes)]


def _net_benefit(probabilities: Array, outcomes: Array) -> Array:
    """Vickers and Elkin 2006: true positives for each case, less false ones at the threshold's odds."""
    true, false = (
        side.sum() - np.searchsorted(np.sort(probabilities[side]), THRESHOLDS) for side in (outcomes, ~outcomes)
    )
    return (true - false * THRESHOLDS / (1 - THRESHOLDS)) / len(outcomes)
