"""The size and form of the mask's outline. It never sees the intensities."""

import numpy as np

from subband.errors import InputError
from subband.features.method import Takes
from subband.images.preparation import bounding_box
from subband.images.scan import Scan
from subband.transforms.outline import outline_statistics
from subband.transforms.pooling import Named

SUMMARY = "the size, proportions, convexity and roughness of the mask's outline"
CITATION = ""
TAKES = Takes(volumes=True, colour=True, mask=True)


def describe(scan: Scan) -> list[float]:
    return list(_features(scan).values())


def names() -> list[str]:
    return list(_features(Scan(np.zeros((1, 1, 1, 1)), mask=np.ones((1, 1, 1), bool))))


def _features(scan: Scan) -> Named:
    if scan.mask is None:
        raise InputError("the method `shape` describes a mask, and there is none. Give masks, or leave it out.")
    mask, spacing = scan.mask[bounding_box(scan.mask)], np.array(scan.spacing or (1, scan.aspect, 1), float)
    return outline_statistics(mask, spacing) if scan.is_volume else outline_statistics(mask[0], spacing[1:])
