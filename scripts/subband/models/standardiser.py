"""Columns without gaps, and with zero mean and unit variance."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from subband.arrays import Array


class Standardiser(TransformerMixin, BaseEstimator):
    """As scikit-learn's StandardScaler, which on a small fold takes as long as the classifier after it."""

    def fit(self, X: Array, y: object = None) -> Self:
        self.mean_ = X.mean(axis=0, dtype=np.float64).astype(X.dtype)
        # In blocks and in double precision: a large cohort has no room for a copy, and tiny values underflow.
        blocks = (X[start : start + 1024] - self.mean_ for start in range(0, len(X), 1024))
        deviation = np.sqrt(sum(np.einsum("ij,ij->j", block, block, dtype=np.float64) for block in blocks) / len(X))
        is_constant = deviation <= np.maximum(np.abs(self.mean_) * np.finfo(X.dtype).eps, np.finfo(X.dtype).tiny)
        self.scale_ = np.where(is_constant, 1, deviation).astype(X.dtype)
        return self

    def transform(self, X: Array) -> Array:
        centred = X - self.mean_
        return np.divide(centred, self.scale_, out=centred)


class MeanImputer(TransformerMixin, BaseEstimator):
    """Fills each missing value with its column's mean over the training rows. SimpleImputer cannot be saved safely."""

    def fit(self, X: Array, y: object = None) -> Self:
        self.mean_ = (np.nansum(X, axis=0, dtype=np.float64) / (~np.isnan(X)).sum(axis=0).clip(1)).astype(X.dtype)
        return self

    def transform(self, X: Array) -> Array:
        return np.where(np.isnan(X), self.mean_, X)
