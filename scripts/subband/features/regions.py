"""What the methods that take a mask share: its parts, the channels, and the texture of a region."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.scan import RGB, Scan
from subband.transforms.axes import at_places, spread_over
from subband.transforms.pooling import Named, interpolated, named, prefixed
from subband.transforms.regional import regional_statistics, statistic_names

PLACES = {2: (16, 56), 3: (6, 20)}  # the fewest and the most across a region, at which responses are taken
LEVEL_PERCENTS = (1, 10, 25, 50, 75, 90, 96, 99, 99.7)
LEVEL_NAMES = (*(f"p{percent}" for percent in LEVEL_PERCENTS), "mean", "log_deviation", "skew", "tails")


def mask_of(scan: Scan, method: str) -> Array:
    if scan.mask is None:
        raise InputError(f"the method `{method}` needs a mask, and there is none. Give masks, or leave it out.")
    return scan.mask


def by_part(scan: Scan, describe: Callable[[Scan], Named]) -> Named:
    """Of the whole mask, and then of each of its labels. One that this image lacks has the values of the whole."""
    found = whole = describe(scan if scan.labels is None else replace(scan, labels=None))
    if scan.labels is not None:
        for value, name in zip(scan.mask_values, scan.mask_names, strict=True):
            mask = scan.labels == value
            part = describe(replace(scan, mask=mask, labels=None)) if mask.any() else whole
            found = found | prefixed(f"label_{name}_", part)
    return found


def planes(scan: Scan) -> dict[str, Array]:
    """By the prefix of their features: luma, and then two opponent colours, or else each channel."""
    found = {"": scan.values[0] if len(scan.channels) == 1 else scan.levels()}
    if scan.channels == RGB:
        red, green, blue = scan.values
        return found | {"red_green_": red - green, "yellow_blue_": (red + green) / 2 - blue}
    if len(scan.channels) > 1:
        found |= {f"{name.replace(' ', '')}_": plane for name, plane in zip(scan.channels, scan.values, strict=True)}
    return found


def own_axes(scan: Scan, array: Array) -> Array:
    """Without a picture's z."""
    return array if scan.is_volume else array[0]


def places_in(region: Array, spacing: Array, step: float) -> list[Array]:
    """Indices along each axis, about `step` apart, whose grid meets a region that is not empty."""
    size, (fewest, most) = int(np.count_nonzero(region)), PLACES[region.ndim]
    # By its size and not its box, or the number of points would tell its shape.
    side = (size * spacing.prod()) ** (1 / region.ndim)
    counts = np.ceil(spacing * region.shape / min(max(step, side / most), side / fewest) - 1e-3).clip(2, 2 * most)
    places = list(map(spread_over, region.shape, counts.astype(int).tolist()))
    if np.count_nonzero(at_places(region, places)) >= min(size, 2**region.ndim):
        return places
    # It is thin or scattered. The grid is drawn through its outermost voxels too.
    points = np.argwhere(region)
    distances = np.square(2 * points + 1 - region.shape).sum(1)
    outermost = points[distances >= np.sort(distances)[-min(size, fewest)]]
    return list(map(np.union1d, places, outermost.T))


def region_texture(
    channels: dict[str, Array], known: Array, spacing: Array, sigmas: Array, places: Sequence[Array], weights: Array
) -> Named:
    found = regional_statistics(list(channels.values()), known, spacing, sigmas, places, weights)
    return named("", _texture_names(tuple(channels), len(sigmas), known.ndim), found)


@cache
def _texture_names(prefixes: tuple[str, ...], scales: int, dimensions: int) -> tuple[str, ...]:
    kinds = statistic_names(dimensions)
    return tuple(f"{prefix}scale{scale + 1}_{kind}" for prefix in prefixes for scale in range(scales) for kind in kinds)


def level_statistics(prefix: str, values: Array) -> Named:
    """Of a flat array, in its own units."""
    ordered = np.sort(values)
    levels = interpolated(ordered, LEVEL_PERCENTS)
    mean = float(np.add.reduce(ordered, dtype=float)) / len(ordered)
    centred = ordered - np.float32(mean)
    deviation = (float(centred @ centred) / len(centred)) ** 0.5 + 1e-3 * abs(mean) + 1e-6
    centred /= deviation
    squares = centred * centred
    skew, tails = np.arcsinh(squares @ centred / len(centred)), np.log1p(squares @ squares / len(centred))
    return named(prefix, LEVEL_NAMES, np.array([*levels, mean, np.log(deviation), skew, tails]))
