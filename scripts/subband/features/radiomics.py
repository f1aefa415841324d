"""The standard IBSI features, computed by pyradix. Needs the optional extra `radiomics`."""

from functools import partial
from importlib.util import find_spec

import numpy as np

from subband.errors import InputError
from subband.features.method import Takes
from subband.features.regions import by_part
from subband.images.grids import coarsened, steps
from subband.images.preparation import bounding_box, cropped, one_channel, scaled
from subband.images.scan import Scan
from subband.images.units import HU, units_of
from subband.transforms.parameters import check_count
from subband.transforms.pooling import Named

SUMMARY = "the standard radiomics features of shape, intensity and texture, as the IBSI defines them (pyradix)"
CITATION = "Zwanenburg A et al. The Image Biomarker Standardization Initiative. Radiology 2020;295:328-338"
TAKES = Takes(volumes=True, mask=True, libraries=("pyradix",))

HU_WIDTH = 25


def describe(scan: Scan, bins: int = 32, bin_width: float | None = None) -> Named:
    """CT is binned by a fixed width, as is anything for which one is given, and the rest into `bins` bins."""
    if not find_spec("pyradix"):
        raise InputError('the `radiomics` method needs pyradix: pip install ".[radiomics]"')
    check_count("bins", bins, 2)
    width = bin_width or (HU_WIDTH if (scan.units if scan.pixel else units_of(scan)) == HU else None)
    return by_part(scan, partial(_features, bins=bins, width=width))


def _features(scan: Scan, bins: int, width: float | None) -> Named:
    from pyradix import Params, RadixExtractor, Volume

    is_volume = scan.is_volume
    if scan.mask is not None:
        scan = cropped(scan, bounding_box(scan.mask, 1))
    scan = scaled(one_channel(coarsened(scan, 0), "luma"))
    mask = np.ones(scan.shape, bool) if scan.mask is None else scan.mask
    inside, spacing = scan.values[0][mask], steps(scan)
    if not (width or scan.pixel) and np.ptp(inside) < bins and not (inside % 1).any():
        width = 1  # it is binned already
    if not is_volume:
        spacing[0] = scan.pixel or spacing[1]  # a picture's thickness is no part of its shape
    arrays = [scan.values[0], mask]
    if inside.size == 1:  # pyradix refuses a single voxel, but takes its halves
        arrays, spacing = [each.repeat(2, axis=2) for each in arrays], spacing / (1, 1, 2)
    params = Params(mode="ibsi", minimum_roi_dimensions=1, **({"bin_width": width} if width else {"bin_count": bins}))
    image, region = (Volume(each, tuple(spacing), (0, 0, 0), ()) for each in arrays)
    values = RadixExtractor(params=params).extract(image, region).values
    # Some are undefined for a flat region, or a single voxel.
    return {name.removeprefix("original_"): value if np.isfinite(value) else 0 for name, value in values.items()}
