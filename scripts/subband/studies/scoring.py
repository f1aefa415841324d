"""A study's scores: each candidate's, the corrected one for the best of them, and the given test split's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import combinations

import numpy as np

from subband.arrays import Array
from subband.evaluation.experiment import Experiment
from subband.evaluation.extraction import Features
from subband.evaluation.metrics import BRIER, METRICS, PREDICTIVE_VALUES, RECALL, Estimate, Resampling, Tally, summarise
from subband.evaluation.picking import HEADLINE, AgainstChance, against_chance, corrected, for_few_patients, winners
from subband.evaluation.predictions import Predictions
from subband.evaluation.results import Results
from subband.studies.chance import tested
from subband.studies.study import HELD_OUT, StudyPlan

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
    of_class: str  # that a sensitivity, specificity, recall or predictive value is about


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
        self._winners = cache(partial(winners, resampling=self.resampling))
        self.winner = self.winner_of(plan.candidates)
        self._on_test = cache(self._on_test_split)

    def best(self, tallies: Sequence[Tally], metric: str) -> Array:
        """In cross-validation, the resampled score of picking the best of these. A saved model was not picked."""
        if self.plan.is_external:
            return self._own_values(tallies, metric)
        picked = self._winners(tuple(tallies))
        return for_few_patients(corrected(tallies, picked, metric, self.resampling), tallies[0])

    def tallies(self, experiments: Sequence[Experiment]) -> list[Tally]:
        return list(map(self.results.tally, experiments))

    def winner_of(self, experiments: Sequence[Experiment]) -> Experiment:
        return experiments[self._winners(tuple(self.tallies(experiments)))[0]]

    @cached_property
    def held_out(self) -> Tally | None:
        """The winner alone, refitted on all training images, on the given test split."""
        return self._on_test(self.winner) if self.cohort.in_test.any() else None

    @cached_property
    def cross_validated(self) -> AgainstChance:
        """Or, of a saved model, on all the rows."""
        tallies = self.tallies(self.plan.candidates)
        judged = against_chance(self.best(tallies, HEADLINE), tallies[0])
        if self.plan.is_external:
            return tested(judged, self.plan, self.features, tallies[0].predictions)
        # The final model learns from more patients than a fold's does, so the interval reaches further up.
        (value, low, high), folds = judged.score, int(tallies[0].predictions.fold.max()) + 1
        score = Estimate(value, low, min(1, value + (high - value) * folds / (folds - 1)))
        return tested(replace(judged, score=score), self.plan, self.features, None)

    @cached_property
    def headline(self) -> AgainstChance:
        if self.held_out:
            judged = against_chance(self._test_values([self.held_out], HEADLINE), self.held_out)
            return tested(judged, self.plan, self.features, self.held_out.predictions)
        return self.cross_validated

    @property
    def shown(self) -> Tally:
        """The winner's predictions where the headline is measured."""
        return self.held_out or self.results.tally(self.winner)

    @property
    def protocol(self) -> str:
        return HELD_OUT if self.held_out else self.winner.design.protocol.name

    def headline_values(self, tallies: Sequence[Tally], metric: str) -> Array:
        """Of the best of some `headline_tallies`."""
        return (self._test_values if self.held_out else self.best)(tallies, metric)

    @property
    def headline_resampling(self) -> Resampling:
        return self.results.resampling(self.task.cohort, True) if self.held_out else self.resampling

    def headline_tallies(self, experiments: Sequence[Experiment]) -> list[Tally]:
        """Where the headline is measured: of each in cross-validation, or of the best of them on the test split."""
        return [self._on_test(self.winner_of(experiments))] if self.held_out else self.tallies(experiments)

    def _on_test_split(self, experiment: Experiment) -> Tally:
        """No test image is scored by a model that saw its look-alikes. Those stay out of one of a few fits each."""
        from subband.evaluation.training import class_scores, cutoffs_of, fit_experiment  # slow to import

        cohort, rows = self.cohort, np.flatnonzero(self.cohort.in_test)
        features = self.features.matrix(self.task.cohort, experiment.pipeline.features, rows)
        has_look_alikes = np.isin(cohort.groups[rows], cohort.groups[cohort.in_training])
        turns = np.where(has_look_alikes, np.unique(cohort.groups[rows], return_inverse=True)[1] % TEST_FITS, -1)
        classes, zeros = len(self.task.classes), np.zeros(len(rows), int)
        scores = np.empty((len(rows), classes), np.float32)
        cutoffs = np.empty((len(rows), classes * bool(experiment.pipeline.calibration)), np.float32)
        for now in (turns == turn for turn in np.unique(turns)):
            estimator = fit_experiment(experiment, self.features, self.plan.seed, without=cohort.groups[rows[now]])
            scores[now], cutoffs[now] = class_scores(estimator, features[now], classes), cutoffs_of(estimator, classes)
        return self._tally(Predictions(rows, zeros, zeros, self.task.classes_at(cohort, rows), scores, zeros, cutoffs))

    def rows(self) -> Iterator[ScoreRow]:
        """scores.csv: the best first, then each method."""
        plan = self.plan
        if self.held_out:
            yield from self._rows("best", "best", HELD_OUT, [self.held_out], self._test_values)
        for experiments in filter(None, (plan.candidates, plan.by_image)):
            protocol = experiments[0].design.protocol.name
            yield from self._rows("best", "best", protocol, self.tallies(experiments), self.best)
        for experiment in (*plan.candidates, *plan.parts, plan.majority, *plan.by_image):
            names = (
                experiment.pipeline.method,
                experiment.pipeline.classifier.name,
                experiment.design.protocol.name,
            )
            yield from self._rows(*names, self.tallies([experiment]), self._own_values)

    def differences(self) -> Iterator[DifferenceRow]:
        """differences.csv: every pair of pipelines, on the same folds and resamples."""
        values = {each: self.results.values(each, HEADLINE) for each in self.ranked()}
        for first, second in combinations(self.ranked(), 2):
            names = (first.pipeline.method, first.pipeline.classifier.name)
            others = (second.pipeline.method, second.pipeline.classifier.name)
            yield DifferenceRow(*names, *others, HEADLINE, *summarise(values[first] - values[second]))

    def ranked(self) -> list[Experiment]:
        return sorted(
            [*self.plan.candidates, *self.plan.parts],
            key=lambda each: (each != self.winner, -self.results.values(each, HEADLINE)[0]),
        )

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
        rows, people = np.unique(tallies[0].predictions.row), self.cohort.table["person"].to_numpy()
        units = {"": tallies}
        if (people >= 0).all() and len(np.unique(people[rows])) < len(rows):
            units["patient_"] = [self._tally(each.predictions.per_patient(people)) for each in tallies]
        recalls = [f"{RECALL}{number}" for number in np.flatnonzero(tallies[0].patients_per_class)]
        others = [*PREDICTIVE_VALUES * (len(self.task.classes) == 2), *[BRIER] * tallies[0].predictions.are_calibrated]
        for prefix, of_unit in units.items():
            for metric in (*METRICS, *[*others, *recalls] * (features == "best")):
                is_headline = (features, protocol, prefix + metric) == ("best", self.protocol, HEADLINE)
                estimate = self.headline.score if is_headline else summarise(values(of_unit, metric))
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
            of_two = {"sensitivity": positive, "ppv": positive, "specificity": 1 - positive, "npv": 1 - positive}
            of_class = names[of_two[metric]] if len(names) == 2 and metric in of_two else ""
        rows = np.unique(tally.predictions.row)
        return ScoreRow(
            self.task.name,
            features,
            classifier,
            protocol,
            unit + metric,
            *estimate,
            n_images=len(rows),
            n_patients=people[rows].nunique() if (people >= 0).all() else None,
            majority=tally.majority_rate if metric == "accuracy" else np.nan,
            chance=tally.by_chance(metric),
            of_class=of_class,
        )

    def _tally(self, predictions: Predictions) -> Tally:
        return Tally(predictions, self.cohort.groups, self.task.positive_class)
