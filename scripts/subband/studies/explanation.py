"""Why a study's winner works: which families of features carry it, measured on patients that it had not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from subband.arrays import Array
from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import Experiment
from subband.evaluation.extraction import Features
from subband.evaluation.folds import make_folds
from subband.evaluation.metrics import share_below
from subband.features.families import family_of, in_words, table_families
from subband.features.sources import ImageFeatures
from subband.models.kernels import RobustScale, choose_landmarks
from subband.studies.evidence import Example, evidence_tiles
from subband.studies.gallery import Tile
from subband.studies.study import StudyPlan

ENOUGH_ROWS, FEATURES_SHOWN = 600, 8


@dataclass(frozen=True)
class Feature:
    column: str
    words: str
    highest_in: str
    lowest_in: str
    auc: float  # between those two classes; each fold's own pick for this place, on its held-out patients


@dataclass(frozen=True)
class Family:
    title: str
    columns: int
    share: float  # of all that hiding the families one by one takes from the classes' separation
    features: list[Feature]


@dataclass(frozen=True)
class Explanation:
    """Empty where there is no signal to explain."""

    families: list[Family] = field(default_factory=list)
    block_weights: dict[str, float] = field(default_factory=dict)  # of a ridge, averaged over the folds
    maps: list[Tile] = field(default_factory=list)


class _Tested(NamedTuple):
    estimator: Any
    train: Array  # row numbers, as are the next
    test: Array


def explain(plan: StudyPlan, winner: Experiment, features: Features, workers: int = 1) -> Explanation:
    from subband.evaluation.training import Rows, class_scores  # scikit-learn is slow to import

    task, cohort = plan.design.task, features.cohorts[plan.design.task.cohort]
    in_cohort, rows = task.rows(cohort), Rows.of(task, winner.pipeline, features)
    labels, values, classes = task.classes_at(cohort, in_cohort), rows.features, len(task.classes)
    columns, families = _columns(winner, cohort)
    folds, examples = list(_refitted(plan, winner, rows, labels, cohort)), []
    losses = dict.fromkeys(families.tolist(), 0.0)
    for estimator, train, test in folds:
        usual = RobustScale().fit(values[train]).middle_
        scores = class_scores(estimator, values[test], classes)
        for family in losses:
            hidden = class_scores(estimator, np.where(families == family, usual, values[test]), classes)
            losses[family] += len(test) * (_separation(scores, labels[test]) - _separation(hidden, labels[test]))
        examples += [
            Example(cohort.samples[in_cohort[row]], int(labels[row]), float(own[labels[row]]), estimator)
            for row, own in zip(test, scores, strict=True)
            if own.argmax() == labels[row]
        ]
    total, picks = sum(max(loss, 0) for loss in losses.values()) or 1, [_strengths(values, labels, f) for f in folds]

    def leaders(family: str) -> Iterator[Feature]:
        among = np.flatnonzero(families == family)
        ranked = np.array([among[np.argsort(-strength[among], kind="stable")] for strength, *_ in picks])
        agreed = among[np.argsort(-sum(strength[among] for strength, *_ in picks), kind="stable")]
        for place, column in enumerate(agreed[: max(1, FEATURES_SHOWN // len(losses))]):
            each_fold = zip(folds, picks, ranked[:, place], strict=True)
            areas = [_area(values[f.test, c], labels[f.test], high[c], low[c]) for f, (_, high, low), c in each_fold]
            highest, lowest = (task.class_names[end[column]] for end in picks[0][1:])
            area = np.ma.masked_invalid(areas).mean()
            yield Feature(columns[column], in_words(columns[column]), highest, lowest, float(area or np.nan))

    return Explanation(
        [
            Family(title, int(np.sum(families == title)), float(max(loss, 0) / total), list(leaders(title)))
            for title, loss in sorted(losses.items(), key=lambda item: -item[1])
        ],
        _block_weights(folds, rows.blocks),
        evidence_tiles(examples, winner.pipeline.image_features, task, workers) if not cohort.is_table else [],
    )


def _columns(winner: Experiment, cohort: Cohort) -> tuple[list[str], Array]:
    """Their names and their families."""
    names, families = [], []
    for source in winner.pipeline.features:
        names += (own := source.column_names(cohort))
        is_of_images = isinstance(source, ImageFeatures)
        families += [family_of(source.name, name) for name in own] if is_of_images else table_families(own)
    return names, np.array(families)


def _refitted(plan: StudyPlan, winner: Experiment, rows: Any, labels: Array, cohort: Cohort) -> Iterator[_Tested]:
    """On the folds of the first repeat, until there are enough held-out rows."""
    from subband.evaluation.training import fit_whole

    folds, tested = make_folds(plan.design, cohort, plan.seed), 0
    for fold in (folds[number] for number in np.flatnonzero(folds.repeat == 0).tolist()):
        test = np.flatnonzero(fold.test)
        estimator = fit_whole(winner.pipeline, rows, labels, plan.seed, without=rows.groups[test])
        yield _Tested(estimator, np.flatnonzero(fold.train), test[choose_landmarks(labels[test], ENOUGH_ROWS)])
        if (tested := tested + len(test)) >= ENOUGH_ROWS:
            return


def _separation(scores: Array, labels: Array) -> float:
    """How far the true class's log score lies above the mean of all, with every class weighted alike."""
    logarithms = np.log(scores + 1e-6)
    leads = logarithms[np.arange(len(labels)), labels] - logarithms.mean(axis=1)
    return float(np.mean([leads[labels == label].mean() for label in np.unique(labels)]))


def _strengths(values: Array, labels: Array, fold: _Tested) -> tuple[Array, Array, Array]:
    """On the training rows, for each column: how far it spreads the classes, and the highest and the lowest class."""
    train = fold.train[choose_landmarks(labels[fold.train], 5 * ENOUGH_ROWS)]
    standard, classes = RobustScale().fit(values[train]).transform(values[train]), np.unique(labels[train])
    means = np.array([standard[labels[train] == label].mean(axis=0) for label in classes])
    return means.var(axis=0), classes[means.argmax(axis=0)], classes[means.argmin(axis=0)]


def _area(values: Array, labels: Array, high: int, low: int) -> float:
    above, below = (values[(labels == label) & ~np.isnan(values)] for label in (high, low))
    return float(share_below(below, above).mean()) if len(above) and len(below) else np.nan


def _block_weights(folds: Sequence[_Tested], blocks: Sequence[str]) -> dict[str, float]:
    names, lasts = list(dict.fromkeys(blocks)), [getattr(each.estimator[-1], "classifier", None) for each in folds]
    weights = [getattr(last, "block_weights_", ()) for last in lasts]
    if len(names) < 2 or any(len(each) != len(names) for each in weights):
        return {}
    return dict(zip(names, np.mean(weights, axis=0).tolist(), strict=True))
