"""Cohorts without images, for testing what comes after the features."""

import numpy as np
import pandas as pd
import yaml

from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import Design, Experiment, Pipeline, Plan, Task, each_alone
from subband.evaluation.extraction import Features
from subband.evaluation.training import evaluate
from subband.features.sources import TableColumns
from subband.files import WORKFLOW
from subband.sample import Sample
from subband.settings import Settings
from subband.step import step

CONFIG = yaml.safe_load((WORKFLOW / "config.yaml").read_text())
SETTINGS = Settings.of(CONFIG)


def cohort_of(labels, groups=None, **columns):
    groups = range(len(labels)) if groups is None else groups
    samples = [
        Sample(f"{row:05}", "", str(label), str(group))
        for row, (label, group) in enumerate(zip(labels, groups, strict=True))
    ]
    return Cohort.of(samples, groups, person=list(groups), **columns)


def task_of(cohort, **options):
    return Task("task", "cohort", each_alone(*cohort.images_by_label), **options)


def pipeline(classifier="logistic", reduction=None, **options):
    return Pipeline((TableColumns("given", prefix="given:"),), step(classifier), reduction, **options)


def features_of(matrix, cohort):
    given = pd.DataFrame(np.asarray(matrix, np.float32)).add_prefix("given:")
    return Features({"cohort": Cohort(pd.concat([cohort.table, given], axis=1))})


def run(matrix, cohort, protocol, chosen):
    """The results of one experiment, and the experiment."""
    experiment = Experiment(Design(task_of(cohort), protocol), chosen)
    return evaluate(Plan((experiment,), 0), features_of(matrix, cohort)), experiment


def score(*arguments, metric="balanced_accuracy"):
    results, experiment = run(*arguments)
    return results.values(experiment, metric)[0]
