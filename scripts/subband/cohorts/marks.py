"""Letters, calipers and outlines that were drawn onto a picture.

A mark is a small shape with edges far sharper than anything else in the picture, or a patch of colour on a grey
one. Away from the margins it must also be thin and at an end of the grey range, or it could be a lesion.
"""

import cv2
import numpy as np

from subband.arrays import Array
from subband.images.preparation import resize
from subband.images.scan import RGB, Scan

LONGEST = 768  # pixels a side; larger pictures are shrunk first
MARGIN = 0.22  # of each side
STEEP = 0.2  # of the grey range, within three pixels
STANDS_OUT = 2.5  # times the contrast that nine pixels in ten stay under
SHORTEST = 5  # pixels: specks are no marks
MOST = 0.04  # of the picture: more than this is its texture
CELLS = 3
PLACES = tuple(
    f"{row} {column}".replace("middle centre", "centre")
    for row in ("top", "middle", "bottom")
    for column in ("left", "centre", "right")
)


def find_marks(scan: Scan) -> Array:
    """True on the marks, in a copy of the picture that may be smaller."""
    grey = _shrunk(scan.grey())
    low, high = float(grey.min()), float(grey.max())
    if high == low or min(grey.shape) < 4 * SHORTEST:
        return np.zeros(grey.shape, bool)
    levels = cv2.convertScaleAbs(grey - low, alpha=255 / (high - low))
    return _strokes(levels) | _strokes(255 - levels) | _coloured(scan, grey.shape)


def marks_by_place(marks: Array, box: tuple[slice, slice] = np.s_[:, :]) -> list[float]:
    """The share of the picture that the marks within `box` cover, in each of PLACES."""
    (rows, columns), (top, left) = np.nonzero(marks[box]), (side.start or 0 for side in box)
    cells = (rows + top) * CELLS // marks.shape[0] * CELLS + (columns + left) * CELLS // marks.shape[1]
    return (np.bincount(cells, minlength=CELLS**2) / marks.size).tolist()


def _shrunk(image: Array) -> Array:
    factor = min(1, LONGEST / max(image.shape))
    return resize(image, *(max(1, round(side * factor)) for side in image.shape[::-1]))


def _strokes(levels: Array) -> Array:
    """The bright ones."""
    width = max(9, max(levels.shape) // 24) | 1
    above = cv2.morphologyEx(levels, cv2.MORPH_TOPHAT, np.ones((width, width), np.uint8))
    step = levels - cv2.erode(levels, np.ones((3, 3), np.uint8))
    usual = float(np.quantile(step[::2, ::2], 0.9))
    sharp = np.minimum(step, above) >= max(255 * STEEP, min(STANDS_OUT * usual, 255 * 2 * STEEP))
    found = np.zeros(levels.shape, bool)
    if not SHORTEST <= np.count_nonzero(sharp) <= MOST * levels.size:
        return found
    # Closing joins the dots of a dotted line's ends, and the strokes of a small, smoothed letter.
    joined = cv2.morphologyEx(sharp.view(np.uint8), cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
    _, parts, boxes, _ = cv2.connectedComponentsWithStats(joined | sharp.view(np.uint8))
    for part in 1 + np.flatnonzero(boxes[1:, 2:4].max(axis=1) >= SHORTEST):
        left, top, across, down, _ = boxes[part]
        box = np.s_[top : top + down, left : left + across]
        own = (parts[box] == part) & sharp[box]
        centre = np.divide((top + down / 2, left + across / 2), levels.shape)
        at_the_end = levels[box] >= 250
        is_drawn = at_the_end[own].mean() >= 0.5 and (at_the_end.mean() < 0.55 or min(across, down) <= 2)
        if own.sum() >= SHORTEST and (is_drawn or np.abs(centre - 0.5).max() > 0.5 - MARGIN):
            found[box] |= own
    return found


def _coloured(scan: Scan, shape: tuple[int, ...]) -> Array:
    if scan.channels == RGB:
        red, green, blue = scan.values[:, 0]
        chroma = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
        if np.mean(chroma[::2, ::2] > 0.04 * scan.full_scale) <= 2 * MOST:
            return _shrunk((chroma > 0.25 * scan.full_scale).astype(np.float32)) > 0.25
    return np.zeros(shape, bool)
