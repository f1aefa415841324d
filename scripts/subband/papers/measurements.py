"""What was measured for a paper, as its claims, tables and figures ask for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from subband.arrays import Array, Image
from subband.cohorts.labels import healthy_label
from subband.evaluation.experiment import Experiment, Task
from subband.evaluation.metrics import METRICS, RESAMPLES, Estimate, summarise
from subband.evaluation.predictions import Predictions
from subband.evaluation.results import Results
from subband.evaluation.splits import Holdout
from subband.images.preparation import Preparation, prepared_picture
from subband.papers.declaration import COLUMNS, RUNNING, Claim, Grid, Planner, Trial
from subband.papers.planning import TIMES, PaperAnalysis


@dataclass(frozen=True)
class Measurements:
    analysis: PaperAnalysis
    results: Results
    literature: Sequence[str] = ()  # the file of the earlier work that the paper quotes, if it does

    @property
    def reading(self) -> Any:
        return self.analysis.paper.reading

    @property
    def planner(self) -> Planner:
        return Planner(self.analysis.settings, self.results.cohorts)

    def ran(self, trials: Sequence[Trial]) -> list[Trial]:
        """Those with data and folds."""
        return [trial for trial in trials if self.results.ran(trial.reproduced)]

    def values(self, claim: Claim, column: str) -> Array:
        """The claimed quantity and then its resampled values; NaN if it was not run."""
        values = self._mean(claim.trials, claim.metric, column)
        return values - self._mean(claim.against, claim.metric, column) if claim.against else values

    def estimate(self, claim: Claim, column: str) -> Estimate:
        estimate = summarise(self.values(claim, column))
        design = getattr(claim.trials[0], column).design
        if "accuracy" in claim.metric and not claim.against and not isinstance(design.protocol.splitter, Holdout):
            # A fold's training set leans away from its test set, so a pooled score below chance is no finding.
            return estimate._replace(high=float(np.maximum(estimate.high, 1 / len(design.task.classes))))
        return estimate

    def beats_chance(self, trials: Sequence[Trial], column: str) -> bool:
        """By balanced accuracy, which favouring the largest class does not raise."""
        chance = [1 / len(trial.task.classes) for trial in self.ran(trials)]
        return bool(chance and summarise(self._mean(trials, "balanced_accuracy", column)).low > np.mean(chance))

    def leaks(self, trials: Sequence[Trial]) -> bool:
        """Accuracy falls when the protocol is made sound, and the protocol beats chance on shuffled labels."""
        fall = self._mean(trials, "accuracy", "reproduced") - self._mean(trials, "accuracy", "leak_free")
        return summarise(fall).low > 0 and self.beats_chance(trials, "shuffled")

    def single_runs(self, claim: Claim) -> Estimate:
        """Our mean under the paper's protocol, with the 95% range of its single runs."""
        value = self.values(claim, "reproduced")[0]
        if np.isnan(value) or claim.metric in TIMES:
            return Estimate(value, value, value)
        ours, *theirs = (
            np.mean([self._runs(trial.reproduced, claim.metric) for trial in self.ran(side)], axis=0)
            for side in filter(None, (claim.trials, claim.against))
        )
        return summarise(np.r_[value, ours - sum(theirs)])

    def deviation(self, claim: Claim) -> float:
        """The standard deviation over the runs of the paper's protocol."""
        experiment = claim.trials[0].reproduced
        if claim.published_sd is None or not self.results.ran(experiment):
            return np.nan
        return float(np.nanstd(self._runs(experiment, claim.metric)))

    def table(self, grid: Grid) -> pd.DataFrame:
        """Each row of the paper's table: as published where we have it, then under each protocol."""
        rows = []
        for headings, cells in grid:
            published = {
                column: np.nan if claim.published is None else claim.published for column, claim in cells.items()
            }
            if np.isfinite(list(published.values())).any():
                rows.append(headings | {"source": "published (quoted)"} | published)
            mark = self.planner.mark(next(iter(cells.values())).trials[0].task.cohort)
            for source in COLUMNS:
                measured = {column: self.estimate(claim, source).value for column, claim in cells.items()}
                if source == "reproduced" or np.isfinite(list(measured.values())).any():
                    rows.append(headings | {"source": source + mark} | measured)
        return pd.DataFrame(rows)

    def examples(self, cohort: str, preparation: Preparation) -> dict[str, Image]:
        """The middle image of each label, prepared."""
        samples = self.results.cohorts[cohort].samples
        examples = {}
        for label in self.planner.labels(cohort):
            having = [sample for sample in samples if sample.label == label]
            sample = having[len(having) // 2]
            examples[label] = prepared_picture(sample, replace(preparation, gain=1))
        return examples

    def example(self, cohort: str, preparation: Preparation, label: str) -> tuple[str, Image]:
        """An image of this label; an own cohort that lacks it gives its first that is not normal."""
        examples = self.examples(cohort, preparation)
        shown = label if label in examples else min(examples, key=lambda other: other == healthy_label(examples))
        return shown, examples[shown]

    def _mean(self, trials: Sequence[Trial], metric: str, column: str) -> Array:
        ran = self.ran(trials)
        if not ran or (metric in TIMES and column != "reproduced"):
            return np.full(1 + RESAMPLES, np.nan)
        if metric in TIMES:
            return np.full(1 + RESAMPLES, np.mean([self._seconds(trial, metric) for trial in ran]))
        if metric == RUNNING and column == "reproduced":
            return np.mean([self._running(trial.reproduced) for trial in ran], axis=0)
        metric = "accuracy" if metric == RUNNING else metric
        return np.mean([self.results.values(getattr(trial, column), metric) for trial in ran], axis=0)

    def _runs(self, experiment: Experiment, metric: str) -> Array:
        if metric in METRICS:
            return self.results.per_repeat(experiment, metric)
        tested = self.results.predictions[experiment]
        weights = _weights(tested, metric, experiment.design.task)
        right = np.bincount(tested.repeat, weights * (tested.predicted == tested.truth))
        return right / np.bincount(tested.repeat, weights)

    def _running(self, experiment: Experiment) -> Array:
        tested, task = self.results.predictions[experiment], experiment.design.task
        patients, resamples = self.results.cohorts[task.cohort].groups, self.results.resampling(task.cohort).weights
        weights = _weights(tested, RUNNING, task)
        hits, totals = (
            resamples @ np.bincount(patients[tested.row], each, resamples.shape[1])
            for each in (weights * (tested.predicted == tested.truth), weights)
        )
        return hits / totals

    def _seconds(self, trial: Trial, metric: str) -> float:
        per_image = self.results.seconds_per_image[trial.extraction]
        if metric == "seconds_per_image":
            return per_image
        images = len(trial.task.rows(self.results.cohorts[trial.task.cohort]))
        return images * per_image + self.results.seconds_per_fold(trial.reproduced)


def _weights(tested: Predictions, metric: str, task: Task) -> Array:
    """What each entry counts for in its run: in one class's recall, or in the mean of a running accuracy."""
    if metric != RUNNING:
        return (tested.truth == task.class_names.index(metric.removeprefix("recall of "))).astype(float)
    weights = np.empty(len(tested.row))
    for repeat in np.unique(tested.repeat):
        entries = np.flatnonzero(tested.repeat == repeat)
        # The k-th image is one k-th of the accuracy so far, and a smaller part of every later one.
        in_turn = entries[np.argsort(tested.truth[entries], kind="stable")]
        weights[in_turn[::-1]] = np.cumsum(1 / np.arange(len(entries), 0, -1))
    return weights
