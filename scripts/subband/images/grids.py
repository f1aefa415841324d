"""A scan on another grid, with its masks."""

import math
from dataclasses import replace

import numpy as np

from subband.arrays import Array
from subband.images.scan import Scan
from subband.transforms.axes import along_axes, averaging, is_most

MOST_CELLS = {2: 1024, 3: 256}  # along an axis, of what is filtered
WORTH_AVERAGING = 1.5  # times finer than is needed
MOST_PIXELS = 2048**2  # to which a picture is enlarged


def steps(scan: Scan) -> Array:
    """Along z, y and x: millimetres, or else pixels."""
    return np.array(scan.spacing or (1, 1, 1), float)


def coarsened(scan: Scan, pixel: float) -> Scan:
    """Averaged along each axis that is much finer than `pixel`, or too long. No float copy of the whole is made."""
    cells, most = [], MOST_CELLS[2 + scan.is_volume]
    for length, finer in zip(scan.shape, (pixel / steps(scan)).tolist(), strict=True):
        fewer = max(2, math.ceil(length / finer - 1e-3)) if finer >= WORTH_AVERAGING else length
        cells.append(min(fewer, length, most))
    return regridded(scan, tuple(cells))


def with_pixel(picture: Scan, pixel: float) -> Scan:
    """With square pixels of that size, to within half a pixel over the whole."""
    sides = steps(picture)[1:] * picture.shape[1:] / pixel
    sides *= min(1, (max(MOST_PIXELS, picture.values[0].size) / sides.prod()) ** 0.5)
    return regridded(picture, (1, *sides.round().clip(1).astype(int).tolist()))


def regridded(scan: Scan, shape: tuple[int, ...]) -> Scan:
    """The same field in `shape` voxels. Where the spacing was unknown, it is then in the former pixels."""
    if shape == scan.shape:
        return scan
    values, mask, labels = np.stack([_resampled(channel, shape) for channel in scan.values]), None, None
    if scan.mask is not None:
        mask = is_most(_resampled(scan.mask, shape))
    if scan.labels is not None and mask is not None:
        labels, most = np.zeros(shape, scan.labels.dtype), np.zeros(shape, np.float32)
        for value in scan.mask_values:
            shares = _resampled(scan.labels == value, shape).round(3)
            labels[mask & (shares > most)] = value
            np.maximum(most, shares, out=most)
    coarser = steps(scan) * scan.shape / shape
    origin = scan.origin + (coarser - steps(scan)) / 2 @ np.array(scan.directions)
    return replace(scan, values=values, mask=mask, labels=labels, spacing=tuple(coarser.tolist()), origin=tuple(origin))


def _resampled(values: Array, shape: tuple[int, ...]) -> Array:
    if len(values) > 1:
        return along_axes(values, list(map(averaging, values.shape, shape)))
    from PIL import Image

    # Lanczos keeps the sharpness that averaging would lose, so the former spacing hardly shows.
    kernel = Image.Resampling.BILINEAR if values.dtype == bool else Image.Resampling.LANCZOS
    plane = values[0].astype(np.float32, copy=False)
    return np.asarray(Image.fromarray(plane).resize((shape[2], shape[1]), kernel)).clip(plane.min(), plane.max())[None]
