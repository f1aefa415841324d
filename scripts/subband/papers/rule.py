"""The rule that gives each claim its two answers, fixed in advance. In each, the first that applies wins."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from subband.evaluation.metrics import Estimate
from subband.papers.declaration import Claim
from subband.papers.planning import TIMES

TOLERANCE = 0.05
FEWEST_PATIENTS = 5
YES, NO, UNTESTABLE, OTHER_READING = "yes", "no", "not testable", "under another reading"
LEAKAGE, ARTEFACT, NO_SIGNAL, SMALLER = "leakage", "artefact", "no signal", "smaller"
DEFAULT, TOO_FEW = "default", "too few patients"


class Checks(NamedTuple):
    """What the sound protocol and the shuffled labels showed."""

    fewest_patients: int  # in a class
    leaks: bool
    beats_chance: bool  # leak-free; of two methods, either
    leak_free: Estimate


def agrees(claim: Claim, runs: Estimate, interval: Estimate) -> bool:
    """Both are our mean: with the 95% range of single runs, and with its own interval."""
    if claim.published is None:
        return interval.low > 0
    is_near = abs(runs.value - claim.published) <= TOLERANCE or runs.low <= claim.published <= runs.high
    return bool(is_near and not (claim.against and claim.published and np.sign(runs.value) != np.sign(claim.published)))


def matched(obstacle: str, reading: str) -> str:
    """Do we get the number? `obstacle` is why there is no telling, and `reading` the first that agrees, if any."""
    return _first({UNTESTABLE: bool(obstacle), YES: reading == DEFAULT, OTHER_READING: bool(reading), NO: True})


def survives(claim: Claim, obstacle: str, of_files: bool, checks: Checks) -> str:
    """Does it mean what it says? `of_files` is for a claim that only a reading of the file matches."""
    ours, published = checks.leak_free, claim.published
    is_unconfirmed = bool(claim.against) and published != 0 and not ours.low > 0
    return _first(
        {
            UNTESTABLE: bool(obstacle) or checks.fewest_patients < FEWEST_PATIENTS or np.isnan(ours.value),
            LEAKAGE: checks.leaks,
            ARTEFACT: of_files,
            NO_SIGNAL: not checks.beats_chance,
            SMALLER: is_unconfirmed or (published is not None and ours.value < published - TOLERANCE),
            YES: True,
        }
    )


def verdict(claim: Claim, obstacle: str, first: str, second: str) -> str:
    """Both answers in a few words."""
    return obstacle or _first(
        {
            # A leak lifts both of two methods, so it need not inflate a lead that we do not find.
            "inflated by leakage": second == LEAKAGE and not (claim.against and first == NO),
            "not reproduced on this cohort": first == NO,
            TOO_FEW: second == UNTESTABLE and claim.metric not in TIMES,
            "artefact of the files": second == ARTEFACT,
            "matched, but no signal": second == NO_SIGNAL,
            "matched, but smaller": second == SMALLER,
            "depends on reading": first == OTHER_READING,
            "reproduced": True,
        }
    )


def _first(applies: Mapping[str, bool]) -> str:
    return next(name for name, holds in applies.items() if holds)
