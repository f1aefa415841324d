"""Every feature method as a scikit-learn transformer."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from subband.arrays import Array
from subband.errors import InputError
from subband.features.registry import extract, feature_names
from subband.images.decoding import read_image
from subband.images.scan import Scan


class FeatureExtractor(TransformerMixin, BaseEstimator):
    """Turns images into rows of features. It learns nothing, so it cannot leak.

    `method` is a method's name or a function of the image, and `parameters` are its keyword arguments.
    The input is a sequence of 2-D arrays, which may differ in size, of paths to picture files, or of scans.
    A method's fitted step, such as selection or PCA, is not included: it belongs next in the pipeline.
    """

    def __init__(
        self, method: str | Callable[..., Any] = "texture", parameters: Mapping[str, Any] | None = None
    ) -> None:
        self.method = method
        self.parameters = parameters

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        first = X[0] if isinstance(X, list | tuple) and X else None
        # A scan's names depend on its kind.
        self.names_ = feature_names(self.method, first, **(self.parameters or {})) if isinstance(first, Scan) else None
        return self

    def transform(self, X: Iterable[Any]) -> Array:
        """A float32 array with axes (image, feature)."""
        if isinstance(X, str | Path):
            raise InputError(f"expected a sequence of images, got the one path {X}; put it in a list")
        if hasattr(X, "columns"):  # a data frame with one column of paths
            X = np.ravel(np.asarray(X))
        images = (read_image(item) if isinstance(item, str | Path) else item for item in X)
        rows = [extract(self.method, image, **(self.parameters or {})) for image in images]
        if not rows:
            raise InputError("expected at least one image, got none")
        return np.stack(rows)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array(vars(self).get("names_") or feature_names(self.method, **(self.parameters or {})), object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = tags.input_tags.string = True
        return tags
