"""Wavelet and Gabor statistics of a region of two or three dimensions, from the values in that region alone.

Filters are sized in the units of the spacing and applied on the scan's own grid, so thick slices are not interpolated.
Each response is divided by how much of the filter the region covers (Knutsson and Westin 1993), so that the outline
is no edge; and the points that are covered best count most.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

from subband.arrays import Array
from subband.transforms.axes import gaussian
from subband.transforms.pooling import mean_and_deviation

SMOOTH, SLOPE = 0, 1  # the first filters along one axis; then come the bend, the cosine and the sine
WAVELENGTH = 4  # of the Gabor filters, in sigmas
CORE = 0.2  # a point counts less by a factor e for each such share of the mean lack of coverage
POOLS = ("mean", "peak")


@cache
def statistic_names(dimensions: int) -> list[str]:
    bright, dark = (
        [f"{tone}_{form}" for form in ("spot", "line", "sheet")[:dimensions]] for tone in ("bright", "dark")
    )
    kinds = [*bright, *dark[::-1], "edge", "gabor", "curvedness", "contrast"]
    pooled = [f"{pool}_{kind}" for pool in POOLS for kind in kinds]
    return [*pooled, "gabor_dominance", "edge_coherence", "edge_bend", "level_bend"]


def regional_statistics(
    channels: Sequence[Array], known: Array, spacing: Array, sigmas: Array, places: Sequence[Array], weights: Array
) -> Array:
    """Axes (channel, sigma, statistic). Only the `known` values are read.

    Responses are taken on the grid of `places`, which are indices along each axis, and pooled by its `weights`.
    """
    # No statistic depends on the order of the axes. The one that is thinned most is filtered first, which saves work.
    order = sorted(range(known.ndim), key=lambda axis: len(places[axis]) / known.shape[axis])[::-1]
    known, weights, *channels = (np.ascontiguousarray(each.transpose(order)) for each in (known, weights, *channels))
    filters = _filters(known.shape, [places[axis] for axis in order], spacing[order], sigmas)
    chosen = weights.ravel().nonzero()[0]
    ones = known.astype(np.float32)
    cover = _responses(ones, filters, chosen)
    covered = cover[0].copy()
    cover /= covered
    counts, lack = weights.take(chosen).astype(np.float32), covered.max(1, keepdims=True) - covered
    counts = counts * np.exp(-np.minimum(lack / (CORE * (lack @ counts)[:, None] / counts.sum() + 1e-3), 30))
    counts /= counts.sum(1, keepdims=True)
    found = []
    for values in channels:
        # In standard units, so that nothing is lost to rounding, whatever the level and the gain.
        mean, deviation = mean_and_deviation(values[known])
        unit = deviation + 1e-5 * abs(mean) + 1e-9
        standard = values - np.float32(mean)
        standard *= ones
        responses = _responses(standard, filters, chosen)
        responses /= covered * np.float32(unit)
        found.append(_pooled(responses, cover, counts, known.ndim, unit))
    return np.array(found)


def _filters(shape: tuple[int, ...], places: Sequence[Array], spacing: Array, sigmas: Array) -> list[Array]:
    """For each axis: (filter, sigma, place, input). Derivatives are differences, which hold for any thickness."""
    widths, longest = sigmas[:, None] / spacing[:, None, None], max(shape)
    offsets = np.arange(-longest, longest + 1)
    bell = gaussian(offsets, widths) * (abs(offsets) <= np.array(shape)[:, None, None])
    bell /= bell.sum(2, keepdims=True)
    before, smooth, after = bell[..., :-2], bell[..., 1:-1], bell[..., 2:]
    phase = offsets[1:-1] * (2 * np.pi / WAVELENGTH / widths)
    wave = smooth * (WAVELENGTH * widths - 1.5).clip(0, 1)  # it fades where the grid cannot hold it
    slope, bend = (before - after) * (widths / 2), (before + after - 2 * smooth) * widths**2
    taps = np.array([smooth, slope, bend, wave * np.cos(phase), wave * np.sin(phase)], np.float32)
    return [
        taps[:, axis].take(np.arange(longest - 1, longest - 1 + length) - each[:, None], axis=2)
        for axis, (length, each) in enumerate(zip(shape, places, strict=True))
    ]


@cache
def _rows(dimensions: int) -> Array:
    """Where `_responses` makes the level; by axis the slope, bend, cosine and sine; and by pair of axes the twist."""
    firsts = [1 + 4 * done + done * (done - 1) // 2 for done in range(dimensions)][::-1]
    twists = [firsts[first] + 3 + dimensions - second for first, second in combinations(range(dimensions), 2)]
    return np.array([0, *(first + kind for kind in range(4) for first in firsts), *twists])


def _responses(values: Array, filters: Sequence[Array], chosen: Array) -> Array:
    """Axes (response, sigma, place), at the `chosen` places of the flattened grid."""
    # Each product takes the last axis and puts its places first, so that it is one call of BLAS.
    *others, last = filters
    scales, slopes = last.shape[1], [SLOPE]
    parts = last.reshape(-1, last.shape[3]) @ values.reshape(-1, last.shape[3]).T
    parts = parts.reshape(len(last), scales, -1)
    for each in others[::-1]:
        count, turned = len(parts), parts.reshape(len(parts), scales, -1, each.shape[3]).swapaxes(2, 3)
        parts = np.empty((count + 4 + len(slopes), scales, each.shape[2], turned.shape[3]), np.float32)
        np.matmul(each[SMOOTH], turned, out=parts[:count])
        np.matmul(each[SLOPE:], turned[SMOOTH], out=parts[count : count + 4])
        for twist, slope in zip(parts[count + 4 :], slopes, strict=True):
            np.matmul(each[SLOPE], turned[slope], out=twist)
        slopes.append(count)
    return parts.reshape(len(parts), scales, -1).take(chosen, axis=2)[_rows(values.ndim)]


def _pooled(responses: Array, cover: Array, counts: Array, dimensions: int, unit: float) -> Array:
    """Axes (sigma, statistic). The mean curvedness is in the values' units, and the rest have none."""
    level, count = responses[0], dimensions
    rest = responses[1:] - level * cover[1:]
    slopes, bends, cosines, sines = (rest[kind * count : (kind + 1) * count] for kind in range(4))
    twists, leans, pairs = rest[4 * count :], cover[1 : 1 + count], list(combinations(range(count), 2))
    bends -= 2 * slopes * leans  # the quotient rule
    for twist, (first, second) in zip(twists, pairs, strict=True):
        twist -= slopes[first] * leans[second] + slopes[second] * leans[first]

    def mean(values: Array) -> Array:
        return np.vecdot(values, counts)

    curvatures, squares, waves = _curvatures(bends, twists), slopes * slopes, cosines * cosines + sines * sines
    steepness, energy, level = squares.sum(0), waves.sum(0), level - mean(level)[:, None]
    curvedness = np.sqrt((curvatures * curvatures).sum(0))
    others = np.array([np.sqrt(steepness), np.sqrt(energy), curvedness, np.abs(level)])
    usual = mean(curvedness) + 1e-3
    kinds = np.concatenate([np.maximum(-curvatures, 0), np.maximum(curvatures, 0), others]) / usual[:, None]
    pooled = np.log(np.array([mean(kinds), np.cbrt(mean(kinds * kinds * kinds))]) + 0.02)
    pooled[0, -2] = np.log(usual * unit)

    crossed = np.array([slopes[first] * slopes[second] for first, second in pairs])
    steep = mean(steepness) + 1e-6
    shares = [
        mean(waves.max(0)) / (mean(energy) + 1e-6),
        np.sqrt((mean(squares) ** 2).sum(0) + 2 * (mean(crossed) ** 2).sum(0)) / steep,
        mean((squares * bends).sum(0) + 2 * (crossed * twists).sum(0)) / (steep * usual),
        mean(level * bends.sum(0)) / ((np.sqrt(mean(level * level)) + 1e-3) * usual),
    ]
    return np.vstack([*pooled, *shares]).T


def _curvatures(bends: Array, twists: Array) -> Array:
    """The Hessian's eigenvalues, falling, in closed form (Smith 1961)."""
    middle = bends.sum(0) / len(bends)
    own = bends - middle
    if len(bends) == 2:
        skew = np.sqrt(own[0] * own[0] + twists[0] * twists[0])
        return np.array([middle + skew, middle - skew])
    squares = twists * twists
    spread = np.sqrt(((own * own).sum(0) + 2 * squares.sum(0)) / 6)
    determinant = own.prod(0) + 2 * twists.prod(0) - (own * squares[::-1]).sum(0)
    angle = np.arccos((determinant / (2 * spread * spread * spread + 1e-20)).clip(-1, 1)) / 3
    return middle + 2 * spread * np.cos(
        angle - np.float32(2 * np.pi / 3) * np.arange(3, dtype=np.float32)[:, None, None]
    )
