"""What was measured for a paper, as its claims, tables and figures ask for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from subband.arrays import Array, Image
from subband.cohorts.labels import healthy_label
from subband.evaluation.metrics import RESAMPLES, Estimate, summarise
from subband.evaluation.results import Results
from subband.images.preparation import Preparation, prepared_picture
from subband.papers.declaration import COLUMNS, OWN, Claim, Grid, Planner, Trial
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
        return summarise(self.values(claim, column))

    def deviation(self, claim: Claim) -> float:
        """The standard deviation over the runs of the paper's protocol."""
        experiment = claim.trials[0].reproduced
        if claim.published_sd is None or not self.results.ran(experiment):
            return np.nan
        return float(np.nanstd(self.results.per_repeat(experiment, claim.metric)))

    def table(self, grid: Grid) -> pd.DataFrame:
        """Each row of the paper's table: as published where we have it, then under each protocol."""
        rows = []
        for headings, cells in grid:
            published = {
                column: np.nan if claim.published is None else claim.published for column, claim in cells.items()
            }
            if np.isfinite(list(published.values())).any():
                rows.append(headings | {"source": "published (quoted)"} | published)
            is_own = any(self.planner.is_own(trial.task.cohort) for claim in cells.values() for trial in claim.trials)
            for source in COLUMNS:
                measured = {column: self.estimate(claim, source).value for column, claim in cells.items()}
                if source == "reproduced" or np.isfinite(list(measured.values())).any():
                    rows.append(headings | {"source": source + OWN * is_own} | measured)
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
        return np.mean([self.results.values(getattr(trial, column), metric) for trial in ran], axis=0)

    def _seconds(self, trial: Trial, metric: str) -> float:
        per_image = self.results.seconds_per_image[trial.extraction]
        if metric == "seconds_per_image":
            return per_image
        images = len(trial.task.rows(self.results.cohorts[trial.task.cohort]))
        return images * per_image + self.results.seconds_per_fold(trial.reproduced)
