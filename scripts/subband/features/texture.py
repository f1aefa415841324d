"""A general descriptor with no weights and no settings: local shape, Gabor energy, grey levels and layout.

For a whole grey picture the design is frozen: saved models rely on it, and cohorts that took no part in it are a fair
test only while its output stays the same. Masks and volumes are described by filters that heed a region's outline.
"""

from functools import lru_cache

import numpy as np

from subband.arrays import Array, Image
from subband.features.method import Takes
from subband.features.regions import by_part, level_statistics, mask_of, own_axes, places_in, planes, region_texture
from subband.images.grids import steps
from subband.images.preparation import bounding_box, ready_to_filter, scaled, sigmas_for
from subband.images.scan import Scan
from subband.images.units import HU, PET
from subband.transforms.axes import at_places
from subband.transforms.local_shape import MOST_SAMPLES, coherence_statistics, jet, shape_statistics
from subband.transforms.pooling import (
    Named,
    mean_and_deviation,
    named,
    named_cells,
    named_percentiles,
    percentiles,
    prefixed,
    squared_radius,
)
from subband.transforms.pyramid import COARSEST_SIDE, DARK, FLOOR, Pyramid, pyramid
from subband.transforms.scattering import gabor_statistics

SUMMARY = (
    "statistics of derivative-of-Gaussian wavelets and Gabor scattering over an image pyramid, "
    "with grey-level percentiles and coarse layout"
)
CITATION = ""
TAKES = Takes(volumes=True, colour=True, mask=True)

GREY_PERCENTS = (0.2, 1, 4, 10, 20, 35, 50, 65, 80, 90, 96, 99, 99.8)
# For the octaves that get Gabor filters: the side of the grid that their energy is pooled on.
GABOR_CELLS = {128: 3, 64: 4, 32: 3}
GREY_NAMES = (*(f"p{percent}" for percent in GREY_PERCENTS), "mean", "log_deviation")
LAYOUT_CELLS = 8
RINGS = 7
# Edges of grey bands. In CT: air, lung, ground glass, part-solid, fat, fluid, soft tissue, contrast, calcium and bone.
BAND_EDGES = {HU: (-900, -750, -500, -200, -30, 30, 100, 200, 400, 700), PET: (0.5, 1, 1.5, 2.5, 4, 6, 8, 11, 15, 20)}
OTHER_EDGES = (0.05, 0.12, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 0.99)
COLOUR_SIDES = (128, 64, 32)  # cameras and JPEG keep less detail of colour than of brightness


def describe(scan: Scan) -> Named:
    if scan.mask is not None:
        return by_part(ready_to_filter(scan), lambda part: _region(part, mask_of(part, "texture")))
    if scan.is_volume:
        return _volume(ready_to_filter(scan))
    cell = scan.extent / COARSEST_SIDE / scan.pixel if scan.pixel else 0
    found: Named = {}
    for prefix, plane in planes(scaled(scan)).items():
        levels = pyramid(np.ascontiguousarray(plane[0]), cell)
        found |= prefixed(prefix, _colour(levels)) if prefix else _picture(levels)
    return found


def _region(scan: Scan, mask: Array) -> Named:
    box, sigmas = bounding_box(mask), sigmas_for(scan.pixel, scan.extent)
    inside = own_axes(scan, mask[box])
    channels = {name: own_axes(scan, each[box]) for name, each in planes(scan).items()}
    spacing = steps(scan)[-inside.ndim :]
    found: Named = {}
    levels = {prefix: values[inside] for prefix, values in channels.items()}
    for prefix, values in levels.items():
        found |= level_statistics(f"{prefix}grey_", values)
    below = np.searchsorted(np.sort(levels[""]), BAND_EDGES.get(scan.units, OTHER_EDGES))
    shares = np.diff([0, *below.tolist(), len(levels[""])]) / len(levels[""])
    found |= named("grey_band", range(1, len(shares) + 1), np.sqrt(shares))
    places = places_in(inside, spacing, sigmas[1] * inside.ndim / 2)
    return found | region_texture(channels, inside, spacing, sigmas, places, at_places(inside, places))


def _volume(scan: Scan) -> Named:
    """All but the darkest part, which is air or padding; and the middle, where a crop has its lesion."""
    grey = planes(scan)[""]
    low, high = np.percentile(grey, (0.5, 99.5))
    foreground, middle = grey > low + DARK * (high - low), np.zeros(scan.shape, bool)
    middle[tuple(slice(side // 4, side - side // 4) for side in scan.shape)] = True
    found = _region(scan, foreground if foreground.any() else ~foreground) | {"foreground_share": foreground.mean()}
    return found | prefixed("middle_", _region(scan, middle))


def _colour(levels: Pyramid) -> Named:
    found = prefixed("grey_", _grey_levels(levels)) | prefixed("layout_", _rings(_standard(levels.octaves[64].pixels)))
    for side in COLOUR_SIDES:
        found |= prefixed(f"side{side}_", shape_statistics(jet(levels.octaves[side], 1)))
    return found


def _picture(levels: Pyramid) -> Named:
    # Less blur on the finest level, to keep the grain of single pixels: noise, speckle, calcifications.
    found = prefixed("grey_", _grey_levels(levels)) | prefixed("finest_", shape_statistics(jet(levels.finest, 0.6)))
    for side, level in levels.octaves.items():
        derivatives = jet(level, 1)
        group = shape_statistics(derivatives) | coherence_statistics(derivatives)
        if side in GABOR_CELLS:
            group |= gabor_statistics(level, GABOR_CELLS[side])
        found |= prefixed(f"side{side}_", group)
    return found | prefixed("layout_", _layout(levels.octaves[64].pixels))


def _grey_levels(levels: Pyramid) -> Named:
    """In the image's own units. No other feature changes with brightness or contrast."""
    (pixels, inside), outline = levels.finest, levels.octaves[256].inside
    foreground = pixels.ravel() if inside.all() else pixels[inside]
    found: Named = {}
    for part, values in (
        ("whole_", levels.octaves[128].pixels),
        ("foreground_", foreground[:: 1 + foreground.size // MOST_SAMPLES]),
    ):
        middle, deviation = mean_and_deviation(values)
        grey = levels.zero + levels.unit * np.concatenate([percentiles(values, GREY_PERCENTS), [middle]])
        found |= named(part, GREY_NAMES, np.append(grey, np.log(levels.unit * deviation + 1e-6)))
    return found | {"foreground_share": np.count_nonzero(outline) / outline.size}


def _layout(pixels: Image) -> Named:
    """Where the image is bright and dark: on a grid, and in rings, which a rotation leaves alone."""
    standard = _standard(pixels)
    found = named_percentiles("whole", standard, GREY_PERCENTS) | named_cells("cell", standard, LAYOUT_CELLS)
    return found | _rings(standard)


def _standard(pixels: Image) -> Image:
    middle, deviation = mean_and_deviation(pixels)
    return (pixels - middle) / (deviation + FLOOR)


def _rings(standard: Image) -> Named:
    found: Named = {}
    for ring, places in enumerate(_ring_places(standard.shape)):
        found |= named_percentiles(f"ring{ring}", standard.take(places), (10, 50, 90))
    return found


@lru_cache(maxsize=16)
def _ring_places(shape: tuple[int, ...]) -> list[Array]:
    """The last ring is the corners."""
    rings = np.minimum(np.sqrt(squared_radius(shape)) * (RINGS - 1), RINGS - 1).astype(int)
    return [np.flatnonzero(rings == ring) for ring in range(RINGS)]
