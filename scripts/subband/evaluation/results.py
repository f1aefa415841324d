"""An analysis's predictions, scored on demand."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from subband.arrays import Array
from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import Experiment, Extraction, Plan
from subband.evaluation.metrics import RESAMPLES, Resampling, Tally, resample_patients
from subband.evaluation.predictions import Predictions


class Results:
    def __init__(
        self,
        plan: Plan,
        cohorts: Mapping[str, Cohort],
        predictions: Mapping[Experiment, Predictions],
        seconds_per_image: Mapping[Extraction, float] | None = None,
    ) -> None:
        self.plan, self.cohorts, self.seconds_per_image = plan, cohorts, seconds_per_image or {}
        self.predictions = {experiment: each for experiment, each in predictions.items() if len(each.row)}
        self.tally = cache(self._tally)
        self.resampling = cache(self._resampling)

    def ran(self, experiment: Experiment) -> bool:
        return experiment in self.predictions

    def values(self, experiment: Experiment, metric: str) -> Array:
        """The metric and then its resampled values; NaN if not run. "recall of <class>" is a metric too."""
        task, label = experiment.design.task, metric.removeprefix("recall of ")
        if not self.ran(experiment) or (label != metric and label not in task.class_names):
            return np.full(1 + RESAMPLES, np.nan)
        tally, resampling = self.tally(experiment), self.resampling(task.cohort)
        if label != metric:
            return tally.recalls(resampling)[:, task.class_names.index(label)]
        return tally.metric(metric, resampling)

    def per_repeat(self, experiment: Experiment, metric: str) -> Array:
        """The metric on each repeat's pooled predictions."""
        predictions = self.predictions[experiment]
        repeats = np.unique(predictions.repeat, return_inverse=True)[1]
        by_entry = Predictions(**vars(predictions) | {"row": np.arange(len(repeats))})
        count, classes = repeats.max() + 1, predictions.scores.shape[1]
        each_alone = Resampling(np.eye(count), np.zeros((count, 2, classes)))
        return Tally(by_entry, repeats, experiment.design.task.positive_class).metric(metric, each_alone)

    def seconds_per_fold(self, experiment: Experiment) -> float:
        predictions = self.predictions[experiment]
        return float(predictions.seconds.sum() / np.unique([predictions.repeat, predictions.fold], axis=1).shape[1])

    def _tally(self, experiment: Experiment) -> Tally:
        task = experiment.design.task
        return Tally(self.predictions[experiment], self.cohorts[task.cohort].groups, task.positive_class)

    def _resampling(self, name: str, of_test: bool = False) -> Resampling:
        cohort = self.cohorts[name]
        among = cohort.in_test if of_test else cohort.in_training
        classes = max(len(each.task.classes) for each in self.plan.designs if each.task.cohort == name)
        return resample_patients(cohort.groups, cohort.labels, self.plan.seed, among, classes)
