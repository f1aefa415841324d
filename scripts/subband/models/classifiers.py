"""The classifiers that scikit-learn lacks, or has only in a slower form.

Their `predict_proba` rows sum to 1 and rank the classes; they are not calibrated probabilities.
"""

from typing import Any, Self

import cv2
import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.svm import SVC

from subband.arrays import Array


class _Scoring(ClassifierMixin, BaseEstimator):
    classes_: Array

    def predict(self, X: Array) -> Array:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class KernelSVM(_Scoring):
    """An SVM with C = 1, whose kernel is one matrix product. `poly` is (x.y + 1)^2; `rbf` has gamma "scale"."""

    def __init__(self, kernel: str = "rbf", class_weight: str | None = None) -> None:
        self.kernel = kernel
        self.class_weight = class_weight

    def fit(self, X: Array, y: Array) -> Self:
        self.rows_ = np.asarray(X)
        self.gamma_ = 1 / float(self.rows_.shape[1] * self.rows_.var() or 1)
        self.machine_ = SVC(kernel="precomputed", class_weight=self.class_weight).fit(self._gram(X), y)
        self.classes_ = self.machine_.classes_
        return self

    def predict_proba(self, X: Array) -> Array:
        machine, gram = self.machine_, self._gram(X)
        if len(self.classes_) > 2:
            return softmax(machine.decision_function(gram), axis=1)
        # That function's checks take twenty times as long as this product, in each of 30,000 folds of the papers.
        margins = gram[:, machine.support_] @ machine.dual_coef_.T + machine.intercept_
        return softmax(margins * (-1, 1), axis=1)

    def _gram(self, X: Array) -> Array:
        X = np.asarray(X)
        products = (X @ self.rows_.T).astype(np.float64)
        if self.kernel == "linear":
            return products
        if self.kernel == "poly":
            return np.square(products + 1)
        norms, own_norms = (np.einsum("ij,ij->i", rows, rows) for rows in (X, self.rows_))
        return np.exp(self.gamma_ * np.minimum(2 * products - norms[:, None] - own_norms, 0))


class ClassCore(_Scoring):
    """The nearest class mean (Rajkumar and Raju 2011), by the distance averaged over blocks of columns.

    `starts` holds the first column of each block after the first: one block per wavelet level.
    """

    def __init__(self, distance: str = "euclidean", starts: tuple[int, ...] = ()) -> None:
        self.distance = distance
        self.starts = starts

    def fit(self, X: Array, y: Array) -> Self:
        self.classes_ = np.unique(y)
        members = (self.classes_[:, None] == y).astype(np.float32)
        self.cores_ = (members @ X / members.sum(axis=1, keepdims=True)).astype(np.float32)
        return self

    def predict_proba(self, X: Array) -> Array:
        blocks = zip(
            *(np.split(rows, self.starts, axis=1) for rows in (np.asarray(X, np.float32), self.cores_)), strict=True
        )
        distances = np.mean([self._distances(*pair) for pair in blocks], axis=0, dtype=np.float64)
        nearness = 1 / (distances + 1e-30)
        return nearness / nearness.sum(axis=1, keepdims=True)

    def _distances(self, rows: Array, cores: Array) -> Array:
        if self.distance == "euclidean":
            by_nearness, order = cv2.batchDistance(rows, cores, cv2.CV_32F, normType=cv2.NORM_L2, K=len(cores))
            return np.take_along_axis(by_nearness, order.argsort(axis=1), axis=1)

        apart, together = np.split(_city_blocks(rows, np.concatenate([cores, -cores])), 2, axis=1)
        return apart / together.clip(1e-30)  # Bray-Curtis


def _city_blocks(rows: Array, others: Array) -> Array:
    """As SciPy's cdist, and several times as fast: a few rows at a time stay in the processor's cache."""
    ones, count = np.ones(rows.shape[1], np.float32), max(1, 2**17 // others.size)
    differences = (rows[start : start + count, None] - others for start in range(0, len(rows), count))
    return np.concatenate([np.abs(each, out=each) @ ones for each in differences])


class EqualPriors(_Scoring):
    """Divide a classifier's probabilities by the classes' shares of the training rows."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Array, y: Array) -> Self:
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.classes_, self.sizes_ = np.unique(y, return_counts=True)
        return self

    def predict_proba(self, X: Array) -> Array:
        weighted = self.estimator_.predict_proba(X) / self.sizes_
        return weighted / weighted.sum(axis=1, keepdims=True)
