"""The one way in which a pipeline is fitted and asked for scores, in cross-validation and for a saved model alike."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, reduce
from inspect import signature
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning

from subband.arrays import Array
from subband.errors import InputError
from subband.evaluation.experiment import RIDGE, SAVED, Design, Experiment, Pipeline, Plan, Task
from subband.evaluation.extraction import Features
from subband.evaluation.folds import Fold, Folds, block_of, make_folds
from subband.evaluation.predictions import Predictions, probabilities_of
from subband.evaluation.results import Results
from subband.evaluation.splits import inner_folds
from subband.features.registry import level_starts
from subband.models.building import Problem, build_pipeline
from subband.models.calibration import Calibrated, raw_scores
from subband.models.stored import read_stored
from subband.step import Step, step

# The ridge tunes and calibrates itself on one set of inner folds. Any other classifier is fitted again on each.
OWN_FOLDS, REFITTED_FOLDS = 5, 3


class Rows(NamedTuple):
    """What is fitted on. A step gets `groups` and inner `folds` if its `fit` has parameters of those names."""

    features: Array
    groups: Array
    blocks: tuple[str, ...] = ()  # of each column

    @classmethod
    def of(cls, task: Task, pipeline: Pipeline, features: Features) -> "Rows":
        cohort = features.cohorts[task.cohort]
        rows = task.rows(cohort)
        matrix, blocks = features.in_blocks(task.cohort, pipeline.features, rows)
        return cls(matrix, cohort.groups[rows], blocks)


class Fitted(NamedTuple):
    estimator: Any  # a scikit-learn pipeline
    test_features: Array  # the fold's test rows, as its last step takes them


class _Stage(NamedTuple):
    """A fitted step, and what it makes of a fold's rows."""

    estimator: Any
    train: Array
    test: Array


def train_block(
    plan: Plan, folds: Mapping[Design, Folds], features: Features, block: int = 0, blocks: int = 1
) -> dict[Experiment, Predictions]:
    """Train and test every experiment on one of `blocks` shares of the folds. Each matrix is loaded once."""
    numbers = block_of(folds, block, blocks)
    sharing: dict[object, dict[tuple[Design, Step | None], list[Experiment]]] = defaultdict(lambda: defaultdict(list))
    for experiment in plan.experiments:
        design, pipeline = experiment.design, experiment.pipeline
        if len(numbers[design]):
            matrix = (design.task.cohort, design.task.classes, pipeline.features)
            sharing[matrix][design, pipeline.reduction].append(experiment)
    tested: dict[Experiment, Predictions] = {}
    for batches in sharing.values():
        first = next(iter(batches.values()))[0]
        rows = Rows.of(first.design.task, first.pipeline, features)
        in_cohort = first.design.task.rows(features.cohorts[first.design.task.cohort])
        for (design, _), batch in batches.items():
            chosen = [folds[design][number] for number in numbers[design]]
            tested |= _test_batch(batch, rows, in_cohort, chosen, plan.seed)
        del rows  # before the next one is loaded
    return tested


def evaluate(plan: Plan, features: Features) -> Results:
    """A whole plan in one process, with nothing saved."""
    cohorts = features.cohorts
    folds = {design: make_folds(design, cohorts[design.task.cohort], plan.seed) for design in plan.designs}
    return Results(plan, cohorts, train_block(plan, folds, features))


def fit_experiment(experiment: Experiment, features: Features, seed: int, without: Array | tuple[()] = ()) -> Any:
    """Its pipeline, trained on all the rows that cross-validation saw, `without` those of some groups."""
    task, cohort = experiment.design.task, features.cohorts[experiment.design.task.cohort]
    labels = task.classes_at(cohort, task.rows(cohort))
    return fit_whole(experiment.pipeline, Rows.of(task, experiment.pipeline, features), labels, seed, without)


def fit_whole(pipeline: Pipeline, rows: Rows, labels: Array, seed: int, without: Array | tuple[()] = ()) -> Any:
    """A scikit-learn pipeline that is trained on all the rows, `without` those of some groups."""
    train = ~np.isin(rows.groups, without)
    with _quiet_and_unchecked():
        return next(_fit([pipeline], rows, [Fold(0, 0, labels, train, np.zeros_like(train), train)], seed)).estimator


