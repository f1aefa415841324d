"""claims.csv and readings.csv: each published number beside ours, with a verdict fixed in advance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from subband.datasets.registry import dataset_of
from subband.evaluation.metrics import Estimate, summarise
from subband.evaluation.picking import FEWEST_PATIENTS
from subband.papers.declaration import Claim, Trial
from subband.papers.measurements import Measurements
from subband.papers.planning import TIMES, alternative_claims

TOLERANCE = 0.05


@dataclass(frozen=True)
class ClaimRow:
    """A row of claims.csv. What does not apply is NaN."""

    claim: str
    dataset: str
    task: str
    features: str
    classifier: str
    metric: str
    published: float
    reproduced: float
    leak_free: float
    shuffled: float
    verdict: str
    reproduced_low: float
    reproduced_high: float
    leak_free_low: float
    leak_free_high: float
    inflation_low: float
    inflation_high: float
    readings_low: float
    readings_high: float
    majority: float
    published_sd: float
    reproduced_sd: float
    headline: bool
    note: str


@dataclass(frozen=True)
class ReadingRow:
    """A row of readings.csv."""

    claim: str
    reading: str
    published: float
    reproduced: float
    reproduced_low: float
    reproduced_high: float
    leak_free: float
    leak_free_low: float
    leak_free_high: float


def agrees(claim: Claim, ours: Estimate) -> bool:
    if claim.ordering or claim.published is None:
        return ours.low > 0
    return ours.low <= claim.published <= ours.high or abs(ours.value - claim.published) <= TOLERANCE


def verdict(
    claim: Claim,
    reproduced: Estimate,
    inflation: Estimate,
    alternatives: Iterable[Estimate],
    own_cohort: bool,
    fewest_patients: int,
) -> str:
    """The first that applies."""
    applies = {
        "not run": np.isnan(reproduced.value),
        "own cohort": own_cohort,
        "control": claim.control,
        "interpreted": claim.interpreted,
        "too few patients": fewest_patients < FEWEST_PATIENTS,
        "inflated by leakage": inflation.low > 0,
        "reproduced": agrees(claim, reproduced),
        "depends on reading": any(agrees(claim, estimate) for estimate in alternatives),
        "not reproduced on this cohort": True,
    }
    return next(name for name, holds in applies.items() if holds)


def judge(measured: Measurements) -> tuple[list[ClaimRow], list[ReadingRow]]:
    paper = measured.analysis.paper
    forms = alternative_claims(paper, measured.planner)
    claims, readings = [], []
    for claim in paper.claims(measured.planner, paper.reading):
        if claim.published is None and not (claim.ordering or claim.headline or claim.control):
            continue
        alternatives = forms.get(claim.name, {})
        claims.append(_claim_row(claim, list(alternatives.values()), measured))
        for reading, form in ({"default": claim} | alternatives).items() if claim.headline else ():
            ours = (*measured.estimate(form, "reproduced"), *measured.estimate(form, "leak_free"))
            readings.append(ReadingRow(claim.name, reading, _or_nan(claim.published), *ours))
    return claims, readings


def _claim_row(claim: Claim, alternatives: Sequence[Claim], measured: Measurements) -> ClaimRow:
    planner = measured.planner
    trials = [*claim.trials, *claim.against]
    ran = measured.ran(trials)
    reproduced, leak_free = measured.estimate(claim, "reproduced"), measured.estimate(claim, "leak_free")
    inflation = summarise(measured.values(claim, "reproduced") - measured.values(claim, "leak_free"))
    others = [measured.estimate(form, "reproduced") for form in alternatives]
    spread = [estimate.value for estimate in (reproduced, *others) if others and np.isfinite(estimate.value)]
    own = any(planner.is_own(trial.task.cohort) for trial in ran)
    fewest = min((measured.results.tally(trial.reproduced).patients_per_class.min() for trial in ran), default=0)
    has_majority = ran and claim.metric == "accuracy" and not claim.against
    majority = [measured.results.tally(trial.reproduced).majority_rate for trial in ran if has_majority]
    return ClaimRow(
        claim=claim.name,
        dataset=_listed(dataset_of(trial.task.cohort) for trial in trials),
        task=_listed(trial.task.name for trial in trials),
        features=_listed(trial.reproduced.pipeline.method for trial in trials),
        classifier=_listed(trial.reproduced.pipeline.classifier.name for trial in trials),
        metric=f"difference in {claim.metric}" if claim.against else claim.metric,
        published=_or_nan(claim.published),
        reproduced=reproduced.value,
        leak_free=leak_free.value,
        shuffled=np.nan if claim.control else measured.estimate(claim, "shuffled").value,
        verdict=verdict(claim, reproduced, inflation, others, own, fewest),
        reproduced_low=reproduced.low,
        reproduced_high=reproduced.high,
        leak_free_low=leak_free.low,
        leak_free_high=leak_free.high,
        inflation_low=inflation.low,
        inflation_high=inflation.high,
        readings_low=min(spread, default=np.nan),
        readings_high=max(spread, default=np.nan),
        majority=float(np.mean(majority)) if majority else np.nan,
        published_sd=_or_nan(claim.published_sd),
        reproduced_sd=measured.deviation(claim) if ran else np.nan,
        headline=claim.headline,
        note=" ".join([claim.note, *_notes(claim, trials, leak_free, measured)]).strip(),
    )


def _notes(claim: Claim, trials: Sequence[Trial], leak_free: Estimate, measured: Measurements) -> Iterable[str]:
    planner = measured.planner
    for task in dict.fromkeys(trial.task for trial in trials):
        present = planner.labels(task.cohort)
        lacking = [label for label in task.class_of if label not in present]
        if not present:
            yield f"No {dataset_of(task.cohort)} data."
        elif lacking:
            yield f"The data has no {' or '.join(lacking).replace('_', ' ')} images."
    if claim.against and (claim.published or 0) * measured.estimate(claim, "reproduced").value < 0:
        yield "Our difference has the opposite sign."
    if claim.metric in TIMES:
        yield "Times depend on the machine; the authors' was another."
    elif np.isnan(leak_free.value) and np.isfinite(measured.estimate(claim, "reproduced").value):
        yield "A class has one patient, so there is no leak-free number."


def _or_nan(value: float | None) -> float:
    return np.nan if value is None else value


def _listed(names: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(names))
