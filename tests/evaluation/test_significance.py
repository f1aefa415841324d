"""The test against chance, on simulated cohorts."""

import numpy as np
import pytest

from subband.evaluation import shuffles
from subband.evaluation.shuffles import Shuffles
from subband.evaluation.significance import p_of_features, p_of_scores
from subband.validation.cases import MIXED, SITES, UNEQUAL, Case
from subband.validation.cohorts import draw

COHORTS = 100


def p_values(case, within_sites=True):
    for number in range(COHORTS):
        drawn = draw(case, case.patients, np.random.default_rng([1, number]))
        shuffled = Shuffles(drawn.labels, drawn.groups, drawn.sites * within_sites, number)
        yield p_of_features([drawn.features["texture"], drawn.features["dwt_gabor"]], shuffled)


@pytest.fixture(autouse=True)
def few_shuffles(monkeypatch):
    monkeypatch.setattr(shuffles, "SHUFFLES", 99)


@pytest.mark.parametrize("twist", ["", UNEQUAL, MIXED, SITES])
def test_without_a_class_signal_p_is_uniform(twist):
    found = np.array(list(p_values(Case("patient", 2, 30, twist=twist))))
    assert np.mean(found <= 0.05) <= 0.11
    assert 0.4 < found.mean() < 0.6


def test_a_site_passes_for_a_signal_unless_the_shuffles_stay_within_it():
    assert np.mean(np.array(list(p_values(Case("patient", 1, 60, twist=SITES), within_sites=False))) <= 0.05) > 0.5


def test_a_moderate_signal_in_30_patients_is_mostly_found():
    assert np.mean(np.array(list(p_values(Case("class", 1, 30)))) <= 0.05) > 0.6


def test_a_difference_within_patients_is_found_under_large_signatures():
    rng, groups, labels = np.random.default_rng(0), np.arange(24) // 2, np.arange(24) % 2
    features = 3 * rng.normal(size=(12, 10))[groups] + 0.3 * rng.normal(size=(24, 10)) + labels[:, None]
    assert p_of_features([features.astype("f4")], Shuffles(labels, groups, 0 * groups, 0)) <= 0.02


def test_the_products_are_those_of_all_pairs_of_patients():
    rng, labels = np.random.default_rng(0), np.arange(20) % 2
    features = rng.normal(size=(20, 3)).astype("f4")
    terms = (labels - 0.5)[:, None] * (features - features.mean(axis=0))
    own = np.square(terms).sum(axis=0) * 20 / 18
    found = Shuffles(labels, np.arange(20), 0 * labels, 0).products(features)[0]
    np.testing.assert_allclose(found, (np.square(terms.sum(axis=0)) - own) / own.mean(), rtol=1e-4)


def test_constant_features_and_sites_of_one_class_show_nothing():
    labels, rows = np.arange(20) % 2, np.arange(20)
    assert p_of_features([np.ones((20, 4), "f4")], Shuffles(labels, rows, 0 * rows, 0)) == 1
    assert p_of_features([np.eye(2, dtype="f4")[labels]], Shuffles(labels, rows, labels, 0)) == 1


def test_fixed_scores_count_only_if_they_point_the_right_way():
    labels, rows = np.arange(20) % 2, np.arange(20)
    shuffled = Shuffles(labels, rows, 0 * rows, 0)
    assert (p_of_scores(np.eye(2)[labels], shuffled), p_of_scores(np.eye(2)[1 - labels], shuffled)) == (0.01, 1)
