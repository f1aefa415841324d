"""A scan as a small colour picture with its outline: a volume in three planes."""

import cv2
import numpy as np

from subband.arrays import Array
from subband.images.preparation import bounding_box, cropped, resize, windowed
from subband.images.scan import RGB, Scan

OUTLINE = (0, 159, 230)  # orange, in OpenCV's order
GAP = 3


def scan_picture(scan: Scan, side: int) -> Array:
    """Eight bits in OpenCV's order of colours. Each plane is at most `side` pixels long, in true proportions."""
    if scan.mask is not None:
        box = bounding_box(scan.mask)
        margins = [max(2, (each.stop - each.start) // 3) for each in box]
        z, y, x = (slice(max(0, each.start - by), each.stop + by) for each, by in zip(box, margins, strict=True))
        scan = cropped(scan, (z, y, x))
    lengths = np.multiply(scan.shape, scan.spacing or 1)
    pixels = np.maximum(1, np.rint(lengths * side / lengths[(not scan.is_volume) :].max())).astype(int)
    planes = [_plane(scan, axis, *np.delete(pixels, axis)) for axis in range(3 if scan.is_volume else 1)]
    low, high = np.percentile(np.concatenate([values.ravel() for values, _ in planes]), (0.1, 99.9))
    height, pictures = max(len(values) for values, _ in planes), []
    for values, inside in planes:
        picture = np.rint(255 * windowed(values, low, high)).astype(np.uint8)
        pictures.append(
            np.pad(outlined(picture, inside), ((0, height - len(picture)), (0, GAP), (0, 0)), constant_values=255)
        )
    return np.hstack(pictures)[:, :-GAP]


def outlined(picture: Array, inside: Array) -> Array:
    contours, _ = cv2.findContours(inside.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.ascontiguousarray(picture), contours, -1, OUTLINE, 1)


def _plane(scan: Scan, axis: int, height: int, width: int) -> tuple[Array, Array]:
    """Across an axis, where the mask is largest or else in the middle; with the head at the top."""
    others = tuple(np.delete(range(3), axis))
    place = scan.shape[axis] // 2 if scan.mask is None else int(scan.mask.sum(axis=others).argmax())
    upright = np.s_[::-1] if axis else np.s_[:]
    channels = scan.values.take(place, axis + 1).astype(np.float32)
    shown = channels[::-1] if scan.channels == RGB else [channels.mean(axis=0)] * 3
    values = np.dstack([resize(np.ascontiguousarray(each[upright]), width, height) for each in shown])
    mask = np.zeros(channels.shape[1:]) if scan.mask is None else scan.mask.take(place, axis)[upright]
    return values, resize(mask.astype(np.float32), width, height) > 0.5
