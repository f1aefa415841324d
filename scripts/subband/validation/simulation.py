"""Simulated features through the code that a study runs, from the folds to the verdict against chance."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from subband.arrays import Array
from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import Pipeline
from subband.evaluation.extraction import Features
from subband.evaluation.picking import HEADLINE, against_chance
from subband.evaluation.training import evaluate, fit_experiment
from subband.features.registry import find
from subband.features.sources import TableColumns
from subband.sample import Sample
from subband.settings import Settings
from subband.step import step
from subband.studies.options import Study
from subband.studies.scoring import StudyScores
from subband.studies.study import StudyAnalysis
from subband.validation.cases import Case

# Each method's number of features, and the distance between the class means in them, in standard deviations.
# They are independent, which gives picking the most room for luck. dct_dpa brings its in-fold selection.
METHODS = {
    "texture": (40, 1.8),
    "dwt_gabor": (24, 1.4),
    "dwt_dwt": (4, 0.8),
    "dct_dpa": (200, 1.4),
    "hh": (2, 0),
    "histogram": (34, 0),
}
FRESH_PATIENTS = 5000
SIGNATURE_SHARE = 0.7  # of the variance


def simulate(case: Case, settings: Settings) -> pd.Series:
    """How often the headline beats chance and its interval covers the truth, and the mean scores."""
    kind = [case.classes, case.imbalance, case.patients, *case.signal.encode()]
    outcomes = [
        _one_cohort(case, settings, np.random.default_rng([settings.seed, n, *kind])) for n in range(case.cohorts)
    ]
    return pd.concat([pd.Series(case._asdict()), pd.DataFrame(outcomes).mean()])


def _one_cohort(case: Case, settings: Settings, rng: Generator) -> dict[str, float]:
    groups, labels, features = _draw(case, case.patients, rng)
    samples = [
        Sample(str(row), "", str(label), str(group))
        for row, (label, group) in enumerate(zip(labels, groups, strict=True))
    ]
    columns = [pd.DataFrame(values).add_prefix(f"{method}:") for method, values in features.items()]
    table = Features({"simulated": Cohort(pd.concat([Cohort.of(samples, groups).table, *columns], axis=1))})
    pipelines = [
        Pipeline((TableColumns(method, prefix=f"{method}:"),), step(classifier), find(method).reduction, balanced=True)
        for method in METHODS
        for classifier in ("logistic", "svm")
    ]
    analysis = StudyAnalysis(Study("simulated", Path(), audit=False), settings)
    plan = analysis.plan_of(pipelines, sorted(set(map(str, labels))), len(labels))
    scores = StudyScores(plan, evaluate(plan.plan, table), table)
    tally = scores.results.tally(scores.winner)
    headline = scores.cross_validated
    value, low, high = headline.score

    winner = scores.winner.pipeline
    _, fresh_labels, fresh = _draw(case, FRESH_PATIENTS, rng, only=winner.method)
    predicted = fit_experiment(scores.winner, table, plan.seed).predict(fresh[winner.method])
    truth = np.mean([np.mean(predicted[fresh_labels == label] == label) for label in range(case.classes)])
    return {
        "beats_chance": headline.beats_chance,
        "one_pipeline_beats_chance": against_chance(scores.best(plan.candidates[:1]), tally).beats_chance,
        "coverage": low <= truth <= high,
        "truth": truth,
        "headline": value,
        "uncorrected": scores.results.values(scores.winner, HEADLINE)[0],
        "interval_width": high - low,
    }


def _draw(case: Case, patients: int, rng: Generator, only: str = "") -> tuple[Array, Array, dict[str, Array]]:
    """Each image's patient and class, and its features by method. A patient has one to three images."""
    groups = np.repeat(np.arange(patients), rng.integers(1, 4, patients))
    labels = (groups < patients / (1 + case.imbalance)).astype(int) if case.classes == 2 else groups % case.classes
    means = np.outer([0, 1], np.full(4, 1 / 2)) if case.classes == 2 else np.eye(4) / 2**0.5  # all one apart
    share = 0 if case.signal == "none" else SIGNATURE_SHARE
    features = {}
    for method in [only] if only else METHODS:
        width, distance = METHODS[method]
        signatures, noise = (rng.standard_normal((rows, width), np.float32) for rows in (patients, len(groups)))
        features[method] = share**0.5 * signatures[groups] + (1 - share) ** 0.5 * noise
        if case.signal == "class":
            features[method][:, :4] += distance * means[labels, :width]
    return groups, labels, features
