"""The size and form of the mask's outline. It never sees the intensities."""

import numpy as np

from subband.features.method import Takes
from subband.features.regions import by_part, mask_of, own_axes
from subband.images.grids import steps
from subband.images.preparation import bounding_box
from subband.images.scan import Scan
from subband.transforms.outline import outline_statistics
from subband.transforms.pooling import Named

SUMMARY = "the size, proportions, convexity and roughness of the mask's outline"
CITATION = ""
TAKES = Takes(volumes=True, colour=True, mask=True)


def describe(scan: Scan) -> Named:
    size, found = np.count_nonzero(mask_of(scan, "shape")), by_part(scan, _outline)
    if scan.labels is not None:
        for value, name in zip(scan.mask_values, scan.mask_names, strict=True):
            share = np.count_nonzero(scan.labels == value) / size
            found |= {f"label_{name}_share": share, f"label_{name}_present": float(share > 0)}
    return found


def _outline(scan: Scan) -> Named:
    mask = mask_of(scan, "shape")
    mask, spacing = own_axes(scan, mask[bounding_box(mask)]), steps(scan) * (1, 1 if scan.spacing else scan.aspect, 1)
    return outline_statistics(mask, spacing[-mask.ndim :])
