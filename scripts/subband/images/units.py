"""Which intensities mean something by themselves, and a level to divide the others by."""

from collections.abc import Sequence

import numpy as np

from subband.arrays import Array
from subband.images.scan import Scan
from subband.transforms.axes import spread_over

HU, PET = "HU", "PET"
USUAL_LEVEL = 0.5  # of tissue, once the gain is removed
MOST_VALUES = 64_000  # from which a scan's levels are taken


def likely_units(modality: str, stated: str, levels: Sequence[float], pixel: float, *, is_volume: bool) -> str:
    """Of a scan in its own units, whose percentiles 0.5, 50 and 99.5 are `levels`. NIfTI names no modality."""
    if modality or stated or not is_volume:
        return {"CT": HU, "PT": PET}.get(modality, stated)
    low, median, high = levels
    if -1100 < low < -50 and -150 < median < 250 and high < 3100:  # fat beside soft tissue
        return HU
    is_uptake = pixel >= 2 and low > -0.01 and 1.5 < high < 60 and median < high / 3  # SUV, in coarse voxels
    return PET if is_uptake else ""


def units_of(scan: Scan) -> str:
    """Judged by this one scan. A study judges by all."""
    modality, levels = scan.header.tags.get("Modality", ""), (0, 0, 0)
    if not (modality or scan.units):
        levels = np.percentile(_thinned(scan), (0.5, 50, 99.5)).tolist()
    return likely_units(modality, scan.units, levels, pixel_of(scan), is_volume=scan.is_volume)


def pixel_of(scan: Scan) -> float:
    """The spacing within a slice, whichever axis is the thick one; 0 if unknown."""
    if scan.spacing is None:
        return 0
    return sorted(scan.spacing)[1] if scan.is_volume else min(scan.spacing[1:])


def gain_of(scan: Scan) -> float:
    """From the mean level, with each value weighted by itself, so that a black background does not count."""
    values = np.abs(_thinned(scan)) / scan.full_scale
    return float((values @ values) / values.sum() / USUAL_LEVEL) if values.any() else 1


def _thinned(scan: Scan) -> Array:
    most = round(MOST_VALUES ** (1 / (2 + scan.is_volume)))
    z, y, x = np.ix_(*(spread_over(length, most) for length in scan.shape))
    return scan.values[:, z, y, x].ravel().astype(float)
