"""Where voxels lie, and how large they are. Steps are rows of millimetres, one for each of z, y and x."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np

from subband.arrays import Array
from subband.images.scan import Scan

SQUARE_WITHIN = 0.01
SAME_WITHIN = 0.05  # voxels
COPIED_UP_TO = 400_000_000  # bytes; a larger volume is turned as a view


def placed(scan: Scan, steps: Array, origin: Array) -> Scan:
    spacing = np.sqrt((steps**2).sum(axis=1))
    if not np.isfinite(origin).all() or not abs(np.linalg.det(steps)) > 1e-3 * spacing.prod():
        return scan  # a header that is wrong here does not make the voxels unusable
    z, y, x = map(tuple, (steps / spacing[:, None] + 0.0).tolist())
    return replace(
        scan, spacing=tuple(spacing.tolist()), origin=tuple(origin.tolist()), directions=(z, y, x), is_placed=True
    )


def steps_of(scan: Scan) -> Array:
    return np.array(scan.directions) * np.array(scan.spacing or (1, 1, 1))[:, None]


def canonical(scan: Scan) -> Scan:
    """Flipped and permuted so that z, y and x point as nearly as they can to the head, the back and the left.

    A single slice stays a picture, with the head at the top.
    """
    if not scan.is_placed or (scan.directions == Scan.directions and (scan.shape[0] == 1 or min(scan.shape) > 1)):
        return scan
    directions = np.array(scan.directions)[:, ::-1]

    def flips(order: tuple[int, ...]) -> Array:
        return np.where(directions[order, range(3)] < 0, -1, 1)

    def fit(order: tuple[int, ...]) -> tuple[float, list[float]]:
        """The directions themselves break a tie at 45 degrees, so that the stored order never does."""
        upright = directions[list(order)] * flips(order)[:, None]
        return round(upright.trace(), 4), upright.round(4).ravel().tolist()

    best = max(permutations(range(3)), key=fit)
    axes = (flips(best) * (np.array(best) + 1)).tolist()
    if 1 in scan.shape and scan.shape[best[0]] > 1:
        flat = axes.pop(next(place for place in (1, 2) if scan.shape[best[place]] == 1))
        axes = [flat, -axes[0], axes[1]]
    steps, order, signs = steps_of(scan), np.abs(axes) - 1, np.sign(axes)
    origin = scan.origin + ((np.array(scan.shape)[order] - 1) * (signs < 0)) @ steps[order]
    values = turned(scan.values, tuple(axes))
    values = np.ascontiguousarray(values) if values.nbytes <= COPIED_UP_TO else values
    scan = replace(scan, values=values, header=replace(scan.header, axes=tuple(axes)))
    return placed(scan, steps[order] * signs[:, None], origin)


def turned(values: Array, axes: tuple[int, ...]) -> Array:
    """`values` has axes (channel, z, y, x), and `axes` is as in the header."""
    flipped = tuple(place + 1 for place, axis in enumerate(axes) if axis < 0)
    return np.flip(values.transpose(0, *map(abs, axes)), flipped)


def same_grid(first: Scan, second: Scan) -> bool:
    if first.shape != second.shape:
        return False
    drift = np.abs(np.subtract(first.origin, second.origin)) + first.shape @ np.abs(steps_of(first) - steps_of(second))
    return bool(drift.max() < SAME_WITHIN * min(first.spacing or (1,)))


def on_grid(labels: Array, own: Scan, scan: Scan) -> Array:
    """From the grid of `own` to that of `scan`: each voxel takes the label at its centre."""
    if same_grid(own, scan):
        return labels
    from scipy.ndimage import affine_transform

    moved = np.zeros(scan.shape, labels.dtype)
    spans = [np.flatnonzero(labels.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    if not len(spans[0]):
        return moved
    to_own = np.linalg.inv(steps_of(own))
    matrix, offset = steps_of(scan) @ to_own, np.subtract(scan.origin, own.origin) @ to_own
    own_corners = np.array(list(product(*((span[0] - 1, span[-1] + 1) for span in spans))))
    corners = (own_corners - offset) @ np.linalg.inv(matrix)
    low, high = np.clip([np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0)) + 1], 0, scan.shape).astype(int)
    if (high > low).all():
        # The nudge keeps rounding errors from deciding for a centre that lies between two voxels.
        start = low @ matrix + offset + 1e-3
        box = affine_transform(labels, matrix.T, start, tuple(high - low), order=0, mode="grid-constant")
        moved[tuple(map(slice, low, high))] = box
    return moved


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
