"""Where pixels lie, and how large they are."""

from dataclasses import replace

import numpy as np

from subband.arrays import Array
from subband.images.scan import Scan

SQUARE_WITHIN = 0.01


def square_pixels(scan: Scan) -> Scan:
    """A picture in its true proportions: the coarser axis is stretched. Masks follow."""
    aspect = scan.spacing[1] / scan.spacing[2] if scan.spacing else scan.aspect
    if scan.is_volume or abs(aspect - 1) <= SQUARE_WITHIN:
        return scan
    import cv2

    _, rows, columns = scan.shape
    height, width = round(rows * max(aspect, 1)), round(columns / min(aspect, 1))
    planes = [cv2.resize(plane.astype(np.float32), (width, height)) for plane in scan.values[:, 0]]

    def nearest(marks: Array | None) -> Array | None:
        y, x = (((np.arange(new) + 0.5) * old / new).astype(int) for old, new in ((rows, height), (columns, width)))
        return None if marks is None else marks[:, y][:, :, x]

    spacing = scan.spacing and (scan.spacing[0], *2 * (min(scan.spacing[1:]),))
    values, mask, labels = np.stack(planes)[:, None], nearest(scan.mask), nearest(scan.labels)
    return replace(scan, values=values, mask=mask, labels=labels, spacing=spacing, aspect=1)
