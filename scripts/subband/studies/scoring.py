"""A study's scores: each candidate's, the corrected one for the best of them, and the given test split's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from subband.arrays import Array
from subband.evaluation.experiment import Experiment
from subband.evaluation.extraction import Features
from subband.evaluation.metrics import METRICS, Tally, summarise
from subband.evaluation.picking import HEADLINE, corrected, winners
from subband.evaluation.predictions import Predictions
from subband.evaluation.results import Results
from subband.studies.study import StudyPlan

HELD_OUT = "held_out"


@dataclass(frozen=True)
class ScoreRow:
    """A row of scores.csv."""

    task: str
    features: str
    classifier: str
    protocol: str
    metric: str
    value: float
    low: float
    high: float
    n_images: int
    n_patients: int
    majority: float


@dataclass(frozen=True)
class DifferenceRow:
    """A row of differences.csv."""

    features: str
    classifier: str
    other_features: str
    other_classifier: str
    metric: str
    value: float
    low: float
    high: float


class StudyScores:
    def __init__(self, plan: StudyPlan, results: Results, features: Features | None = None) -> None:
        """`features` is needed only for a given test split."""
        self.plan, self.results, self.features = plan, results, features
        self.task = plan.design.task
        self.cohort = results.cohorts[self.task.cohort]
        self.resampling = results.resampling(self.task.cohort)
        self.picked = winners([results.tally(each) for each in plan.candidates], self.resampling)
        self.winner = plan.candidates[self.picked[0]]

    def best(self, experiments: Sequence[Experiment]) -> Array:
        """The resampled score of picking the best of these."""
        tallies = [self.results.tally(experiment) for experiment in experiments]
        return corrected(tallies, winners(tallies, self.resampling), HEADLINE, self.resampling)

    @cached_property
    def held_out(self) -> Tally | None:
        """The winner alone, refitted on all training images, on the given test split."""
        rows = np.flatnonzero(self.cohort.in_test)
        if not (len(rows) and self.features):
            return None
        from subband.evaluation.training import class_scores, fit_experiment  # scikit-learn is slow to import

        estimator = fit_experiment(self.winner, self.features, self.plan.seed)
        tested = self.features.matrix(self.task.cohort, self.winner.pipeline.features, rows)
        scores, zeros = class_scores(estimator, tested, len(self.task.classes)), np.zeros(len(rows), int)
        return self._tally(Predictions(rows, zeros, zeros, self.task.classes_at(self.cohort, rows), scores, zeros))

    def held_out_values(self, tally: Tally, metric: str = HEADLINE) -> Array:
        return tally.metric(metric, self.results.resampling(self.task.cohort, True))

    def rows(self) -> Iterator[ScoreRow]:
        """scores.csv: the best first, then each method."""
        plan, tally_of = self.plan, self.results.tally
        if self.held_out:
            yield from self._rows("best", "best", HELD_OUT, [self.held_out], self._test_values)
        for experiments in filter(None, (plan.candidates, plan.by_image)):
            tallies = [tally_of(experiment) for experiment in experiments]
            values = partial(self._picked_values, winners(tallies, self.resampling))
            yield from self._rows("best", "best", experiments[0].design.protocol.name, tallies, values)
        for experiment in (*plan.candidates, plan.majority, *plan.by_image):
            names = (
                experiment.pipeline.method,
                experiment.pipeline.classifier.name,
                experiment.design.protocol.name,
            )
            yield from self._rows(*names, [tally_of(experiment)], self._own_values)

    def differences(self) -> Iterator[DifferenceRow]:
        """differences.csv: every pair of candidates, on the same folds and resamples."""
        values = {each: self.results.values(each, HEADLINE) for each in self.plan.candidates}
        for first, second in combinations(self.ranked(), 2):
            names = (first.pipeline.method, first.pipeline.classifier.name)
            others = (second.pipeline.method, second.pipeline.classifier.name)
            yield DifferenceRow(*names, *others, HEADLINE, *summarise(values[first] - values[second]))

    def ranked(self) -> list[Experiment]:
        return sorted(
            self.plan.candidates,
            key=lambda each: (each != self.winner, -self.results.values(each, HEADLINE)[0]),
        )

    def _picked_values(self, picked: Array, tallies: Sequence[Tally], metric: str) -> Array:
        return corrected(tallies, picked, metric, self.resampling)

    def _own_values(self, tallies: Sequence[Tally], metric: str) -> Array:
        return tallies[0].metric(metric, self.resampling)

    def _test_values(self, tallies: Sequence[Tally], metric: str) -> Array:
        return self.held_out_values(tallies[0], metric)

    def _rows(
        self,
        features: str,
        classifier: str,
        protocol: str,
        tallies: Sequence[Tally],
        values: Callable[[Sequence[Tally], str], Array],
    ) -> Iterator[ScoreRow]:
        tested = np.unique(tallies[0].predictions.row)
        units = {"": tallies}
        if len(np.unique(self._patients[tested])) < len(tested):
            units["patient_"] = [self._tally(each.predictions.per_patient(self._patients)) for each in tallies]
        for prefix, of_unit in units.items():
            for metric in METRICS:
                yield ScoreRow(
                    self.task.name,
                    features,
                    classifier,
                    protocol,
                    prefix + metric,
                    *summarise(values(of_unit, metric)),
                    n_images=len(tested),
                    n_patients=len(np.unique(self.cohort.groups[tested])),
                    majority=of_unit[0].majority_rate if metric == "accuracy" else np.nan,
                )

    def _tally(self, predictions: Predictions) -> Tally:
        return Tally(predictions, self.cohort.groups, self.task.positive_class)

    @cached_property
    def _patients(self) -> Array:
        return np.unique([sample.patient or sample.image for sample in self.cohort.samples], return_inverse=True)[1]
