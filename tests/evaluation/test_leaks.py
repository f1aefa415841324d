"""Features that say nothing of the class must score chance leak-free, and far more where a protocol leaks."""

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cohorts import cohort_of, features_of, pipeline, run, score
from subband.errors import InputError
from subband.evaluation.experiment import Protocol, leak_free
from subband.evaluation.folds import make_folds
from subband.evaluation.predictions import Predictions, load_predictions, save_predictions
from subband.evaluation.splits import Holdout, KFold
from subband.evaluation.training import Rows, fit_whole, train_block
from subband.models.building import TRANSFORMERS
from subband.models.standardiser import Standardiser
from subband.step import step

RNG = np.random.default_rng(0)
LABELS = np.arange(120) // 60
NOISE = RNG.normal(size=(120, 20_000)).astype(np.float32)
SELECTING = pipeline("svm_linear", step("discriminant_power", count=100))


def test_selection_inside_the_fold_finds_nothing_in_noise():
    assert score(NOISE, cohort_of(LABELS), leak_free(5, 3), SELECTING) < 0.62


@pytest.mark.parametrize("shuffle", [False, True])
def test_selection_before_the_split_finds_a_signal_in_noise(shuffle):
    assert score(NOISE, cohort_of(LABELS), Protocol("p", Holdout(0.3), 10, 50, shuffle), SELECTING) > 0.85


def test_a_patients_signature_pays_only_when_patients_are_split():
    groups = np.arange(120) // 3
    features = RNG.normal(size=(40, 30))[groups] + 0.1 * RNG.normal(size=(120, 30))
    assert score(features, cohort_of(LABELS, groups), Protocol("p", KFold(5, False), 3), pipeline("svm")) > 0.9
    assert score(features, cohort_of(LABELS, groups), leak_free(5, 3), pipeline("svm")) < 0.68


@pytest.mark.parametrize("reduction", [None, step("pca", components=3), step("discriminant_power", count=5)])
def test_a_test_image_has_no_say_in_the_scores_of_the_others(reduction):
    features, cohort, chosen = NOISE[:, :20].copy(), cohort_of(LABELS), pipeline("logistic", reduction)
    results, experiment = run(features, cohort, leak_free(5, 1), chosen)
    before = results.predictions[experiment]
    changed, *others = np.flatnonzero(before.fold == 0)
    features[before.row[changed]] *= 1000
    after = run(features, cohort, leak_free(5, 1), chosen)[0].predictions[experiment]
    np.testing.assert_allclose(after.scores[others], before.scores[others], atol=1e-5)
    assert not np.allclose(after.scores[before.fold == 1], before.scores[before.fold == 1], atol=1e-3)


def test_the_loop_agrees_with_scikit_learns():
    features = NOISE[:, :200] + 0.4 * LABELS[:, None] * (np.arange(200) < 10)
    chosen = pipeline("logistic", step("discriminant_power", count=20), balanced=True)
    results, experiment = run(features, cohort_of(LABELS), leak_free(5, 1), chosen)
    folds, ours = make_folds(experiment.design, cohort_of(LABELS), 0), results.predictions[experiment]
    theirs = make_pipeline(SelectKBest(k=20), StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced"))
    splits = [
        (np.flatnonzero(train), np.flatnonzero(test)) for train, test in zip(folds.train, folds.test, strict=True)
    ]
    expected = cross_val_predict(theirs, features, LABELS, cv=splits, method="predict_proba")
    np.testing.assert_allclose(ours.scores, expected[ours.row], atol=2e-3)


@pytest.mark.parametrize("blocks", [2, 7, 40])
def test_the_number_of_blocks_changes_nothing(blocks, tmp_path):
    whole, experiment = run(NOISE[:, :500], cohort_of(LABELS), leak_free(5, 3), SELECTING)
    features, parts = features_of(NOISE[:, :500], cohort_of(LABELS)), []
    folds = {experiment.design: make_folds(experiment.design, cohort_of(LABELS), 0)}
    for block in range(blocks):
        tested = train_block(whole.plan, folds, features, block, blocks)
        save_predictions(tmp_path / "block.npz", {each.name: part for each, part in tested.items()})
        parts += load_predictions(tmp_path / "block.npz").values()
    for name in ("row", "repeat", "fold", "truth", "scores"):
        np.testing.assert_array_equal(
            *(getattr(each, name) for each in (whole.predictions[experiment], Predictions.joined(parts)))
        )


def test_the_final_fit_is_the_pipeline_that_cross_validation_tested():
    chosen = pipeline("svm", step("pca", components=4), balanced=True)
    results, experiment = run(NOISE[:, :30], cohort_of(LABELS), leak_free(5, 1), chosen)
    fold, tested = make_folds(experiment.design, cohort_of(LABELS), 0)[0], results.predictions[experiment]
    rows = Rows(NOISE[fold.train, :30], np.zeros(fold.train.sum()))
    fitted = fit_whole(chosen, rows, LABELS[fold.train], 0)
    np.testing.assert_allclose(fitted.predict_proba(NOISE[fold.test, :30]), tested.scores[tested.fold == 0], atol=1e-5)


def test_a_step_may_see_the_patients_of_its_training_rows(monkeypatch):
    seen = []

    class Watching(Standardiser):
        def fit(self, X, y, groups):
            seen.append((X[:, 0].tolist(), groups.tolist()))
            return super().fit(X)

    monkeypatch.setitem(TRANSFORMERS, "standardise", lambda problem: Watching())
    groups = np.arange(120) // 3
    run(groups[:, None], cohort_of(LABELS, groups), leak_free(5, 1), pipeline())
    assert len(seen) == 5
    for features, patients in seen:
        assert (len(features), patients) == (96, features)


def test_scores_that_are_no_numbers_stop_the_run():
    with pytest.raises(InputError, match="no numbers"), np.errstate(over="ignore"):
        run(NOISE[:, :3] * 1e30, cohort_of(LABELS), leak_free(5, 1), pipeline("naive_bayes", scaled=False))


def test_naive_bayes_on_constant_features_guesses_the_commoner_class():
    results, experiment = run(
        np.ones((30, 2)), cohort_of([0] * 10 + [1] * 20), leak_free(5, 1), pipeline("naive_bayes")
    )
    assert set(results.predictions[experiment].predicted) == {1}


def test_a_class_with_one_patient_has_no_leak_free_number():
    assert np.isnan(
        score(NOISE[:12, :3], cohort_of([0] * 9 + [1] * 3, [*range(9), 9, 9, 9]), leak_free(5, 1), pipeline())
    )
