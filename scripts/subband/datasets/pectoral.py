"""Find the pectoral muscle in the corner of an oblique mammogram, by seeded region growing.

Muscle and dense tissue have the same grey, so a region grown on grey alone leaks. So a curve is first fitted
to the muscle's edge. It places the seeds, sets each row's tolerance, and fences the region in.
"""

from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from subband.arrays import Array, Image

# Lengths are in pixels of a working copy of the quadrant with this many rows.
ROWS = 128
MARGIN = 3  # the region's border settles within this distance of the curve

# The curves that are tried: every top column, with each of these slopes and bends.
NARROWEST = 4
SLOPES = np.tan(np.radians(np.arange(4, 52, 1.5)))  # columns per row, at the top
BENDS = (-0.3, -0.15, 0, 0.15, 0.3, 0.45)  # share of the slope that is lost by mid-height
WIDEST_FOOT = 0.5  # share of the breast's width in the last row; a curve beyond it follows the gland

DIRECTION_STEP = np.radians(5)
DIRECTIONS = np.arange(14, dtype=np.float32) * np.float32(DIRECTION_STEP)  # of an edge, from the vertical
DIRECTION_TOLERANCE = 0.35  # radians
CLEAR_FALL = 0.006  # grey per pixel; a steeper fall counts little more, so that length wins over contrast
DARKEST_TISSUE = 0.15  # the skin line is darker, and must not pass for the muscle's edge
SHORT_EDGE = 20  # added to each curve's length, so that a few lucky pixels do not win
LEAST_EVIDENCE = 2.0  # a film whose best curve scores less shows no muscle


def find_muscle(quadrant: Image, triangle: Array) -> Array:
    """The muscle as a mask within `triangle`, empty if none shows. The chest wall is at column 0."""
    height, width = quadrant.shape
    columns = round(width * ROWS / height)
    if columns <= NARROWEST:
        return np.zeros_like(triangle)
    smooth = cv2.GaussianBlur(cv2.resize(quadrant, (columns, ROWS), interpolation=cv2.INTER_AREA), (0, 0), 1)
    edge = _fit_edge(smooth)
    if edge is None:
        return np.zeros_like(triangle)
    widths = cv2.resize(_grow(smooth, edge) * (width / columns), (1, height))
    return triangle & (np.arange(width) + 0.5 < widths)


def _edge_votes(smooth: Array) -> Array:
    """How clearly grey falls across an edge at each pixel, at most 1. Axes (direction, row, column)."""
    across, down = (-cv2.Sobel(smooth, cv2.CV_32F, dx, dy, scale=1 / 8) for dx, dy in ((1, 0), (0, 1)))
    fall = np.hypot(across, down)
    # The breast fades steadily towards the skin. An edge is a fall that stands out from its surroundings.
    ridge = fall - 0.7 * cv2.blur(cv2.erode(fall, np.ones((1, 7), np.uint8)), (5, 5))
    inside = cv2.erode(smooth, np.ones((3, 9), np.uint8)) > DARKEST_TISSUE
    turn = (np.arctan2(down, across) - DIRECTIONS[:, None, None]) / DIRECTION_TOLERANCE
    # A fall in any other direction counts slightly against the edge.
    return inside * ridge / (np.abs(ridge) + CLEAR_FALL) * (np.exp(-(turn**2)) - 0.1)


@cache
def _curves(columns: int) -> tuple[Array, Array, Array, Array]:
    """The top columns; by (shape, row), how far a curve lies left of its top, and which way it runs; their lengths."""
    rows, tops = np.arange(ROWS), np.arange(NARROWEST, columns)
    slopes, bends = (grid.reshape(-1, 1) for grid in np.meshgrid(SLOPES, BENDS))
    shifts = slopes * (rows - bends * rows**2 / ROWS)
    angles = np.arctan(slopes * (1 - 2 * bends * rows / ROWS))
    lengths = np.array([np.searchsorted(shift, tops) for shift in shifts])
    return tops, shifts, np.rint(angles / DIRECTION_STEP).astype(int), lengths


def _fit_edge(smooth: Array) -> Array | None:
    """The column, in each row, of the parabola that gathers the most votes for its length."""
    tops, shifts, directions, lengths = _curves(smooth.shape[1])
    # A curve that has passed the chest wall gathers no votes.
    padding = int(shifts.max()) + 1
    votes = np.pad(_edge_votes(smooth), ((0, 0), (0, 0), (padding, 0)))
    starts = padding + NARROWEST - np.rint(shifts).astype(int)
    windows = sliding_window_view(votes, len(tops), axis=2)
    totals = sum(windows[directions[:, row], row, starts[:, row]] for row in range(ROWS))  # stays in the cache
    tapers = tops - shifts[:, -1:] <= WIDEST_FOOT * np.count_nonzero(smooth[-1])
    scores = tapers * totals / np.sqrt(lengths + SHORT_EDGE)

    shape, top = np.unravel_index(scores.argmax(), scores.shape)
    return tops[top] - shifts[shape] if scores[shape, top] >= LEAST_EVIDENCE else None


def _grow(smooth: Array, edge: Array) -> Array:
    """The grown region's width in each row, as a column vector.

    The seeds are the corner and all that lies well inside the edge. A neighbour joins if it is brighter than
    the tissue beyond the edge by 30% of that row's step from tissue to muscle.
    """
    rows, columns = np.arange(ROWS)[:, None], np.arange(smooth.shape[1])
    inner, outer = edge[:, None] - MARGIN, edge[:, None] + MARGIN
    muscle, tissue = (smooth[rows, np.rint(at).astype(int).clip(0, columns[-1])] for at in (inner, outer))
    darkest = cv2.blur(tissue + 0.3 * (muscle - tissue), (1, 9))
    admitted = (columns < inner) | ((smooth > darkest) & (columns < outer))
    _, regions = cv2.connectedComponents(admitted.view(np.uint8), connectivity=4)
    return cv2.blur((regions == regions[0, 0]).sum(axis=1, keepdims=True, dtype=np.float32), (1, 7))
