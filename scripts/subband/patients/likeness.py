"""How much more alike than chance the images are that share a value."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.patients.neighbours import unit
from subband.transforms.pooling import column_scales, standardised

DIMENSIONS = 48
SAMPLE = 2000  # rows from which the axes are estimated
WILD = 4  # standard deviations at which a feature is cut off


def embedded(features: Array) -> Array:
    """Principal components of the standardised features, half whitened so that no one trait decides."""
    sample = features[:: 1 + len(features) // SAMPLE]
    centre, spread = column_scales(sample)
    standard = partial(standardised, middle=centre, scale=spread, wild=WILD)
    strengths, axes = _principal(standard(sample).astype(np.float64))
    # In a small cohort the later axes are noise, which whitening would bring forward.
    scale = np.sqrt(strengths.clip(1e-6 + np.median(strengths) / 2))
    axes = (axes / scale).astype(np.float32)
    return np.vstack([standard(features[start : start + SAMPLE]) @ axes for start in range(0, len(features), SAMPLE)])


def _principal(rows: Array) -> tuple[Array, Array]:
    """The largest singular values, and their axes as columns, in a third of the time of a whole decomposition."""
    is_wide = len(rows) < rows.shape[1]
    squares, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    strengths, vectors = np.sqrt(squares[::-1][:DIMENSIONS].clip(0)), np.fliplr(vectors)[:, :DIMENSIONS].copy()
    return strengths, rows.T @ vectors / strengths.clip(1e-9 + 1e-5 * strengths[0]) if is_wide else vectors


class Evidence(NamedTuple):
    """`likeness` is 0 for images that are no more alike than any two of their class, and 1 for equal ones."""

    likeness: float = 0
    z: float = 0  # the likeness in standard errors
    own: float = 0  # the part of it that the next value in order does not share: none, for an age or a slice number
    own_z: float = 0


class Likeness:
    """Cosines between images, once each class's mean is taken away."""

    def __init__(self, points: Array, classes: Array) -> None:
        self.classes = classes
        self.points = unit(points - pd.DataFrame(points).groupby(classes).transform("mean").to_numpy()).astype(float)
        self.variance = max(float(np.square(self.points.T @ self.points).sum()) / len(points) ** 2, 1e-3)  # of a cosine
        # With the mean gone, two images of a small class are unlike by construction.
        chance = np.sqrt(1 / np.bincount(classes).clip(2))[classes, None] * np.eye(classes.max() + 1)[classes]
        self.columns = np.vstack([self.points.T, chance.T, np.ones(len(points))]).copy()

    def evidence(self, values: Array, groups: Array) -> Evidence:
        """For `values`, numbered in their order and -1 where unknown. Pairs within `groups` are not counted."""
        rows = np.flatnonzero(values >= 0)
        values = values[rows]
        points = self.columns.take(rows, axis=1).T
        cells, first, cell = np.unique(groups[rows] * len(groups) + values, return_index=True, return_inverse=True)
        whole, parts, value = _sums(points, values), _sums(points, cell), values[first]
        same = _products(whole, whole) - _sums(_products(parts, parts), value)
        touching = np.flatnonzero(np.diff(cells) == 1)
        following = _products(whole, np.roll(whole, -1, axis=0))
        np.subtract.at(following, value[touching], _products(parts[touching], parts[touching + 1]))
        following[-1] = 0
        beside = following + np.roll(following, 1, axis=0)
        shared = same[:, 1] > 0
        if not shared.any():
            return Evidence()
        within, pairs = same[shared, 0] / same[shared, 1], same[shared, 1] / 2
        own = within - (beside[shared, 0] / beside[shared, 1].clip(1)).clip(0)
        return Evidence(*self._mean_and_z(within, pairs), *self._mean_and_z(own, pairs))

    def _mean_and_z(self, means: Array, pairs: Array) -> tuple[float, float]:
        """Each value has one vote, so that one true pair among many false ones proves nothing."""
        variance = max(means.var(), np.mean(self.variance / pairs))
        return float(means.mean()), float(means.mean() / np.sqrt(variance / len(means)))


def _sums(rows: Array, numbers: Array) -> Array:
    return np.column_stack([np.bincount(numbers, column) for column in rows.T])


def _products(first: Array, second: Array) -> Array:
    """For sums of points that end in a count: the total of the cosines between their images, and how many there are."""
    return np.column_stack([np.einsum("ij,ij->i", first[:, :-1], second[:, :-1]), first[:, -1] * second[:, -1]])
