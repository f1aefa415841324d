"""The fitted half of the `sorensen` method."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from subband.arrays import Array
from subband.errors import InputError
from subband.features.sorensen import names, unpack
from subband.transforms.binary_patterns import CODES
from subband.transforms.parameters import check_count

WIDTH = len(names())


class IntensityBins(TransformerMixin, BaseEstimator):
    """Joint histograms of pattern and intensity, in bins that the training images fill equally.

    Takes rows of the `sorensen` method. Each output row has axes (bin, code) and sums to 1.
    A bin holds its upper edge, and the outer two are open-ended.
    """

    def __init__(self, bins: int = 9) -> None:
        self.bins = bins

    def fit(self, X: Array, y: object = None) -> Self:
        check_count("bins", self.bins)
        lows, highs, frequencies = _intervals(X)
        shares = np.arange(1, self.bins) / self.bins
        middles, weights = (lows + highs).ravel() / 2, frequencies.sum(axis=2).ravel()
        self.edges_ = np.quantile(middles, shares, weights=weights, method="inverted_cdf")
        self.n_features_in_ = WIDTH
        return self

    def transform(self, X: Array) -> Array:
        """Each interval's pixels are taken as spread evenly over it."""
        check_is_fitted(self)
        lows, highs, frequencies = _intervals(X)
        edges = self.edges_[:, None, None]
        # Axes (edge, image, interval). An interval of zero width lies wholly on one side.
        below = np.divide(edges - lows, highs - lows, out=1.0 * (edges >= highs), where=highs > lows)
        shares = np.diff(below.clip(0, 1), axis=0, prepend=0, append=1).astype(frequencies.dtype)
        return (shares.transpose(1, 0, 2) @ frequencies).reshape(len(frequencies), -1)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array([f"bin{index}_lbp{code}" for index in range(self.bins) for code in CODES], object)


def _intervals(X: Array) -> tuple[Array, Array, Array]:
    """The two ends of each image's intervals, and its frequencies."""
    rows = np.asarray(X)
    if rows.ndim != 2 or rows.shape[1] != WIDTH:
        raise InputError(f"intensity_bins needs the {WIDTH} features of `sorensen`, got shape {rows.shape}")
    quantiles, frequencies = unpack(rows)
    ends = quantiles.astype(np.float64)
    return ends[:, :-1], ends[:, 1:], frequencies
