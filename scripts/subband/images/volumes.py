"""What the readers of volumes share."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.pixels import finite, integer_depth
from subband.images.scan import Header, Scan

SLAB = 2**22  # values that are converted at a time


def stacked(slabs: Iterable[Array], depth: int) -> Array:
    """Join slabs with axes (channel, z, y, x) along z. Whole numbers stay in 16 bits, which halves a CT's memory."""
    values, filled = np.empty(0), 0
    for slab in map(_narrowed, slabs):
        if not filled or not np.can_cast(slab.dtype, values.dtype):
            dtype = np.dtype(np.float32) if filled else slab.dtype
            wider = np.empty((len(slab), depth, *slab.shape[2:]), dtype)
            if filled:
                wider[:, :filled] = values[:, :filled]
            values = wider
        values[:, filled : filled + slab.shape[1]] = slab
        filled += slab.shape[1]
    return values


def slab_depth(rows: int, columns: int) -> int:
    return max(1, SLAB // (rows * columns))


def check_one_volume(extra: Iterable[int]) -> None:
    """`extra` is the size of each axis after the third."""
    if (count := math.prod(extra)) > 1:
        raise InputError(
            f"a 4-D file with {count} volumes, such as time points, echoes or layers. "
            "Save the one that you want as a 3-D file."
        )


def stored_header(format: str, dtype: np.dtype) -> Header:
    if dtype.kind not in "iuf":
        raise InputError(f"values of type {dtype} are no grey levels. Save integers or floats.")
    if dtype.kind == "f":
        return Header(format, "float")
    return Header(format, integer_depth(8 * dtype.itemsize, signed=dtype.kind == "i"), stored_bits=8 * dtype.itemsize)


def with_units(scan: Scan) -> Scan:
    """These formats name no modality. Only CT has much at the level of air or lung, and nothing to mirror it."""
    if scan.values.dtype.kind == "u":
        return scan
    sample = scan.values.flat[:: 1 + scan.values.size // 50_000 * 2] if scan.values.size > 200_000 else scan.values
    ranges = ((-1100, -600), (600, 1100), (-1900, -1200))
    air, mirrored, lower = (int(np.count_nonzero((sample >= low) & (sample <= high))) for low, high in ranges)
    return replace(scan, units="HU") if air > max(0.002 * sample.size, 2 * mirrored, 5 * lower) else scan


def _narrowed(slab: Array) -> Array:
    if slab.dtype.kind in "iu" and slab.itemsize <= 2:
        return slab.astype(slab.dtype.newbyteorder("="), copy=False)
    with np.errstate(invalid="ignore"):
        whole = slab.astype(np.int16)
    return whole if np.array_equal(whole, slab) else finite(slab)
