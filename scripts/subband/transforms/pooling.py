"""From maps to named numbers."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from subband.arrays import Array
from subband.transforms.resampling import resampled

Named = dict[str, float]

# Dense in the tails, where a small lesion shows.
TAILS = (0.2, 1, 4, 15, 50, 85, 96, 99, 99.8)


def named(prefix: str, labels: Iterable[object], values: Array) -> Named:
    return dict(zip(_names(prefix, tuple(labels)), values.ravel().tolist(), strict=True))


def prefixed(prefix: str, found: Named) -> Named:
    return dict(zip(_names(prefix, tuple(found)), found.values(), strict=True))


@lru_cache(maxsize=1024)
def _names(prefix: str, labels: tuple[object, ...]) -> list[str]:
    """Every image has the same, and to spell them anew would take a tenth of its time."""
    return [f"{prefix}{label}" for label in labels]


def mean(values: Array) -> Array:
    """Along the last axis, in a third of the time of `np.mean`."""
    return np.einsum("...i->...", values) / values.shape[-1]


def mean_and_deviation(values: Array) -> tuple[float, float]:
    flat = values.ravel()
    centred = flat - (middle := np.add.reduce(flat) / flat.size)
    return float(middle), math.sqrt(centred @ centred / flat.size)


def column_scales(rows: Array) -> tuple[Array, Array]:
    """Each column's mean and deviation, without its missing values. Mere rounding is not blown up."""
    known = np.ma.masked_invalid(rows.astype(np.float64))
    middle = known.mean(axis=0).filled(0)
    return middle, np.maximum(known.std(axis=0).filled(0), 1e-4 * np.abs(middle) + 1e-12)


def standardised(rows: Array, middle: Array, scale: Array, wild: float) -> Array:
    """Cut off at `wild` deviations, so that no one column decides. A missing value becomes 0."""
    return np.nan_to_num((rows - middle) / scale).clip(-wild, wild).astype(np.float32)


def squash(values: Array) -> Array:
    """In place, the arcsinh of float32 values. NumPy's own takes four times as long on most processors."""
    sizes = np.minimum(np.abs(values), 1e15)
    roots = sizes * sizes
    roots += 1
    sizes += np.sqrt(roots, out=roots)
    return np.copysign(np.log(sizes, out=sizes), values, out=values)


def percentiles(values: Array, percents: tuple[float, ...]) -> Array:
    """As `np.percentile(method="lower")`, with less overhead."""
    ordered = values.flatten()
    ordered.sort()
    return ordered[_ranks(values.size, percents)]


@lru_cache(maxsize=256)
def _ranks(count: int, percents: tuple[float, ...]) -> Array:
    return np.array([int(percent / 100 * (count - 1)) for percent in percents])


def interpolated(ordered: Array, percents: tuple[float, ...]) -> list[float]:
    """As `np.percentile`, of values that are sorted. Sorting is several times faster than its partition."""
    ranks = [percent * ((len(ordered) - 1) / 100) for percent in percents]
    ends = [(ordered.item(int(rank)), ordered.item(min(int(rank) + 1, len(ordered) - 1))) for rank in ranks]
    return [below + rank % 1 * (above - below) for rank, (below, above) in zip(ranks, ends, strict=True)]


def median(values: Array) -> float:
    return interpolated(np.sort(values, axis=None), (50,))[0]


def named_percentiles(name: str, values: Array, percents: tuple[float, ...]) -> Named:
    return named(f"{name}_p", percents, percentiles(values, percents))


def named_moments(name: str, fractions: Array) -> Named:
    """The mean of values in 0..1, and how many lie near either end. Far cheaper than percentiles."""
    rest = 1 - fractions
    means = [cubic_mean(rest), mean(fractions), cubic_mean(fractions)]
    return named(f"{name}_", ("low", "mean", "high"), np.array(means))


def cubic_mean(values: Array) -> Array:
    """Along the last axis. Between a mean and a maximum: a few strong values count, but no one decides."""
    return np.cbrt(np.vecdot(values * values, values) / values.shape[-1])


def named_cells(name: str, values: Array, side: int) -> Named:
    """The means over a grid of `side` x `side` cells."""
    return named(name, _cell_names(side), resampled(values, side, side))


@lru_cache
def _cell_names(side: int) -> list[str]:
    return [f"_row{row}_column{column}" for row in range(side) for column in range(side)]


def squared_radius(shape: tuple[int, ...]) -> Array:
    """0 at the centre of an image, and 1 at the middle of each edge."""
    rows, columns = (np.square((2 * np.arange(n) + 1) / n - 1).astype(np.float32) for n in shape)
    return rows[:, None] + columns
