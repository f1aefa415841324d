"""The default classifier, and its probabilities."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, precision_score
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel

from cohorts import cohort_of, pipeline, run
from subband.evaluation.experiment import leak_free
from subband.evaluation.reliability import THRESHOLDS, Reliability
from subband.evaluation.splits import inner_folds
from subband.models import ridge
from subband.models.kernels import RobustScale
from subband.models.ridge import JoinedRidge
from subband.step import step
from subband.studies.study import calibrated

RIDGE = calibrated(pipeline("ridge"))


def drawn(count, shift=1.0, share=0.5, width=12, seed=0):
    rng = np.random.default_rng(seed)
    labels = (rng.random(count) < share).astype(int)
    return (rng.normal(size=(count, width)) + shift * labels[:, None] * (np.arange(width) < 3)).astype("f4"), labels


def fitted(features, labels, blocks=()):
    groups = np.arange(len(labels))
    return JoinedRidge(blocks).fit(features, labels, groups, inner_folds(labels, groups, 5))


def test_without_inner_folds_it_is_scikit_learns_kernel_ridge():
    features, labels = drawn(90, share=0.3)
    model = JoinedRidge().fit(features[:60], labels[:60], np.arange(60), [])
    rows = model.scale_.transform(features) * model.column_weights_
    kernel = linear_kernel(rows, rows[:60]) + rbf_kernel(rows, rows[:60], gamma=0.5) + ridge.INTERCEPT
    plain = KernelRidge(alpha=ridge.PENALTIES[ridge.USUAL_PENALTY], kernel="precomputed")
    plain.fit(kernel[:60], labels[:60] - 0.5, sample_weight=30 / np.bincount(labels[:60])[labels[:60]])
    np.testing.assert_allclose(model.decision_function(features[60:])[:, 1], plain.predict(kernel[60:]), atol=1e-3)


def test_landmarks_give_nearly_the_exact_scores(monkeypatch):
    features, labels = drawn(700)
    exact = fitted(features[:500], labels[:500]).decision_function(features[500:])[:, 1]
    monkeypatch.setattr(ridge, "MOST_LANDMARKS", 150)
    model = fitted(features[:500], labels[:500])
    assert len(model.landmarks_) == 150
    np.testing.assert_allclose(model.decision_function(features[500:])[:, 1], exact, atol=0.1 * exact.std())


def test_a_block_of_noise_gets_little_weight():
    features, labels = drawn(200, width=60)
    assert fitted(features, labels, (0,) * 10 + (1,) * 50).block_weights_[0] > 0.85


def test_the_scale_copes_with_gaps_outliers_and_constants():
    features = drawn(50)[0]
    features[::3, 0], features[0, 1], features[:, 2], features[:, 3] = np.nan, 1e29, 7, np.nan
    standard = RobustScale().fit(features).transform(features)
    assert np.abs(standard).max() <= 4
    assert not standard[:, 2:4].any()
    assert not standard[::3, 0].any()
    assert np.corrcoef(standard[1:, 1], features[1:, 1])[0, 1] > 0.95


def test_inner_folds_keep_patients_whole_and_an_only_patient_in_training():
    groups = np.arange(42) // 2
    labels = np.where(groups == 20, 2, groups % 2)
    folds = inner_folds(labels, groups, 5)
    assert np.sum([test for _, test in folds], axis=0).tolist() == [1] * 40 + [0] * 2
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)


@pytest.mark.parametrize("chosen", [RIDGE, calibrated(pipeline("svm", step("discriminant_power", count=4)), 0.9)])
def test_a_test_image_has_no_say_in_tuning_calibration_or_threshold(chosen):
    features, labels = drawn(80)
    results, experiment = run(features, cohort_of(labels), leak_free(5, 1), chosen)
    before = results.predictions[experiment]
    changed, *others = np.flatnonzero(before.fold == 0)
    features[before.row[changed]] = 3 - 6 * labels[before.row[changed]]
    after = run(features, cohort_of(labels), leak_free(5, 1), chosen)[0].predictions[experiment]
    np.testing.assert_allclose(after.scores[others], before.scores[others], atol=1e-5)
    assert not np.allclose(after.scores[before.fold == 1], before.scores[before.fold == 1], atol=1e-3)


@pytest.mark.parametrize("classifier", ["ridge", "naive_bayes", "logistic"])
def test_probabilities_are_calibrated_and_their_measures_are_the_usual_ones(classifier):
    features, labels = drawn(600, share=0.25)
    features = np.tile(features, 3)  # which makes naive Bayes too bold
    results, experiment = run(features, cohort_of(labels), leak_free(5, 1), calibrated(pipeline(classifier)))
    tested = results.predictions[experiment]
    fit, risks = Reliability.of(tested, np.arange(600), 1, results.resampling("cohort")), tested.probabilities[:, 1]
    plain = LogisticRegression(C=1e9, tol=1e-8).fit(np.log(risks / (1 - risks))[:, None], tested.truth)
    assert fit.slope.value == pytest.approx(plain.coef_[0, 0], abs=1e-3)
    assert 0.8 < fit.slope.value < 1.25
    assert 0.2 < fit.slope.high - fit.slope.low < 0.5
    assert abs(fit.intercept.value) < 0.15
    assert fit.thresholds == pytest.approx([labels.mean()] * 2, abs=0.01)
    assert results.values(experiment, "brier")[0] == pytest.approx(brier_score_loss(tested.truth, risks), abs=1e-5)
    assert results.values(experiment, "npv")[0] == pytest.approx(
        precision_score(1 - tested.truth, 1 - tested.predicted)
    )
    acted = tested.truth[risks >= 0.2]
    assert fit.net_benefit[THRESHOLDS.tolist().index(0.2)] == pytest.approx((acted.sum() - (1 - acted).sum() / 4) / 600)


def test_a_wanted_sensitivity_is_met_on_new_patients():
    features, labels = drawn(600, shift=0.7)
    results, experiment = run(features, cohort_of(labels), leak_free(5, 1), calibrated(pipeline("ridge"), 0.95))
    assert results.values(experiment, "sensitivity")[0] == pytest.approx(0.95, abs=0.03)


def test_two_patients_a_class_are_enough_to_fit():
    features = drawn(8)[0]
    results, experiment = run(features, cohort_of([0] * 4 + [1] * 4, np.arange(8) // 2), leak_free(5, 1), RIDGE)
    assert np.isfinite(results.predictions[experiment].probabilities).all()
