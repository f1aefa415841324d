"""From maps to named numbers."""

from collections.abc import Iterable

import numpy as np

from subband.arrays import Array
from subband.transforms.resampling import resampled

Named = dict[str, float]

# Dense in the tails, where a small lesion shows.
TAILS = (0.2, 1, 4, 15, 50, 85, 96, 99, 99.8)


def named(prefix: str, labels: Iterable[object], values: Array) -> Named:
    return {f"{prefix}{label}": value for label, value in zip(labels, values.ravel().tolist(), strict=True)}


def prefixed(prefix: str, found: Named) -> Named:
    return {prefix + name: value for name, value in found.items()}


def percentiles(values: Array, percents: tuple[float, ...]) -> Array:
    """As `np.percentile(method="lower")`, with less overhead."""
    ranks = (np.divide(percents, 100) * (values.size - 1)).astype(int)
    return np.sort(values, axis=None)[ranks]


def named_percentiles(name: str, values: Array, percents: tuple[float, ...]) -> Named:
    return named(f"{name}_p", percents, percentiles(values, percents))


def named_moments(name: str, fractions: Array) -> Named:
    """The mean of values in 0..1, and how many lie near either end. Far cheaper than percentiles."""
    rest = 1 - fractions
    means = [cubic_mean(rest), fractions.mean(), cubic_mean(fractions)]
    return named(f"{name}_", ("low", "mean", "high"), np.array(means))


def cubic_mean(values: Array) -> Array:
    """Along the last axis. Between a mean and a maximum: a few strong values count, but no one decides."""
    return np.cbrt((values * values * values).mean(-1))


def named_cells(name: str, values: Array, side: int) -> Named:
    """The means over a grid of `side` x `side` cells."""
    cells = (f"_row{row}_column{column}" for row in range(side) for column in range(side))
    return named(name, cells, resampled(values, side, side))


def squared_radius(shape: tuple[int, ...]) -> Array:
    """0 at the centre of an image, and 1 at the middle of each edge."""
    rows, columns = (np.square((2 * np.arange(n) + 1) / n - 1).astype(np.float32) for n in shape)
    return rows[:, None] + columns
