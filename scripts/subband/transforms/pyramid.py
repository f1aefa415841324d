"""An image at five resolutions, in standard units, with its foreground."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from subband.arrays import Array, Image
from subband.transforms.pooling import percentiles
from subband.transforms.resampling import resampled
from subband.transforms.rounding import extremes

# A level of side n has about n x n pixels, in the image's proportions.
FINEST_SIDE = 512
COARSEST_SIDE = 32
LONGEST_ASPECT = 4
CELLS = (8, 128)  # the fewest and the most along a side of the coarsest level, where scales are physical
# Far below any real response in standard units, and far above float32's rounding.
FLOOR = 1e-4
# A foreground smaller than this share of a level is too little to describe, so the whole level stands in.
LEAST_FOREGROUND = 0.02
# Background lies in the lowest or the highest part of the range.
DARK, CLIPPED = 0.04, 0.99
# A darkest or brightest area smaller than this share of the image may be the lesion, and stays in.
LEAST_BACKGROUND = 0.03


class Level(NamedTuple):
    pixels: Array
    inside: Array  # the foreground, less a margin in which filters would answer to its edge


class Pyramid(NamedTuple):
    finest: Level  # the image's own pixels, unless there are more than FINEST_SIDE squared
    octaves: dict[int, Level]  # by side: 256, 128, 64 and 32
    # A value v stands for the grey level `zero + unit * v`. The unit is about the foreground's deviation.
    zero: float
    unit: float


def pyramid(image: Image, cell: float = 0) -> Pyramid:
    """With `cell`, a pixel of the coarsest level is that many of the image's, whatever the image's size."""
    image, (rows, columns) = _in_cells(image, cell) if cell else (image, _cells(image))

    def shape(side: int) -> tuple[int, int]:
        """Multiples of the coarsest level's shape, so that each octave halves exactly."""
        return rows * side // COARSEST_SIDE, columns * side // COARSEST_SIDE

    zero, top = extremes(image)
    # Shifting first keeps a flat image exactly flat, and faint detail on a high pedestal.
    finest = image - np.float32(zero)
    if image.size > (np.prod(shape(FINEST_SIDE)) if cell else FINEST_SIDE**2):
        finest = resampled(finest, *shape(FINEST_SIDE))
    finest /= (top - zero) or 1
    # Cubic interpolation overshoots at a hard edge.
    pixels = resampled(finest, *shape(256)).clip(0, 1)
    # The range is taken from a copy that is never enlarged, and so has no overshoot at all.
    low, high = percentiles(resampled(finest, *(min(n, 128) for n in finest.shape)), (0.5, 99.5)).tolist()
    span = max(high - low, FLOOR)
    foreground = _foreground(pixels, low + DARK * span)
    spread = float(cv2.meanStdDev(pixels, mask=foreground)[1].item()) + 0.01 * span
    pixels /= spread
    octaves = {}
    for side in (256, 128, 64):
        octaves[side] = _level(pixels, foreground)
        pixels = resampled(pixels, *shape(side // 2))
    # At this size the foreground's outline is the subject, so nothing is left out.
    octaves[COARSEST_SIDE] = _level(pixels, None)
    return Pyramid(_level(finest / spread, foreground), octaves, zero, (top - zero) * spread)


def chosen(inside: Array) -> Callable[[Array], Array]:
    """Gives the values inside, flattened. Often all are, and then it copies nothing."""
    if inside.all():
        return lambda values: values.ravel()
    places = np.flatnonzero(inside)
    return lambda values: values.take(places, mode="clip")  # twice as fast as checking the bounds


def _cells(image: Image) -> tuple[int, int]:
    stretch = np.clip(image.shape[0] / image.shape[1], 1 / LONGEST_ASPECT, LONGEST_ASPECT) ** 0.5
    return round(COARSEST_SIDE * stretch), round(COARSEST_SIDE / stretch)


def _in_cells(image: Image, cell: float) -> tuple[Image, tuple[int, int]]:
    """Trimmed to whole cells, and their number. One far from the usual size is scaled as far as it must be."""
    rows, columns = (int(np.clip(side / cell + 0.25, *CELLS)) for side in image.shape)
    top, left = (
        spare if 0 < (spare := side - round(count * cell)) < cell else 0
        for side, count in zip(image.shape, (rows, columns), strict=True)
    )
    return image[top // 2 :, left // 2 :][: image.shape[0] - top, : image.shape[1] - left], (rows, columns)


def _foreground(pixels: Image, dark: float) -> Array | None:
    """255 everywhere but in broad areas at either end of the range: background, padding and clipping. None for all."""
    foreground, least = np.full(pixels.shape, 255, np.uint8), LEAST_BACKGROUND * pixels.size
    for end in (pixels <= dark, pixels >= CLIPPED):
        if np.count_nonzero(end) >= least:
            broad = cv2.morphologyEx(end.view(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
            if cv2.countNonZero(broad) >= least:
                foreground *= broad == 0
    return foreground if LEAST_FOREGROUND * pixels.size <= cv2.countNonZero(foreground) < pixels.size else None


def _level(pixels: Array, foreground: Array | None) -> Level:
    if foreground is not None:
        covered = resampled(foreground, *pixels.shape) > 230
        inside = cv2.erode(covered.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
        if np.count_nonzero(inside) >= LEAST_FOREGROUND * inside.size:
            return Level(pixels, inside)
    return Level(pixels, np.ones(pixels.shape, bool))
