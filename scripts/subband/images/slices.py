"""The few slices that stand for a volume, where a method takes only pictures."""

from dataclasses import replace

import numpy as np

from subband.images.grids import steps, with_pixel
from subband.images.scan import Scan

MOST_SLICES = 3
CLEARLY_THICKER = 1.1


def slices_of(volume: Scan, count: int = MOST_SLICES) -> list[tuple[Scan, int]]:
    """Across the thick axis, with how often each was drawn. They part the mask, or else the contrast, equally."""
    spacing = steps(volume)
    axis = int(np.argmax(spacing * (CLEARLY_THICKER, 1, 1)))
    values = np.moveaxis(volume.values, axis + 1, 1)
    mask = None if volume.mask is None else np.moveaxis(volume.mask, axis, 0)
    sizes = np.array([plane.std() for plane in values[0]]) + 1e-12 if mask is None else mask.sum((1, 2))
    drawn = np.searchsorted(sizes.cumsum(), (np.arange(count) + 0.5) / count * sizes.sum())
    flat = replace(volume, labels=None, spacing=(spacing[axis], *np.delete(spacing, axis)))
    pixel = volume.pixel or min(np.delete(spacing, axis))
    return [
        (with_pixel(replace(flat, values=values[:, [z]], mask=None if mask is None else mask[[z]]), pixel), times)
        for z, times in zip(*np.unique(drawn, return_counts=True), strict=True)
    ]
