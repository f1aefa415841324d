"""The kernel that the default classifier and the test against chance share, and the scale that it works on."""

from typing import Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from subband.arrays import Array
from subband.transforms.pooling import squash

MOST_ROWS = 1500  # from which a scale is estimated
WILD = 4  # standard deviations at which a value is cut off


class RobustScale:
    """Columns with zero mean, unit variance and short tails, so that no outlier decides. A missing value becomes 0."""

    def fit(self, features: Array) -> Self:
        ordered = np.sort(np.ascontiguousarray(features[:: 1 + len(features) // MOST_ROWS].T), axis=1)
        known = (~np.isnan(ordered)).sum(axis=1, keepdims=True)  # NaN is sorted last
        ranks = np.rint((known - 1).clip(0) * (0, 0.16, 0.5, 0.84, 1)).astype(int)
        least, low, self.middle_, high, most = np.nan_to_num(np.take_along_axis(ordered, ranks, axis=1)).T
        spread = np.where(high > low, high - low, most - least) / 2
        # A spread that is only rounding must not be blown up.
        is_constant = spread <= np.maximum(np.abs(self.middle_) * 2e-7, 1e-30)
        self.spread_ = np.where(is_constant, np.inf, spread).astype(np.float32)
        squashed, count = self._squashed(ordered.T), known.ravel().clip(1)
        self.mean_ = (np.nansum(squashed, axis=0) / count).astype(np.float32)
        deviation = np.sqrt(np.nansum(np.square(squashed - self.mean_), axis=0) / count)
        self.deviation_ = np.where(deviation > 0, deviation, 1).astype(np.float32)
        return self

    def transform(self, features: Array) -> Array:
        standard = self._squashed(features)
        standard -= self.mean_
        standard /= self.deviation_
        standard[np.isnan(standard)] = 0
        return standard.clip(-WILD, WILD, out=standard)

    def _squashed(self, features: Array) -> Array:
        centred = np.subtract(features, self.middle_, dtype=np.float32)
        with np.errstate(over="ignore"):
            centred /= self.spread_
        return squash(centred)


def kernel(rows: Array, landmarks: Array) -> Array:
    """(row, landmark): linear plus radial, for rows whose squared length is about 1."""
    products = rows @ landmarks.T
    radial = products - np.einsum("ij,ij->i", rows, rows)[:, None] / 2
    radial -= np.einsum("ij,ij->i", landmarks, landmarks) / 2
    products += np.exp(radial, out=radial)
    return products


def choose_landmarks(strata: Array, most: int) -> Array:
    """All rows; or `most` of them, with as many from each stratum as can be."""
    if len(strata) <= most:
        return np.arange(len(strata))
    order = np.random.default_rng(0).permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    turn = np.arange(len(order)) - np.searchsorted(strata[order], strata[order])
    return np.sort(order[np.argsort(turn, kind="stable")[:most]])


def nystroem(kernels: Array, landmarks: Array) -> tuple[Array, Array]:
    """Features whose products are about the kernel of all rows (Williams and Seeger 2001).

    `kernels` is (row, landmark), and `landmarks` their rows. Also the triangle that the kernels were divided by.
    """
    among = kernels[landmarks].astype(np.float64)
    among[np.diag_indices(len(among))] += 2e-3  # copies, and rounding in single precision, make it singular
    triangle = cholesky(among, lower=True, check_finite=False).astype(np.float32)
    return solve_triangular(triangle, kernels.T, lower=True, check_finite=False).T, triangle
