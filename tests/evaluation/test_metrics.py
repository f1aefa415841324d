from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from cohorts import SETTINGS, cohort_of, pipeline, run
from subband.evaluation.experiment import leak_free
from subband.evaluation.metrics import Tally, resample_patients, roc_curve, summarise
from subband.evaluation.picking import HEADLINE, against_chance, corrected, winners
from subband.evaluation.predictions import Predictions
from subband.evaluation.within import WithinTally
from subband.validation.cases import Case, with_pooled
from subband.validation.simulation import simulate


def predictions_of(truth, scores):
    zeros = np.zeros(len(truth), int)
    return Predictions(
        np.arange(len(truth)), zeros, zeros, np.array(truth), np.array(scores, float), zeros, np.empty((len(truth), 0))
    )


def values_of(truth, scores, metric, groups=None, positive=1):
    groups = np.arange(len(truth)) if groups is None else groups
    resampling = resample_patients(groups, np.array(truth), 0)
    return Tally(predictions_of(truth, scores), groups, positive).metric(metric, resampling)


def noisy(classes, rows=200, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.choice(classes, rows, p=np.arange(1, classes + 1) / sum(range(classes + 1)))
    scores = rng.integers(1, 6, (rows, classes)) + 2.0 * np.eye(classes)[truth]  # with ties
    return truth, scores / scores.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("classes", [2, 4])
def test_metrics_agree_with_scikit_learn(classes):
    truth, scores = noisy(classes)
    called = scores.argmax(axis=1)
    matrices = metrics.multilabel_confusion_matrix(truth, called)[-1 if classes == 2 else 0 :]
    expected = {
        "accuracy": metrics.accuracy_score(truth, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, called),
        "sensitivity": np.mean(matrices[:, 1, 1] / matrices[:, 1].sum(axis=1)),
        "specificity": np.mean(matrices[:, 0, 0] / matrices[:, 0].sum(axis=1)),
        "auc": metrics.roc_auc_score(truth, scores[:, 1] if classes == 2 else scores, multi_class="ovr"),
    }
    assert {name: values_of(truth, scores, name)[0] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert (predictions_of(truth, scores).confusion() == metrics.confusion_matrix(truth, called)).all()


def test_the_positive_class_swaps_sensitivity_and_specificity():
    truth, scores = noisy(2)
    assert values_of(truth, scores, "sensitivity", positive=0)[0] == values_of(truth, scores, "specificity")[0]


def test_the_roc_curve_has_the_auc_beneath_it():
    truth, scores = noisy(2)
    false, true = roc_curve(predictions_of(truth, scores), 1)
    assert np.trapezoid(true, false) == pytest.approx(metrics.roc_auc_score(truth, scores[:, 1]))


def test_the_auc_interval_is_that_of_a_full_bootstrap():
    truth, scores = noisy(2)
    resamples = np.random.default_rng(1).integers(200, size=(400, 200))
    full = [metrics.roc_auc_score(truth[rows], scores[rows, 1]) for rows in resamples]
    assert summarise(values_of(truth, scores, "auc"))[1:] == pytest.approx(np.quantile(full, [0.025, 0.975]), abs=0.025)


def test_more_images_of_the_same_patients_do_not_narrow_the_interval():
    truth, scores = noisy(2, 60)
    once = summarise(values_of(truth, scores, "accuracy"))
    repeated = summarise(values_of(truth.repeat(10), scores.repeat(10, axis=0), "accuracy", np.arange(600) // 10))
    assert repeated == pytest.approx(once)


@pytest.mark.parametrize(("per_class", "wins"), [(2, False), (4, False), (8, True)])
def test_a_perfect_score_beats_chance_only_with_enough_patients(per_class, wins):
    truth = np.arange(2 * per_class) % 2
    tally = Tally(predictions_of(truth, np.eye(2)[truth]), np.arange(len(truth)))
    judged = against_chance(values_of(truth, np.eye(2)[truth], HEADLINE), tally)
    assert judged.beats_chance == wins
    assert judged.score.low < 0.9 < judged.score.value


def test_the_interval_of_a_high_score_on_small_classes_reaches_above_it():
    truth = np.arange(60) % 6
    estimate = summarise(values_of(truth, np.eye(6)[np.where(np.arange(60) < 6, truth[::-1], truth)], HEADLINE))
    assert estimate.low < 0.8 < estimate.value < 0.95 <= estimate.high + 1e-6


def test_each_repeat_can_be_scored_alone():
    labels = np.arange(40) % 2
    results, experiment = run(
        np.random.default_rng(0).normal(size=(40, 3)), cohort_of(labels), leak_free(5, 4), pipeline()
    )
    each = results.predictions[experiment]
    expected = [np.mean((each.predicted == each.truth)[each.repeat == repeat]) for repeat in range(4)]
    assert results.per_repeat(experiment, "accuracy") == pytest.approx(expected)


def test_picking_the_best_of_fifty_guessers_is_corrected_to_chance():
    rng, truth, groups = np.random.default_rng(0), np.arange(60) % 2, np.arange(60)
    resampling = resample_patients(groups, truth, 0)
    tops, headlines = [], []
    for _ in range(12):
        guessers = [Tally(predictions_of(truth, rng.random((60, 2))), groups) for _ in range(50)]
        picked = winners(guessers, resampling)
        tops.append(guessers[picked[0]].metric(HEADLINE, resampling)[0])
        headlines.append(corrected(guessers, picked, HEADLINE, resampling)[0])
    assert np.mean(tops) > 0.62
    assert np.mean(headlines) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("classes", "per_class"), [(20, 10), (10, 2), (30, 3)])
def test_with_many_small_classes_guessing_loses_and_knowing_wins(classes, per_class):
    truth = np.arange(classes * per_class) % classes
    rng, groups = np.random.default_rng(0), np.arange(len(truth))
    resampling = resample_patients(groups, truth, 0)

    def wins(scores):
        tally = Tally(predictions_of(truth, scores), groups)
        values = corrected([tally], winners([tally], resampling), HEADLINE, resampling)
        return against_chance(values, tally).beats_chance

    assert sum(wins(rng.random((len(truth), classes))) for _ in range(60)) <= 3
    assert wins(np.eye(classes)[truth])


def test_a_class_that_the_test_split_lacks_is_left_out_of_the_mean():
    labels = np.array([0, 1, 2] * 4 + [0, 2] * 6)
    groups, tested = np.arange(24), np.arange(24) >= 12
    predictions = replace(predictions_of(labels[tested], np.eye(3)[[0, 2] * 5 + [1, 1]]), row=groups[tested])
    tally = Tally(predictions, groups)
    judged = against_chance(tally.metric(HEADLINE, resample_patients(groups, labels, 0, tested)), tally)
    assert (judged.score.value, judged.chance) == pytest.approx((5 / 6, 0.5))


def test_the_whole_procedure_on_a_few_simulated_cohorts():
    null = [simulate(Case(signal, ratio, 30, 5), SETTINGS) for signal in ("none", "patient") for ratio in (1, 4)]
    pooled = with_pooled(pd.DataFrame(null)).iloc[-1]
    assert pooled["cohorts"] == 20
    assert pooled["beats_chance"] <= 0.1
    assert pooled["coverage"] >= 0.9
    assert np.mean([row["headline"] for row in null]) == pytest.approx(0.5, abs=0.06)
    signal = simulate(Case("class", 1, 200, 3), SETTINGS)
    assert signal["beats_chance"] == 1
    assert signal["headline"] == pytest.approx(signal["truth"], abs=0.05)


def test_a_patients_score_is_not_pooled_by_the_true_label():
    predictions = predictions_of([0, 1, 1], [[1, 0], [0, 1], [0, 1]]).per_patient(np.array([0, 0, 0]))
    assert predictions.truth.tolist() == [0, 1]
    assert predictions.scores == pytest.approx(np.array([[1 / 3, 2 / 3]] * 2))


def test_within_strata_scores_that_follow_the_stratum_are_worth_nothing():
    rng, strata = np.random.default_rng(0), np.arange(400) % 2
    truth, groups = np.where(rng.random(400) < 0.85, strata, 1 - strata), np.arange(400)
    resampling = resample_patients(groups, truth, 0)

    def area(scores):
        return WithinTally(predictions_of(truth, np.c_[-scores, scores]), groups, 1, strata).metric("auc", resampling)[
            0
        ]

    assert area(1.0 * strata) == pytest.approx(0.5)
    scores = 5 * strata + truth + rng.normal(size=400)
    each = [(truth[strata == n], scores[strata == n]) for n in range(2)]
    weights = [labels.sum() * (1 - labels.mean()) for labels, _ in each]
    assert area(scores) == pytest.approx(
        np.average([metrics.roc_auc_score(*pair) for pair in each], weights=weights), abs=1e-4
    )
