"""Where nothing names the patients, gather the images that could give each other away."""

from typing import NamedTuple

import numpy as np

from subband.arrays import Array
from subband.patients.neighbours import nearest, unit

NEIGHBOURS, CROWD = 6, 12
TIGHT = 0.4  # of the usual squared distance within a class: so close that the images are probably one person's
APART = 0.6  # of that to the CROWD-th neighbour: a dense kind of image is not one person
ISLAND = 0.1  # the share of a set's links that may leave it


class Bar(NamedTuple):
    """What a merger must meet."""

    excess: float  # links between the two sets, over those that chance would put there
    groups: int  # that each class keeps
    share: float  # of a class that one group may hold


FAR = Bar(1.5, 5, 1 / 3)


def with_look_alikes(groups: Array, unknown: Array, points: Array, classes: Array) -> Array:
    """Merge the groups of `unknown` rows with their look-alikes, but no two groups that hold known patients.

    Links ignore the classes. These only stop a merger that would leave one with too few groups.
    """
    points = unit(points)
    found, cosines = nearest(points, groups, CROWD)
    crowd, cosines = 1 - cosines[:, -1], cosines[:, :NEIGHBOURS]
    rows, ranks = np.nonzero(np.isfinite(cosines) & (unknown & points.any(axis=1))[:, None])
    usual = np.array([1 - np.square(points[classes == each].mean(axis=0)).sum() for each in range(classes.max() + 1)])
    distances = (1 - cosines[rows, ranks]).clip(1e-6)
    # A neighbour much farther than the nearest says little: an image may have only one or two of its own kind.
    weights = (1 - cosines[rows, 0]).clip(1e-6) / distances / (1 + ranks)
    tight = (distances < TIGHT * usual[classes[rows]]) & (distances < APART * crowd[rows])
    first, second = rows, found[rows, ranks]
    degrees = np.bincount(np.append(first, second), np.tile(weights, 2), len(groups))

    def merged(groups: Array, links: Array | slice, bar: Bar) -> Array:
        return _merged(groups, (first[links], second[links], weights[links]), degrees, ~unknown, classes, bar)

    groups = merged(groups, tight, FAR)
    # A person with many images is an island, which hardly any link leaves.
    regions = merged(groups, np.s_[:], FAR)
    leaving = weights * (regions[first] != regions[second])
    shores = np.bincount(regions[np.append(first, second)], np.tile(leaving, 2), len(groups))
    islands = shores < ISLAND * np.bincount(regions, degrees, len(groups))
    groups = np.where(islands[regions], regions, groups)
    # Any cohort has neighbours, so the rest are followed only a little way.
    root = np.sqrt(len(groups))
    return merged(groups, np.s_[:], Bar(np.clip(len(groups) / 10, root, 2 * root), 10, 1 / 5))


def _merged(groups: Array, links: tuple[Array, ...], degrees: Array, known: Array, classes: Array, bar: Bar) -> Array:
    """Agglomerate by links over expected links (Bonald et al. 2018), the best pairs first."""
    first, second, weights = links
    size = groups.max() + 1
    counts = np.zeros((size, classes.max() + 1), int)
    np.add.at(counts, (groups, classes), 1)
    spare, most = np.count_nonzero(counts, axis=0) - bar.groups, counts.sum(axis=0) * bar.share
    named = np.bincount(groups, known, size) > 0
    while True:
        low, high = np.sort([groups[first], groups[second]], axis=0).astype(np.int64)
        pairs, pair = np.unique(low * size + high, return_inverse=True)
        low, high = np.divmod(pairs, size)
        volume = np.bincount(groups, degrees, size)
        scores = np.bincount(pair, weights) * volume.sum() / (volume[low] * volume[high])
        # Were only mergers within a class barred, those across classes would rid an image of its misleading
        # neighbours and leave it the helpful ones, and the score would rise.
        room, sizes = np.where(counts > 0, most * (spare > 0), np.inf).min(axis=1), counts.sum(axis=1)
        allowed = (sizes[low] + sizes[high] <= np.minimum(room[low], room[high])) & ~(named[low] & named[high])
        (open_,) = np.nonzero((low != high) & (scores > bar.excess) & allowed)
        if not len(open_):
            return groups
        target, seen = np.arange(size), set[int]()
        # Pairs far below the best wait, lest they take the room that a better merger needs.
        best = open_[scores[open_] >= scores[open_].max() / 2]
        best = best[np.argsort(-scores[best], kind="stable")]
        for a, b in zip(low[best].tolist(), high[best].tolist(), strict=True):
            if a not in seen and b not in seen and (spare[counts[a] + counts[b] > 0] > 0).all():
                target[b], named[a] = a, named[a] or named[b]
                spare -= (counts[a] > 0) & (counts[b] > 0)
                counts[a] += counts[b]
            seen |= {a, b}
        groups = target[groups]
