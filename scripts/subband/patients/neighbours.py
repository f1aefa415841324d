"""Nearest neighbours in about linear time, and the sets that links between them form."""

import numpy as np

from subband.arrays import Array

EXACT = 4000  # up to this many points, all are compared with all
HOMES = 3  # cells that a point is filed in, so that close points on a border still meet
BLOCK = 1024  # points compared at once


def unit(rows: Array) -> Array:
    """Each row at length 1, or at 0 if it has none."""
    return rows / np.sqrt(np.einsum("...i,...i", rows, rows)).clip(1e-12)[..., None]


def nearest(points: Array, owners: Array, count: int) -> tuple[Array, Array]:
    """For each point of length 1, the closest `count` of other owners, best first, and their cosines.

    Where there are too few, the cosine is -inf.
    """
    found = np.zeros((len(points), count), int)
    cosines = np.full(found.shape, -np.inf, np.float32)
    for cell, asking in _cells(points):
        inside = points[cell].astype(np.float32)
        for start in range(0, len(asking), BLOCK):
            rows = asking[start : start + BLOCK]
            agreement = points[rows].astype(np.float32) @ inside.T
            agreement[owners[rows, None] == owners[cell]] = -np.inf
            best, cosines[rows] = _largest(agreement, count)
            found[rows] = cell[best]
    return found, cosines


def components(count: int, first: Array, second: Array) -> Array:
    """A number for each of `count` items, shared by those that the links connect, and counted in the items' order."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    links = coo_array((np.ones(len(first), bool), (first, second)), (count, count))
    return csgraph.connected_components(links, directed=False)[1].astype(int)


def _largest(values: Array, count: int) -> tuple[Array, Array]:
    """Columns and values, which are spent. For a few, this is quicker than a partition."""
    rows, columns, largest = np.arange(len(values)), [], []
    for _ in range(count):
        columns.append(values.argmax(axis=1))
        largest.append(values[rows, columns[-1]])
        values[rows, columns[-1]] = -np.inf
    return np.transpose(columns), np.transpose(largest)


def _cells(points: Array) -> list[tuple[Array, Array]]:
    """The points filed in each cell, and those of them that lie closest to its centre."""
    if len(points) <= EXACT:
        return [(np.arange(len(points)),) * 2]
    count = int(np.sqrt(len(points)))
    # No stride, which could fall in step with each picture's landmarks.
    sample = points[np.random.default_rng(0).permutation(len(points))[: 30 * count]].astype(np.float32)
    centres = sample[:count]
    for _ in range(3):  # of k-means: the cells need only be of like size
        sums = np.zeros_like(centres)
        np.add.at(sums, (sample @ centres.T).argmax(axis=1), sample)
        centres = unit(sums)
    blocks = (points[start : start + BLOCK].astype(np.float32) for start in range(0, len(points), BLOCK))
    homes = np.concatenate([_largest(block @ centres.T, HOMES)[0] for block in blocks]).ravel()
    filed = np.split(np.argsort(homes, kind="stable"), np.bincount(homes).cumsum()[:-1])
    return [(places // HOMES, places[places % HOMES == 0] // HOMES) for places in filed]
