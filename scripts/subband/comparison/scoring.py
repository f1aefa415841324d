"""The comparison's scores: each method on each cohort, their means, and how far each is from ours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from subband.comparison.planning import ADDED, DEFAULT, DESIGN, UNSCORED, UNTOUCHED, CohortExperiments
from subband.evaluation.experiment import Experiment, Extraction
from subband.evaluation.metrics import summarise
from subband.evaluation.picking import HEADLINE
from subband.evaluation.results import Results

OURS, TEXTURE = (DEFAULT, "ridge"), ("texture", "logistic")
SHUFFLED = ("texture, shuffled labels", "logistic")
MEAN = "mean"
RANKED = (DESIGN, UNTOUCHED, ADDED)
MEANS: dict[str, tuple[str, ...]] = {f"{MEAN}, {role}": (role,) for role in RANKED} | {MEAN: RANKED}


@dataclass(frozen=True)
class ScoreRow:
    """A row of the comparison's scores.csv."""

    cohort: str
    role: str
    features: str
    classifier: str
    metric: str
    value: float
    low: float
    high: float
    chance: float
    texture_lead: float
    texture_lead_low: float
    texture_lead_high: float
    ms_per_image: float
    n_cohorts: int
    n_images: int
    n_patients: int
    default_lead: float
    default_lead_low: float
    default_lead_high: float


def score_rows(by_cohort: Sequence[CohortExperiments], results: Results) -> list[ScoreRow]:
    """Balanced accuracy. Cohorts are resampled apart, so a mean's interval treats them as fixed."""
    columns = {each.compared.title: ([each], each.compared.role) for each in by_cohort}
    columns |= {name: ([e for e in by_cohort if e.compared.role in roles], MEAN) for name, roles in MEANS.items()}
    ordered = sorted(columns.items(), key=lambda item: item[1][1] == UNSCORED)
    return [
        _row(title, role, entry, among, results)
        for title, (among, role) in ordered
        if among
        for entry in (*(entry for entry, experiment in among[0].entries.items() if results.ran(experiment)), SHUFFLED)
    ]


def _row(
    title: str, role: str, entry: tuple[str, str], among: Sequence[CohortExperiments], results: Results
) -> ScoreRow:
    experiments = [each.shuffled if entry == SHUFFLED else each.entries[entry] for each in among]
    values = np.mean([results.values(each, HEADLINE) for each in experiments], axis=0)
    ours, texture = (
        np.mean([results.values(each.entries[key], HEADLINE) for each in among], 0) for key in (OURS, TEXTURE)
    )
    lead = summarise(ours - values)
    tested = [
        results.cohorts[each.design.task.cohort].groups[np.unique(results.predictions[each].row)]
        for each in experiments
        if results.ran(each)  # too few patients have no shuffled control
    ]
    return ScoreRow(
        title,
        role,
        *entry,
        HEADLINE,
        *summarise(values),
        float(np.mean([1 / len(each.design.task.classes) for each in experiments])),
        *summarise(texture - values),
        ms_per_image=1000 * float(np.mean([_seconds(each, results) for each in experiments])),
        n_cohorts=len(among),
        n_images=sum(map(len, tested)),
        n_patients=sum(len(set(groups)) for groups in tested),
        default_lead=lead.value,
        default_lead_low=lead.low,
        default_lead_high=lead.high,
    )


def _seconds(experiment: Experiment, results: Results) -> float:
    cohort = experiment.design.task.cohort
    return sum(results.seconds_per_image[Extraction(cohort, each)] for each in experiment.pipeline.image_features)


def entry_name(row: ScoreRow) -> str:
    """Logistic regression goes without saying, and so does the default's ridge."""
    plain = row.classifier in ("logistic", "majority") or row.features == DEFAULT
    return row.features if plain else f"{row.features} ({row.classifier})"


def by_entry(rows: Sequence[ScoreRow]) -> dict[str, dict[str, ScoreRow]]:
    """The rows by method and then cohort, the best mean first."""
    grid: dict[str, dict[str, ScoreRow]] = {}
    for row in rows:
        grid.setdefault(entry_name(row), {})[row.cohort] = row
    return dict(sorted(grid.items(), key=lambda item: -np.nan_to_num(item[1][MEAN].value) if MEAN in item[1] else 0))
