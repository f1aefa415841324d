"""From the names of a pipeline's steps to an unfitted scikit-learn pipeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

from subband.models.classifiers import ClassCore, EqualPriors, KernelSVM
from subband.models.discriminant_power import DiscriminantPower
from subband.models.intensity_bins import IntensityBins
from subband.models.ridge import JoinedRidge
from subband.models.standardiser import MeanImputer, Standardiser
from subband.step import Step


@dataclass(frozen=True)
class Problem:
    """What an estimator's settings may depend on: the shape of its training matrix, never the values."""

    rows: int
    columns: int
    seed: int
    level_starts: tuple[int, ...] = ()
    blocks: tuple[int, ...] = ()


def _neighbours(problem: Problem, k: int = 5, metric: str = "euclidean") -> Any:
    return KNeighborsClassifier(min(k, problem.rows), metric=metric, algorithm="brute")


def _forest(problem: Problem) -> Any:
    from sklearn.ensemble import RandomForestClassifier  # slow to import, and no default uses it

    return RandomForestClassifier(200, min_samples_leaf=2, random_state=problem.seed)


TRANSFORMERS: dict[str, Callable[..., Any]] = {
    "impute": lambda problem: MeanImputer(),
    "standardise": lambda problem: Standardiser(),
    "discriminant_power": lambda problem, count: DiscriminantPower(count),
    "pca": lambda problem, components: PCA(
        min(components, problem.rows, problem.columns), svd_solver="randomized", random_state=problem.seed
    ),
    "intensity_bins": lambda problem: IntensityBins(),
}

CLASSIFIERS: dict[str, Callable[..., Any]] = {
    "ridge": lambda problem: JoinedRidge(problem.blocks),
    "logistic": lambda problem: LogisticRegression(C=0.01, max_iter=300),
    "svm": lambda problem: KernelSVM("rbf"),
    "svm_linear": lambda problem: KernelSVM("linear"),
    "svm_poly": lambda problem: KernelSVM("poly"),
    "naive_bayes": lambda problem: GaussianNB(),
    "knn": _neighbours,
    # Between histograms that sum to 1, the intersection is 1 minus half the city-block distance.
    "knn_intersection": partial(_neighbours, k=1, metric="cityblock"),
    "ann": lambda problem: MLPClassifier((10,), "tanh", solver="lbfgs", max_iter=100, random_state=problem.seed),
    "forest": _forest,
    "class_core": lambda problem, **settings: ClassCore(starts=problem.level_starts, **settings),
    "tree": lambda problem: DecisionTreeClassifier(max_depth=3, min_samples_leaf=2, random_state=problem.seed),
    "majority": lambda problem: DummyClassifier(strategy="most_frequent"),
}


def build_pipeline(steps: Sequence[Step], problem: Problem) -> Pipeline:
    return Pipeline([(each.name, _estimator(each.name, problem, **each.parameters)) for each in steps])


def _estimator(name: str, problem: Problem, balanced: bool = False, **parameters: Any) -> Any:
    """A `balanced` classifier weighs every class alike, however few its images."""
    estimator = (TRANSFORMERS.get(name) or CLASSIFIERS[name])(problem, **parameters)
    if not balanced or isinstance(estimator, ClassCore | JoinedRidge):
        return estimator
    if hasattr(estimator, "class_weight"):
        estimator.class_weight = "balanced"
        return estimator
    return EqualPriors(estimator)