def cutoffs_of(estimator: Any, classes: int) -> Array:
    """For each class; empty unless the scikit-learn pipeline is calibrated."""
    cutoffs = np.zeros(classes if isinstance(estimator[-1], Calibrated) else 0, np.float32)
    if len(cutoffs):
        cutoffs[estimator.classes_] = estimator[-1].cutoffs_
    return cutoffs


def class_scores(estimator: Any, features: Array, classes: int, is_transformed: bool = False) -> Array:
    """(row, class), of which the greatest is the prediction. A class that training lacked scores 0."""
    scores, last = np.zeros((len(features), classes), np.float32), estimator[-1]
    if len(features):
        found = (last if is_transformed else estimator).predict_proba(features)
        scores[:, last.classes_] = probabilities_of(found, 1 / last.cutoffs_) if isinstance(last, Calibrated) else found
    if not np.isfinite(scores).all():
        raise InputError(
            f"{estimator} gave scores that are no numbers. The features may be too large for it: "
            "set a window, or choose another classifier."
        )
    return scores


def _test_batch(
    batch: Sequence[Experiment], rows: Rows, in_cohort: Array, folds: Sequence[Fold], seed: int
) -> dict[Experiment, Predictions]:
    parts, classes = defaultdict(list), len(batch[0].design.task.classes)
    with _quiet_and_unchecked():
        fits, start = _fit([experiment.pipeline for experiment in batch], rows, folds, seed), process_time()
        for fold in folds:
            tested = in_cohort[fold.test]
            where = (tested, np.full(len(tested), fold.repeat), np.full(len(tested), fold.number))
            for place in range(len(batch)):
                fitted = next(fits)
                scores = class_scores(fitted.estimator, fitted.test_features, classes, is_transformed=True)
                seconds = np.full(len(tested), (process_time() - start) / max(1, len(tested)), np.float32)
                cutoffs = np.tile(cutoffs_of(fitted.estimator, classes), (len(tested), 1))
                parts[place].append(Predictions(*where, fold.labels[fold.test], scores, seconds, cutoffs))
                start = process_time()
    return {experiment: Predictions.joined(parts[place]) for place, experiment in enumerate(batch)}


def _fit(pipelines: Sequence[Pipeline], rows: Rows, folds: Sequence[Fold], seed: int) -> Iterator[Fitted]:
    """Each pipeline on each fold in turn."""
    fits = _fit_steps([each for each in pipelines if each.classifier.name != SAVED], rows, folds, seed)
    refitted = [each for each in pipelines if each.calibration and (each.classifier != RIDGE or each.reduction)]
    for fold in folds:
        held_out = _inner_scores(refitted, rows, fold, seed) if refitted else {}
        for pipeline in pipelines:
            if pipeline.classifier.name == SAVED:
                saved = read_stored(Path(pipeline.classifier.parameters["file"]))["estimator"]
                yield Fitted(
                    saved, reduce(lambda X, each: each[1].transform(X), saved.steps[:-1], rows.features[fold.test])
                )
                continue
            fitted = next(fits)
            if pipeline.calibration:
                name, classifier = fitted.estimator.steps[-1]
                scores, truth = held_out.get(pipeline) or vars(classifier).pop("held_out_", ((), ()))
                calibrated = Calibrated(classifier, **pipeline.calibration.parameters)
                fitted.estimator.steps[-1] = (name, calibrated.fit(scores, truth, fold.labels[fold.train]))
            yield fitted


def _inner_scores(
    pipelines: Sequence[Pipeline], rows: Rows, fold: Fold, seed: int
) -> dict[Pipeline, tuple[Array, Array]]:
    """For each, the scores that a fold's training rows get when they are held out in turn, and their classes."""
    labels, inner = fold.labels[fold.train], []
    for _, held_out in inner_folds(labels, rows.groups[fold.train], REFITTED_FOLDS):
        test = np.zeros_like(fold.train)
        test[fold.train] = held_out
        inner.append(fold._replace(train=fold.train & ~test, test=test, selection=fold.train & ~test))
    if not inner:
        return {}
    fits, classes = _fit_steps(pipelines, rows, inner, seed), np.unique(labels)
    scores = [raw_scores(each.estimator[-1], each.test_features, classes) for each in fits]
    truth = np.concatenate([fold.labels[each.test] for each in inner])
    return {each: (np.concatenate(scores[place :: len(pipelines)]), truth) for place, each in enumerate(pipelines)}


