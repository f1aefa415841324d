"""Simulated features through the code that a study runs, from the folds to the verdict against chance."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import RIDGE, Pipeline
from subband.evaluation.extraction import Features
from subband.evaluation.training import evaluate, fit_experiment
from subband.features.sources import TableColumns
from subband.images.preparation import Preparation
from subband.sample import Sample
from subband.settings import Settings
from subband.studies.audit import audit, explaining
from subband.studies.options import Study
from subband.studies.scoring import StudyScores
from subband.studies.study import StudyAnalysis
from subband.studies.suspects import suspects_in
from subband.validation.cases import Case
from subband.validation.cohorts import METHODS, draw

FRESH_PATIENTS = 1000
# The default, with each method as a block.
JOINED = Pipeline(tuple(TableColumns(method, prefix=f"{method}:") for method in METHODS), RIDGE)


def simulate(case: Case, settings: Settings) -> pd.Series:
    """How often the headline beats chance and its interval covers the truth, and the mean scores."""
    kind = [case.classes, case.imbalance, case.patients, *case.signal.encode(), *case.twist.encode()]
    outcomes = [
        _one_cohort(case, settings, np.random.default_rng([settings.seed, n, *kind])) for n in range(case.cohorts)
    ]
    return pd.concat([pd.Series(case._asdict()), pd.DataFrame(outcomes).mean()])


def _one_cohort(case: Case, settings: Settings, rng: Generator) -> dict[str, float]:
    drawn = draw(case, case.patients, rng)
    samples = [
        Sample(str(row), "", str(label), str(group), site=str(site))
        for row, (group, label, site) in enumerate(zip(*drawn[:3], strict=True))
    ]
    columns = [pd.DataFrame(values).add_prefix(f"{method}:") for method, values in drawn.features.items()]
    cohort = Cohort(pd.concat([Cohort.of(samples, drawn.groups).table, *columns], axis=1))
    table, suspects = Features({"simulated": cohort}), suspects_in(cohort, Preparation())
    analysis = StudyAnalysis(Study("simulated", Path()), settings)
    plan = analysis.plan_of([JOINED], list(cohort.images_by_label), len(cohort), suspects=suspects)
    scores = StudyScores(plan, evaluate(plan.plan, table), table)
    value, low, high = scores.headline.score

    fresh = draw(case, FRESH_PATIENTS, rng)
    predicted = fit_experiment(scores.winner, table, plan.seed).predict(np.hstack(list(fresh.features.values())))
    truth = np.mean([np.mean(predicted[fresh.labels == label] == label) for label in range(case.classes)])
    return {
        "beats_chance": scores.headline.beats_chance and not explaining(audit(scores), "accident"),
        "coverage": low <= truth <= high,
        "truth": truth,
        "headline": value,
        "interval_width": high - low,
    }
