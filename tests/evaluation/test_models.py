import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from subband import DiscriminantPower
from subband.models.building import CLASSIFIERS, Problem, build_pipeline
from subband.models.classifiers import ClassCore, KernelSVM
from subband.models.discriminant_power import discriminant_power
from subband.models.standardiser import Standardiser
from subband.step import step

RNG = np.random.default_rng(0)
LABELS = np.arange(90) % 3
FEATURES = (RNG.normal(size=(90, 12)) + LABELS[:, None] * (np.arange(12) < 4)).astype(np.float32)


def test_discriminant_power_is_anovas_f_on_each_labellings_own_rows():
    features = (RNG.normal(size=(90, 3000)) + 50).astype(np.float32)
    labellings = np.array([np.where(RNG.random(90) < 0.7, RNG.permutation(LABELS), -1) for _ in range(5)])
    for labels, power in zip(labellings, discriminant_power(features, labellings), strict=True):
        seen = labels >= 0
        expected = f_classif(features[seen].astype(float), labels[seen])[0]
        np.testing.assert_allclose(power * (seen.sum() - 3) / 2, expected, rtol=1e-3, atol=1e-4)


def test_discriminant_power_keeps_a_perfect_feature_and_drops_a_constant_one():
    features = np.column_stack([np.full(90, 0.1), FEATURES[:, 11], LABELS])
    names = np.array(["benign", "malignant", "normal"])[LABELS]
    assert DiscriminantPower(1).fit(features, names).get_support().tolist() == [False, False, True]
    assert DiscriminantPower(2).fit(features, names).get_feature_names_out(["a", "b", "c"]).tolist() == ["b", "c"]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "settings", [{"kernel": "linear"}, {"kernel": "rbf"}, {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}]
)
def test_the_svm_is_libsvms(settings, classes):
    labels = LABELS % classes
    expected = SVC(break_ties=True, **settings).fit(FEATURES[:60], labels[:60]).predict(FEATURES[60:])
    assert (KernelSVM(settings["kernel"]).fit(FEATURES[:60], labels[:60]).predict(FEATURES[60:]) == expected).all()


@pytest.mark.parametrize("distance", ["euclidean", "braycurtis"])
def test_class_cores_average_scipys_distance_over_levels(distance):
    cores = np.array([FEATURES[label == LABELS].mean(axis=0) for label in range(3)])
    summed = cdist(FEATURES[:, :5], cores[:, :5], distance) + cdist(FEATURES[:, 5:], cores[:, 5:], distance)
    assert (ClassCore(distance, (5,)).fit(FEATURES, LABELS).predict(FEATURES) == summed.argmin(axis=1)).all()


def test_the_intersection_neighbour_has_the_largest_overlap():
    histograms = RNG.dirichlet(np.ones(20), 90)
    nearest = np.minimum(histograms[60:, None], histograms[:60]).sum(axis=2).argmax(axis=1)
    classifier = build_pipeline([step("knn_intersection")], Problem(60, 20, 0))
    assert (classifier.fit(histograms[:60], LABELS[:60]).predict(histograms[60:]) == LABELS[nearest]).all()


def test_the_standardiser_is_scikit_learns_even_on_tiny_values():
    features = np.column_stack([FEATURES, FEATURES[:, 0] * 1e-24, np.full(90, 0.1)]).astype(np.float32)
    expected = StandardScaler().fit_transform(features.astype(float))
    np.testing.assert_allclose(Standardiser().fit_transform(features), expected, atol=1e-5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", sorted(set(CLASSIFIERS) - {"majority"}))
def test_every_classifier_finds_a_rare_class(name):
    labels = (np.arange(400) % 20 == 0).astype(int)
    features = np.random.default_rng(1).normal(size=(400, 2)) + 4 * labels[:, None]
    scores = (
        build_pipeline([step(name, balanced=True)], Problem(200, 2, 0))
        .fit(features[:200], labels[:200])
        .predict_proba(features[200:])
    )
    assert scores.sum(axis=1) == pytest.approx(1)
    assert scores[labels[200:] == 1].argmax(axis=1).mean() >= 0.7
    assert scores[labels[200:] == 0].argmax(axis=1).mean() <= 0.15