def _fit_steps(pipelines: Sequence[Pipeline], rows: Rows, folds: Sequence[Fold], seed: int) -> Iterator[Fitted]:
    """All but calibration. The pipelines have one reduction, and the steps that they share are fitted once."""
    reduction, all_steps = pipelines[0].reduction, [pipeline.steps for pipeline in pipelines]
    by_level = not reduction and any(pipeline.classifier.name == "class_core" for pipeline in pipelines)
    starts = level_starts(sources[0].method) if by_level and (sources := pipelines[0].image_features) else ()
    numbers = {} if reduction else {block: number for number, block in enumerate(dict.fromkeys(rows.blocks))}
    blocks = () if len(numbers) < 2 else tuple(map(numbers.__getitem__, rows.blocks))
    problems = [Problem(int(fold.train.sum()), rows.features.shape[1], seed, starts, blocks) for fold in folds]
    for fold, problem, reducer in zip(folds, problems, _reducers(reduction, rows, folds, problems), strict=True):
        # Reduced first and parted then, since a copy of the training rows may be far larger.
        reduced = reducer.transform(rows.features) if reducer else rows.features
        first = _Stage(reducer, reduced[fold.train], reduced[fold.test])
        stages: dict[tuple[Step, ...], _Stage] = {(reduction,): first} if reduction else {}
        for steps in all_steps:
            if _cannot_learn(steps[-1], first.train, fold.labels[fold.train]):
                steps = (*steps[:-1], step("majority"))
            estimator, stage = build_pipeline(steps, problem), first
            for place, (name, transformer) in enumerate(estimator.steps[:-1]):
                if (so_far := steps[: place + 1]) not in stages:
                    _fit_step(transformer, stage.train, rows, fold, fold.train)
                    stages[so_far] = _Stage(transformer, *map(transformer.transform, stage[1:]))
                stage = stages[so_far]
                estimator.steps[place] = (name, stage.estimator)
            _fit_step(estimator[-1], stage.train, rows, fold, fold.train)
            yield Fitted(estimator, stage.test)


def _reducers(reduction: Step | None, rows: Rows, folds: Sequence[Fold], problems: Sequence[Problem]) -> Iterable[Any]:
    """One for each fold, fitted on the rows that its protocol lets selection see."""
    if not reduction:
        return [None] * len(folds)
    unfitted = [build_pipeline([reduction], problem)[0] for problem in problems]
    if hasattr(unfitted[0], "fit_each"):
        return unfitted[0].fit_each(rows.features, np.array([np.where(f.selection, f.labels, -1) for f in folds]))
    return (
        _fit_step(reducer, rows.features[fold.selection], rows, fold, fold.selection)
        for reducer, fold in zip(unfitted, folds, strict=True)
    )


def _fit_step(estimator: Any, features: Array, rows: Rows, fold: Fold, seen: Array) -> Any:
    names = _parameters_of(type(estimator).fit)
    asked: dict[str, Any] = {"groups": rows.groups[seen]} if "groups" in names else {}
    if "folds" in names:
        asked["folds"] = inner_folds(fold.labels[seen], rows.groups[seen], OWN_FOLDS)
    return estimator.fit(features, fold.labels[seen], **asked)


@cache
def _parameters_of(fit: Any) -> list[str]:
    return list(signature(fit).parameters)


def _cannot_learn(classifier: Step, features: Array, labels: Array) -> bool:
    """A split by image can leave one class to train on, and naive Bayes divides by the features' spread."""
    return not np.ptp(labels) or (classifier.name == "naive_bayes" and not np.ptp(features, axis=0).any())


@contextmanager
def _quiet_and_unchecked() -> Iterator[None]:
    """Features are finite by contract, and on small folds scikit-learn's checks cost more than the fits."""
    with (
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(),
        np.errstate(divide="ignore", invalid="ignore"),  # constant features
    ):
        warnings.simplefilter("ignore", ConvergenceWarning)  # the iteration limits are part of the methods
        yield
