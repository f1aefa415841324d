"""Letters, calipers and outlines that were drawn onto a picture.

A mark is a small shape with abrupt edges that is drawn in one level, or in colour on a grey picture. Small letters are
smoothed and have no one level, so near the margins it is enough to be far finer than the surroundings. Away from the
margins a mark must be thin, or it could be a lesion.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from subband.arrays import Array
from subband.images.preparation import resize
from subband.images.scan import RGB, Scan

LONGEST = 768  # pixels a side; larger pictures are shrunk first
MARGIN = 0.22  # of each side
ABRUPT = 56  # of 255 levels, from one pixel to the next
FINE = ABRUPT * 2 // 3  # the same, for detail that is narrower than three pixels
ONE_LEVEL = 6  # what compression may leave of it
STANDS_OUT = 2.5  # times the fine detail that nine in ten of the pixels around it stay under
SHORTEST, FEWEST_PIXELS = 5, 8  # specks are no marks
MOST = 0.04  # of the picture: more than this is its texture
NEIGHBOURS = np.ones((3, 3), np.uint8)
CELLS = 3
PLACES = tuple(
    f"{row} {column}".replace("middle centre", "centre")
    for row in ("top", "middle", "bottom")
    for column in ("left", "centre", "right")
)


def find_marks(scan: Scan, grey: Array | None = None) -> Array:
    """True on the marks, in a copy of the picture that may be smaller. `grey` is the scan's, if it is at hand."""
    grey = _shrunk(scan.grey() if grey is None else grey)
    low, high = float(grey.min()), float(grey.max())
    if high == low or min(grey.shape) < 4 * SHORTEST:
        return np.zeros(grey.shape, bool)
    levels = cv2.convertScaleAbs(grey - low, alpha=255 / (high - low))
    return _strokes(levels) | _strokes(255 - levels) | _coloured(scan, grey.shape)


def marks_by_place(marks: Array, box: tuple[slice, slice] = np.s_[:, :]) -> list[float]:
    """The share of the picture that the marks within `box` cover, in each of PLACES."""
    (rows, columns), (top, left) = _places(marks[box]), (side.start or 0 for side in box)
    cells = (rows + top) * CELLS // marks.shape[0] * CELLS + (columns + left) * CELLS // marks.shape[1]
    return (np.bincount(cells, minlength=CELLS**2) / marks.size).tolist()


def _places(pixels: Array) -> tuple[Array, Array]:
    """As `np.nonzero`, which takes ten times as long."""
    return np.divmod(np.flatnonzero(pixels), pixels.shape[1])


def _shrunk(image: Array) -> Array:
    factor = min(1, LONGEST / max(image.shape))
    return resize(image, *(max(1, round(side * factor)) for side in image.shape[::-1]))


def _strokes(levels: Array) -> Array:
    """The bright ones."""
    found, step = np.zeros(levels.shape, bool), levels - cv2.erode(levels, NEIGHBOURS)
    if step.max() < FINE:
        return found
    fine, edges = cv2.morphologyEx(levels, cv2.MORPH_TOPHAT, NEIGHBOURS), step >= ABRUPT
    if np.count_nonzero(edges) >= FEWEST_PIXELS:
        width = max(9, max(levels.shape) // 24) | 1
        edges &= cv2.morphologyEx(levels, cv2.MORPH_TOPHAT, np.ones((width, width), np.uint8)) >= ABRUPT
    # One level stands out even among abrupt tissue, so the brightest pixels are tried alone as well.
    for pixels in (edges & (levels >= 255 - ONE_LEVEL), fine >= FINE, edges):
        if not FEWEST_PIXELS <= np.count_nonzero(pixels) <= 3 * MOST * levels.size:
            continue
        parts = cv2.connectedComponents(pixels.view(np.uint8))[1]
        for part, top, left, down, across in _shapes(pixels, parts, levels):
            box = np.s_[max(0, top - 4) : top + down + 4, max(0, left - 4) : left + across + 4]
            from_middle = max(
                abs((top + down / 2) / len(levels) - 0.5), abs((left + across / 2) / levels.shape[1] - 0.5)
            )
            own = parts[box] == part
            is_marginal = from_middle > 0.5 - MARGIN and max(down, across) < max(levels.shape) / 4
            if _is_drawn(own, levels[box], step[box], is_marginal) or (is_marginal and _is_lettering(own, fine[box])):
                found[box] |= own
    return found


def _shapes(pixels: Array, parts: Array, levels: Array) -> Iterator[tuple[int, ...]]:
    """The number, top, left, height and width of each part that is no speck or line, and touches no edge."""
    y, x = _places(pixels)
    part = parts[y, x]
    if not (is_large := np.bincount(part) >= FEWEST_PIXELS).any():
        return
    points, ends = np.column_stack([x, y]).astype(np.int32)[np.argsort(part, kind="stable")], np.bincount(part).cumsum()
    for number in np.flatnonzero(is_large & ~_are_lines(y, x, part, levels)).tolist():
        left, top, across, down = cv2.boundingRect(points[ends[number - 1] : ends[number]])
        if max(down, across) >= SHORTEST and 0 < top < len(levels) - down and 0 < left < levels.shape[1] - across:
            yield number, top, left, down, across


def _are_lines(y: Array, x: Array, part: Array, levels: Array) -> Array:
    """As vessels, hairs and pieces of edges are. Letters and calipers have corners, or are long and all white."""
    sizes = np.bincount(part).clip(1)
    down, across = (each - (np.bincount(part, each) / sizes)[part] for each in (y, x))
    yy, xx, xy = (np.bincount(part, each) / sizes for each in (down**2, across**2, down * across))
    middle, gap = (yy + xx) / 2, np.hypot((yy - xx) / 2, xy)
    is_ruled = (np.bincount(part, levels[y, x] < 255) == 0) & (sizes >= 3 * SHORTEST)
    return (middle - gap < np.maximum(1, 0.08 * (middle + gap))) & ~is_ruled


def _is_drawn(own: Array, levels: Array, step: Array, is_marginal: bool) -> bool:
    level = np.sort(levels[own])[own.sum() * 3 // 4]
    alike = np.abs(levels.astype(int) - level) <= ONE_LEVEL // 2
    if np.count_nonzero(alike & own) < max(FEWEST_PIXELS, 0.6 * own.sum()):
        return False
    # Saturated tissue fades out, and has a body.
    rim = (cv2.dilate(alike.view(np.uint8), NEIGHBOURS) > alike) & (cv2.dilate(own.view(np.uint8), NEIGHBOURS) > 0)
    is_abrupt = rim.any() and level - np.median(levels[rim]) >= ABRUPT
    return bool(
        is_abrupt and (is_marginal or np.count_nonzero(alike) < 1.5 * np.count_nonzero(alike & (step >= ABRUPT)))
    )


def _is_lettering(own: Array, fine: Array) -> bool:
    around = np.sort(fine[cv2.dilate(own.view(np.uint8), NEIGHBOURS) == 0])
    return bool(len(around) and fine[own].mean() >= max(ABRUPT, STANDS_OUT * int(around[len(around) * 9 // 10])))


def _coloured(scan: Scan, shape: tuple[int, ...]) -> Array:
    if scan.channels == RGB:
        colours = scan.values[:, 0]
        is_grey = np.mean(np.ptp(colours[:, ::2, ::2].copy(), axis=0) > 0.04 * scan.full_scale) <= 2 * MOST
        if is_grey and (vivid := np.ptp(colours, axis=0) > 0.25 * scan.full_scale).any():
            return _shrunk(vivid.astype(np.float32)) > 0.25
    return np.zeros(shape, bool)
