"""Ways to part rows into training and test sets.

Each takes class numbers and group numbers, one per row, and yields (train, test) as boolean masks.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from subband.arrays import Array

Pairs = Iterator[tuple[Array, Array]]
ENOUGH_ROWS, ENOUGH_PATIENTS = 800, 30  # to tune and calibrate on


@dataclass(frozen=True)
class KFold:
    """Stratified folds, of whole patients or of images. Yields nothing if some class has only one."""

    folds: int
    by_patient: bool

    def most_folds(self, rows: int) -> int:
        return min(self.folds, rows)

    def split(self, labels: Array, groups: Array, rng: Generator) -> Pairs:
        units = np.unique(groups, return_inverse=True)[1] if self.by_patient else np.arange(len(labels))
        counts = np.zeros((units.max() + 1, labels.max() + 1))
        np.add.at(counts, (units, labels), 1)
        counts = counts[:, counts.any(axis=0)]
        if (np.count_nonzero(counts, axis=0) < 2).any():
            return
        # Patients with several classes can defeat a deal; one fold each never leaves a class out.
        for folds in (min(self.folds, len(counts)),) * 20 + (len(counts),):
            fold_of = _deal(counts, folds, rng)
            if all(counts[fold_of != fold].any(axis=0).all() for fold in range(folds)):
                break
        for fold in np.unique(fold_of):
            test = fold_of[units] == fold
            yield ~test, test


def _deal(counts: Array, folds: int, rng: Generator) -> Array:
    """Give each unit, the rarest classes first, to the fold that is shortest of what the unit holds."""
    if folds == len(counts):
        return np.arange(folds)
    shares = counts / counts.sum(axis=0)
    rarity = np.where(counts > 0, np.count_nonzero(counts, axis=0), np.inf).min(axis=1)
    wants = shares / shares.sum(axis=1, keepdims=True) + 1e-6  # the excess sends ties to the emptiest fold
    held = np.zeros((folds, counts.shape[1]))
    fold_of = np.empty(len(counts), int)
    for unit in np.lexsort((rng.random(len(counts)), rarity)):
        fold_of[unit] = fold = (held @ wants[unit]).argmin()
        held[fold] += shares[unit]
    return fold_of


@dataclass(frozen=True)
class LeaveOneOut:
    by_patient: bool

    def most_folds(self, rows: int) -> int:
        return rows

    def split(self, labels: Array, groups: Array, rng: Generator) -> Pairs:
        if self.by_patient:
            yield from KFold(len(labels), by_patient=True).split(labels, groups, rng)
        else:
            yield from ((~test, test) for test in np.eye(len(labels), dtype=bool))


@dataclass(frozen=True)
class Holdout:
    """One stratified split by image."""

    test_share: float
    # Test on this many of each class (as far as there are any), and not on all that training leaves.
    test_counts: tuple[int, ...] = ()
    # Where the test images come from: "rest", "all", or "train" to see how well the model fits.
    test_from: str = "rest"
    by_patient = False

    def most_folds(self, rows: int) -> int:
        return 1

    def split(self, labels: Array, groups: Array, rng: Generator) -> Pairs:
        train, test = np.zeros((2, len(labels)), bool)
        sizes = np.bincount(labels)
        for label, tested in enumerate(_apportion(sizes, self.test_share)):
            rows = rng.permutation(np.flatnonzero(labels == label))
            kept = max(1, len(rows) - tested)
            train[rows[:kept]] = True
            pool = {"rest": rows[kept:], "all": rng.permutation(rows), "train": rows[:kept]}[self.test_from]
            test[pool[: self.test_counts[label] if self.test_counts else None]] = True
        yield train, test


def _apportion(sizes: Array, share: float) -> Array:
    """Whole numbers near `sizes * share` whose sum is the rounded total, by the largest remainders."""
    exact = sizes * share
    whole = exact.astype(int)
    whole[np.argsort(whole - exact, kind="stable")[: round(exact.sum()) - whole.sum()]] += 1
    return whole


Splitter = KFold | LeaveOneOut | Holdout


def inner_folds(labels: Array, groups: Array, folds: int) -> list[tuple[Array, Array]]:
    """Folds of patients within a training set; of a large one, only the first few.

    The only patient of a class stays in training, so there may be no folds at all.
    """
    holders = np.bincount(np.unique(groups * (labels.max() + 1) + labels) % (labels.max() + 1))
    is_free = ~np.isin(groups, groups[holders[labels] == 1])
    pairs: list[tuple[Array, Array]] = []
    if len(np.unique(labels[is_free])) < 2:
        return pairs
    tested = np.zeros(len(labels), bool)
    for _, chosen in KFold(folds, by_patient=True).split(labels[is_free], groups[is_free], np.random.default_rng(0)):
        test = np.zeros(len(labels), bool)
        test[is_free] = chosen
        pairs.append((~test, test))
        tested |= test
        if tested.sum() >= ENOUGH_ROWS and len(np.unique(groups[tested])) >= ENOUGH_PATIENTS:
            break
    return pairs
