"""A study's scores: each candidate's, the corrected one for the best of them, and the given test split's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from subband.arrays import Array
from subband.evaluation.experiment import Experiment
from subband.evaluation.extraction import Features
from subband.evaluation.metrics import METRICS, RECALL, Estimate, Resampling, Tally, summarise
from subband.evaluation.picking import HEADLINE, AgainstChance, against_chance, corrected, winners
from subband.evaluation.predictions import Predictions
from subband.evaluation.results import Results
from subband.studies.study import StudyPlan

HELD_OUT = "held_out"
TEST_FITS = 5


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
    n_patients: int | None  # unless some are unknown
    majority: float
    chance: float
    of_class: str  # that a sensitivity, specificity or recall is the recall of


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
    def __init__(self, plan: StudyPlan, results: Results, features: Features) -> None:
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
        return self._on_test(self.winner) if self.cohort.in_test.any() else None

    @cached_property
    def cross_validated(self) -> AgainstChance:
        tallies = [self.results.tally(each) for each in self.plan.candidates]
        return against_chance(self._picked_values(self.picked, tallies, HEADLINE), tallies[0])

    @cached_property
    def headline(self) -> AgainstChance:
        if self.held_out:
            return against_chance(self._test_values([self.held_out], HEADLINE), self.held_out)
        return self.cross_validated

    @cached_property
    def headline_auc(self) -> Array:
        tallies = self.headline_tallies(self.plan.candidates)
        return corrected(tallies, winners(tallies, self.headline_resampling), "auc", self.headline_resampling)

    @property
    def headline_resampling(self) -> Resampling:
        return self.results.resampling(self.task.cohort, True) if self.held_out else self.resampling

    def headline_tallies(self, experiments: Sequence[Experiment]) -> list[Tally]:
        """Where the headline is measured: of each in cross-validation, or of the best of them on the test split."""
        tallies = [self.results.tally(each) for each in experiments]
        if not self.held_out:
            return tallies
        best = experiments[winners(tallies, self.resampling)[0]]
        return [self.held_out if best == self.winner else self._on_test(best)]

    def _on_test(self, experiment: Experiment) -> Tally:
        """No test image is scored by a model that saw its look-alikes. Those stay out of one of a few fits each."""
        from subband.evaluation.training import class_scores, fit_experiment  # scikit-learn is slow to import

        cohort, rows = self.cohort, np.flatnonzero(self.cohort.in_test)
        tested = self.features.matrix(self.task.cohort, experiment.pipeline.features, rows)
        has_look_alikes = np.isin(cohort.groups[rows], cohort.groups[cohort.in_training])
        turns = np.where(has_look_alikes, np.unique(cohort.groups[rows], return_inverse=True)[1] % TEST_FITS, -1)
        scores, zeros = np.empty((len(rows), len(self.task.classes)), np.float32), np.zeros(len(rows), int)
        for now in (turns == turn for turn in np.unique(turns)):
            estimator = fit_experiment(experiment, self.features, self.plan.seed, without=cohort.groups[rows[now]])
            scores[now] = class_scores(estimator, tested[now], len(self.task.classes))
        return self._tally(Predictions(rows, zeros, zeros, self.task.classes_at(cohort, rows), scores, zeros))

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
        return tallies[0].metric(metric, self.headline_resampling)

    def _rows(
        self,
        features: str,
        classifier: str,
        protocol: str,
        tallies: Sequence[Tally],
        values: Callable[[Sequence[Tally], str], Array],
    ) -> Iterator[ScoreRow]:
        tested, people = np.unique(tallies[0].predictions.row), self.cohort.table["person"].to_numpy()
        units = {"": tallies}
        if (people >= 0).all() and len(np.unique(people[tested])) < len(tested):
            units["patient_"] = [self._tally(each.predictions.per_patient(people)) for each in tallies]
        recalls = [f"{RECALL}{number}" for number in np.flatnonzero(tallies[0].patients_per_class)]
        for prefix, of_unit in units.items():
            for metric in (*METRICS, *recalls * (features == "best")):
                estimate = summarise(values(of_unit, metric))
                yield self.row(features, classifier, protocol, metric, estimate, of_unit[0], prefix)

    def row(
        self,
        features: str,
        classifier: str,
        protocol: str,
        metric: str,
        estimate: Estimate,
        tally: Tally,
        unit: str = "",
    ) -> ScoreRow:
        names, positive, people = self.task.class_names, self.task.positive_class, self.cohort.table["person"]
        if metric.startswith(RECALL):
            metric, of_class = "recall", names[int(metric.removeprefix(RECALL))]
        else:
            of_two = {"sensitivity": names[positive], "specificity": names[1 - positive]} if len(names) == 2 else {}
            of_class = of_two.get(metric, "")
        tested = np.flatnonzero(self.cohort.in_test if protocol == HELD_OUT else self.cohort.in_training)
        return ScoreRow(
            self.task.name,
            features,
            classifier,
            protocol,
            unit + metric,
            *estimate,
            n_images=len(tested),
            n_patients=people[tested].nunique() if (people >= 0).all() else None,
            majority=tally.majority_rate if metric == "accuracy" else np.nan,
            chance={"auc": 0.5, "specificity": 1 - tally.chance}.get(metric, tally.chance),
            of_class=of_class,
        )

    def _tally(self, predictions: Predictions) -> Tally:
        return Tally(predictions, self.cohort.groups, self.task.positive_class)
