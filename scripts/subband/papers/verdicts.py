"""claims.csv and readings.csv: each published number beside ours, with its two answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from subband.datasets.registry import dataset, dataset_of
from subband.evaluation.metrics import summarise
from subband.papers import rule
from subband.papers.declaration import Claim, Trial
from subband.papers.measurements import Measurements
from subband.papers.planning import TIMES, alternative_claims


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
    matched: str
    survives: str
    reading: str  # under which it is matched
    under_reading: float  # our number there
    runs_low: float  # the 95% range of single runs
    runs_high: float
    control: bool  # our own check, and no claim of the paper's
    lead: str

    @property
    def is_tested(self) -> bool:
        return self.matched != rule.UNTESTABLE

    @property
    def is_difference(self) -> bool:
        return self.metric.startswith("difference")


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
    runs_low: float
    runs_high: float
    matches: bool


def judge(measured: Measurements) -> tuple[list[ClaimRow], list[ReadingRow]]:
    paper = measured.analysis.paper
    alternatives = alternative_claims(paper, measured.planner)
    claims = [
        claim
        for claim in paper.claims(measured.planner, paper.reading)
        if claim.published is not None or claim.ordering or claim.control
    ]
    rows: dict[str, ClaimRow] = {}
    readings: list[ReadingRow] = []
    of_experiments: dict[object, str] = {}
    # Accuracies go first, since a class's own rate takes the second answer of its experiment.
    for claim in sorted(claims, key=lambda claim: claim.metric != "accuracy"):
        forms = {rule.DEFAULT: claim} | {
            reading: form for reading, form in alternatives[claim.name].items() if _was_run(form, measured)
        }
        tried = [_reading_row(reading, form, measured) for reading, form in forms.items()]
        experiments = (tuple(claim.trials), tuple(claim.against))
        inherited = "" if claim.metric in ("accuracy", *TIMES) else of_experiments.get(experiments, "")
        rows[claim.name] = _claim_row(forms, tried, inherited, measured)
        if claim.metric == "accuracy":
            of_experiments.setdefault(experiments, rows[claim.name].survives)
        readings += tried if claim.headline or len(tried) > 1 else []
    return [rows[claim.name] for claim in claims], readings


def _was_run(form: Claim, measured: Measurements) -> bool:
    """Beyond the headlines, a claim has a reading only where all of its experiments were run anyway."""
    possible = [trial for trial in (*form.trials, *form.against) if trial.task.can_run(measured.results.cohorts)]
    return bool(possible) and measured.ran(possible) == possible and form.metric not in TIMES


def _reading_row(reading: str, form: Claim, measured: Measurements) -> ReadingRow:
    reproduced, runs = measured.estimate(form, "reproduced"), measured.single_runs(form)
    ours = (*reproduced, *measured.estimate(form, "leak_free"), runs.low, runs.high)
    return ReadingRow(form.name, reading, _or_nan(form.published), *ours, rule.agrees(form, runs, reproduced))


def _obstacle(claim: Claim, ours: ReadingRow, measured: Measurements) -> str:
    """Why a claim cannot be tested, if it cannot."""
    cohorts = {trial.task.cohort for trial in claim.trials}
    obstacles = {
        "not run": np.isnan(ours.reproduced) or not cohorts <= measured.results.cohorts.keys(),
        "own cohort": any(map(measured.planner.is_own, cohorts)),
        "control": claim.control,
        "interpreted": claim.interpreted,
        "another machine": claim.metric in TIMES and not claim.ordering,
    }
    return next((name for name, holds in obstacles.items() if holds), "")


def _checks(claim: Claim, form: Claim, measured: Measurements) -> rule.Checks:
    """`form` is the claim under the reading that is judged. Only the default reading meets shuffled labels."""
    ran = measured.ran([*claim.trials, *claim.against])
    return rule.Checks(
        min((measured.results.tally(trial.reproduced).patients_per_class.min() for trial in ran), default=0),
        any(map(measured.leaks, (claim.trials, claim.against))),
        any(measured.beats_chance(side, "leak_free") for side in (form.trials, form.against)),
        measured.estimate(form, "leak_free"),
    )


def _claim_row(
    forms: Mapping[str, Claim], tried: Sequence[ReadingRow], inherited: str, measured: Measurements
) -> ClaimRow:
    claim, ours, of_files = forms[rule.DEFAULT], tried[0], measured.analysis.paper.of_files
    obstacle = _obstacle(claim, ours, measured)
    agreeing = sorted(
        (each for each in tried if each.matches and not obstacle),
        key=lambda each: (each is not ours, each.reading in of_files, abs(each.reproduced - each.published)),
    )
    reading = agreeing[0].reading if agreeing else ""
    checks = _checks(claim, forms[reading] if reading and reading not in of_files else claim, measured)
    matched, survives = rule.matched(obstacle, reading), rule.survives(claim, obstacle, reading in of_files, checks)
    survives = survives if survives == rule.ARTEFACT else inherited or survives

    trials = [*claim.trials, *claim.against]
    ran = measured.ran(trials)
    inflation = summarise(measured.values(claim, "reproduced") - measured.values(claim, "leak_free"))
    spread = [each.reproduced for each in tried if len(tried) > 1 and np.isfinite(each.reproduced)]
    has_majority = claim.metric == "accuracy" and not claim.against
    majority = [measured.results.tally(trial.reproduced).majority_rate for trial in ran if has_majority]
    return ClaimRow(
        claim=claim.name,
        dataset=_listed(dataset_of(trial.task.cohort) for trial in trials),
        task=_listed(trial.task.name for trial in trials),
        features=_listed(trial.reproduced.pipeline.method for trial in trials),
        classifier=_listed(trial.reproduced.pipeline.classifier.name for trial in trials),
        metric=f"difference in {claim.metric}" if claim.against else claim.metric,
        **{name: value for name, value in vars(ours).items() if name not in ("claim", "reading", "matches")},
        shuffled=measured.estimate(claim, "shuffled").value,
        verdict=rule.verdict(claim, obstacle, matched, survives),
        inflation_low=inflation.low,
        inflation_high=inflation.high,
        readings_low=min(spread, default=np.nan),
        readings_high=max(spread, default=np.nan),
        majority=float(np.mean(majority)) if majority else np.nan,
        published_sd=_or_nan(claim.published_sd),
        reproduced_sd=measured.deviation(claim) if ran else np.nan,
        headline=claim.headline,
        note=" ".join([claim.note, *dict.fromkeys(_notes(claim, trials, checks, measured))]).strip(),
        matched=matched,
        survives=survives,
        reading=reading,
        under_reading=agreeing[0].reproduced if agreeing else np.nan,
        control=claim.control,
        lead=claim.lead,
    )


def _notes(claim: Claim, trials: Sequence[Trial], checks: rule.Checks, measured: Measurements) -> Iterable[str]:
    planner = measured.planner
    for task in dict.fromkeys(trial.task for trial in trials):
        name, present = dataset_of(task.cohort), planner.labels(task.cohort)
        lacking = [label for label in task.class_of if label not in present]
        if not present:
            yield f"No {name} data."
        elif lacking:
            yield f"The data has no {' or '.join(lacking).replace('_', ' ')} images."
        elif planner.is_own(task.cohort):
            yield f"On a stand-in for the {dataset(name).title}."
        if planner.is_copy(task.cohort):
            yield f"Uses a copy of {name}."
    if claim.interpreted:
        yield "The other method is our interpretation."
    if claim.metric in TIMES:
        yield "Times depend on the machine and the program; the authors' were others."
    elif 0 < checks.fewest_patients < rule.FEWEST_PATIENTS:
        yield f"A class has only {checks.fewest_patients} patient{'s' * int(checks.fewest_patients > 1)}."


def _or_nan(value: float | None) -> float:
    return np.nan if value is None else value


def _listed(names: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(names))
