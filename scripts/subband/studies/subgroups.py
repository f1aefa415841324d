"""A study's scores by site and by subgroup, and those of its clinical columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby

import numpy as np

from subband.arrays import Array
from subband.evaluation.metrics import Resampling, Tally, summarise
from subband.evaluation.picking import HEADLINE
from subband.studies.covariates import subgroups_by, title_of
from subband.studies.scoring import DifferenceRow, ScoreRow, StudyScores
from subband.studies.study import LEAVE_SITE_OUT

SHOWN = (HEADLINE, "auc", "sensitivity", "specificity")
BOTH, IMAGES, CLINICAL = "best+clinical", "best", "clinical"


@dataclass(frozen=True)
class SubgroupRow:
    """A row of subgroups.csv."""

    column: str
    subgroup: str
    protocol: str
    metric: str
    value: float
    low: float
    high: float
    n_images: int
    n_groups: int
    n_classes: int


def subgroup_rows(scores: StudyScores, columns: Sequence[str], left_out: Tally | None) -> Iterator[SubgroupRow]:
    """The winner's, as it was scored for the headline; and for each site, as trained on the others."""
    for column in columns:
        subgroups = subgroups_by(scores.cohort, column)
        tested = {scores.protocol: (scores.shown, scores.headline_resampling)}
        tested |= {LEAVE_SITE_OUT: (left_out, scores.resampling)} if left_out and column == "site" else {}
        for protocol, (tally, resampling) in tested.items():
            for name in subgroups.cat.categories:
                for cells in _cells(tally, (subgroups == name).to_numpy(), scores.cohort.groups, resampling):
                    yield SubgroupRow(title_of(column), name, protocol, *cells)


def _cells(
    whole: Tally, is_member: Array, groups: Array, resampling: Resampling
) -> Iterator[tuple[str, float, float, float, int, int, int]]:
    predictions = whole.predictions[is_member[whole.predictions.row]]
    if len(rows := np.unique(predictions.row)):
        tally, classes = Tally(predictions, groups, whole.positive), len(np.unique(predictions.truth))
        for metric in SHOWN[: 4 if predictions.scores.shape[1] == 2 else 2]:
            if classes > 1 or metric in SHOWN[2:]:
                estimate = summarise(tally.metric(metric, resampling))
                yield metric, *estimate, len(rows), len(np.unique(groups[rows])), classes


def by_subgroup(rows: Sequence[SubgroupRow]) -> list[dict[str, SubgroupRow]]:
    """For each line of the report's table, its rows by metric."""
    lines = groupby(rows, key=lambda row: (row.column, row.subgroup, row.protocol))
    return [{row.metric: row for row in line} for _, line in lines]


def against_clinical(scores: StudyScores) -> tuple[list[ScoreRow], list[DifferenceRow]]:
    """The images alone, the clinical columns alone, and both: on the same patients and the same resamples."""
    plan = scores.plan
    sets = {BOTH: plan.with_clinical, IMAGES: plan.candidates, CLINICAL: plan.clinical} if plan.clinical else {}
    tallies = {name: scores.headline_tallies(each) for name, each in sets.items() if each}
    values = {
        (name, metric): scores.headline_values(each, metric) for name, each in tallies.items() for metric in SHOWN
    }
    estimates = {key: summarise(each) for key, each in values.items()}
    rows = [
        scores.row(name, "best", scores.protocol, metric, estimate, tallies[name][0])
        for (name, metric), estimate in estimates.items()
        if name != IMAGES
    ]
    return rows, [
        DifferenceRow(one, "best", other, "best", metric, *summarise(values[one, metric] - values[other, metric]))
        for one, other in combinations(tallies, 2)
        for metric in SHOWN[:2]
    ]
