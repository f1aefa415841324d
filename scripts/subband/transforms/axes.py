"""Filters along each axis of a picture or volume, as matrices. All are symmetric, so a flip changes nothing."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from subband.arrays import Array

SLAB = 2**22  # values that are converted to floats at a time


def along_axes(values: Array, matrices: Sequence[Array]) -> Array:
    """One matrix with axes (output, input) for each axis."""
    depth = max(1, SLAB // values[0].size)
    slabs = []
    for start in range(0, len(values), depth):
        slab = values[start : start + depth].astype(np.float32, copy=False) @ matrices[-1].T
        slabs.append(matrices[1] @ slab if values.ndim == 3 else slab)
    joined = slabs[0] if len(slabs) == 1 else np.concatenate(slabs)
    return (matrices[0] @ joined.reshape(len(joined), -1)).reshape(-1, *joined.shape[1:])


@lru_cache(maxsize=256)
def averaging(length: int, cells: int) -> Array:
    """The means of `cells` equal parts of an axis."""
    edges, starts = np.linspace(0, length, cells + 1)[:, None], np.arange(length)
    overlaps = np.minimum(edges[1:], starts + 1) - np.maximum(edges[:-1], starts)
    return (overlaps.clip(0) * cells / length).astype(np.float32)


def gaussian(offsets: Array, sigma: float | Array, dtype: type = float) -> Array:
    """Cut off at 4 sigmas, since numbers near 0 are slow to multiply. It is not normalised."""
    squares = np.square(offsets / sigma)
    return np.exp(-0.5 * np.minimum(squares, 16, dtype=dtype)) * (squares < 16)


@lru_cache(maxsize=1024)
def spread_over(length: int, count: int) -> Array:
    """About `count` indices at even steps along an axis, or all of them. Read from its other end, they are the same."""
    if count >= length:
        return np.arange(length)
    half = ((np.arange((count + 1) // 2) + 0.5) * length / count).astype(int)
    return np.union1d(half, length - 1 - half)


def at_places(values: Array, places: Sequence[Array]) -> Array:
    """As `values[np.ix_(*places)]`, in a third of the time. Places rise, so as many as the axis is long are all."""
    for axis, each in enumerate(places):
        values = values if len(each) == values.shape[axis] else values.take(each, axis)
    return values


def is_most(shares: Array) -> Array:
    """Where a resampled mask holds. It is never empty, and the threshold avoids a half, at which rounding decides."""
    return shares > 0.4987 * shares.max()
