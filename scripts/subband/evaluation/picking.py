"""The score of "pick the best of these", corrected for having picked.

This is bootstrap bias-corrected cross-validation (Tsamardinos et al. 2018, Machine Learning 107:1895), on
patients: each resample picks a winner from its own patients, and the winner is scored on those it missed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from subband.arrays import Array
from subband.evaluation.metrics import Estimate, Resampling, Tally, summarise

HEADLINE = "balanced_accuracy"


def winners(candidates: Sequence[Tally], resampling: Resampling, metric: str = HEADLINE) -> Array:
    """Each resample's best candidate, the earliest on a tie. The first entry is the whole cohort's."""
    plain = resampling.plain()
    return np.argmax([np.nan_to_num(tally.metric(metric, plain)).round(9) for tally in candidates], axis=0)


def corrected(candidates: Sequence[Tally], picked: Array, metric: str, resampling: Resampling) -> Array:
    """The corrected value and then its resampled values, as `Tally.metric` gives for one candidate.

    The values spread a third more than a plain bootstrap's. A verdict against chance needs that, even on a
    single candidate: folds share their training patients, so their errors are not independent.
    """

    def of_winners(patients: Resampling) -> Array:
        values = np.empty(len(picked))
        for winner in np.unique(picked):
            won = picked == winner
            values[won] = candidates[winner].metric(metric, Resampling(patients.weights[won], patients.imagined[won]))
        return values

    left_out = resampling.left_out()
    values, plain = of_winners(left_out), of_winners(left_out.plain())
    finite = plain[np.isfinite(plain)]
    uncorrected = candidates[picked[0]].metric(metric, resampling)[0]
    values[0] = finite.mean() if len(finite) and np.ptp(picked) else uncorrected
    if metric == HEADLINE:  # a correction for luck must never raise the winner's own score
        values[0] = min(values[0], uncorrected)
    return values


def for_few_patients(values: Array, tally: Tally) -> Array:
    """Spread by Student's t over the normal quantile, which is about 1 + 1.3 / n for the n patients left out."""
    stretch = 1 + 1.3 * np.e / tally.patients_per_class.sum()
    return np.clip(values[0] + stretch * (values - values[0]), 0, max(1, np.nanmax(values, initial=0)))


@dataclass(frozen=True)
class AgainstChance:
    score: Estimate
    chance: float
    enough_patients: bool
    p: float
    beats_chance: bool


def against_chance(values: Array, tally: Tally) -> AgainstChance:
    """By its resampled values alone: it wins if its whole 95% interval lies above, and p is two-sided."""
    chance, resampled, score = float(tally.chance), values[1:][np.isfinite(values[1:])], summarise(values)
    p = float(min(1, 2 * (1 + (resampled <= chance).sum()) / (1 + len(resampled))))
    return AgainstChance(score, chance, tally.has_enough_patients, p, tally.has_enough_patients and score.low > chance)
