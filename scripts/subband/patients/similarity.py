"""Find the pictures that are copies of each other.

Landmarks that look the same however they are turned propose a few partners for each picture, and how to lay them over
it. Two pictures are copies if their fine detail then agrees, and far better than within any crowd that they are in.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from subband.arrays import Array
from subband.patients.alignment import displacement, distance, fitted, squared
from subband.patients.fingerprint import HARMONICS, RADII, Fingerprint
from subband.patients.neighbours import components, nearest, unit
from subband.phrases import listed
from subband.workers import side_by_side

MATCHES = 4  # for each landmark
LEAST_MATCH = 0.65  # correlation of two landmarks that is worth a trial
PARTNERS = 4  # tried for each picture, at most
PATIENCE = 3000  # failed trials, plus one for every second picture, after which the weaker proposals are dropped
TURNS = 64  # angles tried between two landmarks
CROWD = 48  # more pictures than this that all agree are taken for look-alikes, such as scenes on one background
GAP = 0.6  # copies within a crowd are at most this share of its distance apart
BLOCK = 4096  # landmarks handled at once


class Copy(NamedTuple):
    first: int
    second: int  # always the later one
    change: str  # such as "mirrored and cropped"; empty if it is only resized or recompressed


def near_duplicates(fingerprints: Sequence[Fingerprint], workers: int = 1) -> list[Copy]:
    """Enough pairs to connect each set of copies. The order of the pictures does not matter."""
    usable = (index for index, mark in enumerate(fingerprints) if len(mark.landmarks))
    order = sorted(usable, key=lambda index: fingerprints[index].pixels)
    if len(order) < 2:
        return []
    marks = [fingerprints[index] for index in order]
    copies, distances, patience = [], [], PATIENCE + len(marks) // 2
    sets, proposals = np.arange(len(marks)), list(_proposals(marks))
    trials = side_by_side(lambda each: _compared(marks[each[0]], marks[each[1]], _warp(*each[2:])), proposals, workers)
    for (first, second, *_), (apart, warp) in zip(proposals, trials, strict=True):
        # Only in a crowd is more needed than to connect: how close its pictures usually are.
        if sets[first] == sets[second] and np.count_nonzero(sets == sets[first]) <= CROWD / 4:
            continue
        if np.isfinite(apart):
            earlier, later = sorted((order[first], order[second]))
            copies.append(Copy(earlier, later, _change(warp)))
            distances.append(apart)
            sets[sets == sets[second]] = sets[first]
        elif not (patience := patience - 1):
            break
    return sorted(_outside_crowds(copies, np.array(distances), len(fingerprints)))


def _proposals(marks: list[Fingerprint]) -> Iterator[tuple[int, int, Array, Array, int]]:
    """Pairs of pictures, with a landmark of each and the turn between those. The most promising come first."""
    owners = np.repeat(np.arange(len(marks)), [len(mark.landmarks) for mark in marks])
    landmarks, rings = np.concatenate([m.landmarks for m in marks]), np.concatenate([m.rings for m in marks])
    found, cosines = nearest(_invariants(rings), owners, MATCHES)
    here, there = np.nonzero(np.isfinite(cosines))[0], found[np.isfinite(cosines)]
    blocks = [np.s_[start : start + BLOCK] for start in range(0, len(here), BLOCK)]
    fit, turn = np.hstack([_turned(rings[here[block]], rings[there[block]]) for block in blocks])
    # Few unrelated landmarks fit well, and hardly any pair of pictures has several that do.
    weight = (1.05 - fit) ** -3
    order = np.argsort(-weight, kind="stable")
    low, high = np.sort([owners[here[order]], owners[there[order]]], axis=0)
    _, best, pair = np.unique(low * len(marks) + high, return_index=True, return_inverse=True)
    tried = np.zeros(len(marks), int)
    for match in order[best[np.argsort(-np.bincount(pair, weight[order]), kind="stable")]]:
        a, b = here[match], there[match]
        if min(tried[owners[a]], tried[owners[b]]) < PARTNERS and fit[match] > LEAST_MATCH:
            tried[owners[[a, b]]] += 1
            yield owners[a], owners[b], landmarks[a], landmarks[b], int(turn[match])


def _waves(rings: Array) -> Array:
    return rings.astype(np.float32).view(np.complex64)[..., 0]


def _invariants(rings: Array) -> Array:
    """How each ring's waves lie to those of the rings next to it, which no turning or mirroring changes."""
    inner, outer = np.nonzero(np.triu(np.tri(len(RADII), k=3)))
    rows = np.empty((len(rings), len(inner) * HARMONICS), np.float16)
    for start in range(0, len(rings), BLOCK):
        waves = _waves(rings[start : start + BLOCK])
        products = (waves[:, inner] * waves[:, outer].conj()).real.reshape(len(waves), -1)
        rows[start : start + BLOCK] = unit(products - products.mean(axis=1, keepdims=True))
    return rows


def _turned(first: Array, second: Array) -> Array:
    """The best correlation of each pair of landmarks, and its turn. Those from TURNS upwards are mirrored."""
    a, b = _waves(first), _waves(second)
    phases = np.exp(2j * np.pi * np.outer(range(HARMONICS), range(TURNS)) / TURNS).astype(np.complex64)
    fits = np.hstack([((each * b).sum(axis=1) @ phases).real for each in (a.conj(), a)])
    return np.array([fits.max(axis=1), fits.argmax(axis=1)])


def _warp(first: Array, second: Array, turn: int) -> Array:
    cos, sin = np.cos(2 * np.pi * turn / TURNS), np.sin(2 * np.pi * turn / TURNS)
    linear = second[2] / first[2] * np.array([[cos, -sin], [sin, cos]]) * (1, -1 if turn >= TURNS else 1)
    return np.column_stack([linear, second[:2] - linear @ first[:2]])


def _compared(first: Fingerprint, second: Fingerprint, rough: Array) -> tuple[float, Array]:
    a, b = (mark.thumbnail / np.float32(65535) for mark in (first, second))
    plain = squared(rough)
    if displacement(rough, plain) < 12 and np.isfinite(apart := distance(a, b, plain)):
        return apart, plain
    warp = fitted(a, b, rough)
    return (np.inf, rough) if warp is None else (distance(a, b, warp), warp)


def _change(warp: Array) -> str:
    linear, plain = warp[:, :2], squared(warp)
    mirrored = np.linalg.det(linear) < 0
    askew = np.abs(linear[plain[:, :2] == 0]).max() > 0.03
    turned = askew or not plain[0, 0] or (plain[0, 0] < 0 and not mirrored)
    middle_moved = np.abs((warp - plain) @ (32, 32, 1)).max() > 0.7
    cropped = middle_moved or np.abs(np.linalg.norm(linear, axis=0) - 1).max() > 0.02
    return listed(word for word, so in (("mirrored", mirrored), ("turned", turned), ("cropped", cropped)) if so)


def _outside_crowds(copies: list[Copy], distances: Array, count: int) -> list[Copy]:
    """Drop each link that is not much shorter than those at which its pictures become part of a crowd."""
    first, second = np.array([copy[:2] for copy in copies], int).reshape(-1, 2).T
    kept = np.ones(len(copies), bool)
    for limit in np.geomspace(0.02, 0.5, 30):
        sets = components(count, first[distances <= limit], second[distances <= limit])
        crowded = np.bincount(sets)[sets] > CROWD
        kept &= ~(crowded[first] | crowded[second]) | (distances <= GAP * limit)
    return [copy for copy, keep in zip(copies, kept, strict=True) if keep]
