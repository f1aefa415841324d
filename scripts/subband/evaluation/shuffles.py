"""Many shuffles of the patients' labels at once, and what each makes of a matrix of features.

Patients of one stratum exchange their shares of the classes, and are described by their mean features. A patient
with several classes also has a contrast between them, whose sign is drawn at random.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from subband.arrays import Array

SHUFFLES, SHUFFLES_IF_LARGE, LARGE = 999, 199, 2000  # the last counts patients


class _Rows(NamedTuple):
    between: Array  # (patient, column)
    within: Array  # (part, column); a part is one class of a patient who has several


class Shuffles:
    """The first is the truth. All arguments number the images."""

    def __init__(self, labels: Array, groups: Array, strata: Array, seed: int) -> None:
        labels, self._strata = _numbered(labels), _numbered(strata)
        _, self.first_images, self._patient = np.unique(groups, return_index=True, return_inverse=True)
        self._sizes, classes = np.bincount(self._patient), labels.max() + 1
        self.image_shares = 1 / self._sizes[self._patient]  # of their patients
        self._cell, rng = self._patient * classes + labels, np.random.default_rng([seed, SHUFFLES])
        count = 1 + (SHUFFLES if len(self._sizes) < LARGE else SHUFFLES_IF_LARGE)
        shares = np.bincount(self._cell, self.image_shares, len(self._sizes) * classes).reshape(-1, classes)
        shares = shares.round(9)
        self._home = _numbered(strata[self.first_images])  # a patient who was seen at two sites goes with the first
        rarity = shares.mean(axis=0) ** -0.5

        draws = rng.random((count, len(shares)))
        draws[0] = np.arange(len(shares)) / len(shares)
        givers = np.empty(draws.shape, int)
        givers[:, np.argsort(self._home, kind="stable")] = np.argsort(self._home + draws, axis=1, kind="stable")
        # Axes (patient, shuffle, class), and (part, shuffle).
        self._between = (_centred(shares, self._home) * rarity).astype(np.float32)[givers.T]
        self._lengths = np.square(self._between).sum(axis=2).T
        self._owner, self._class = np.nonzero((shares > 0) & (shares < 1))
        signs = rng.choice([-1, 1], (len(shares), count))
        signs[:, 0] = 1
        scales = (shares * rarity)[self._owner, self._class]
        self._within = (signs[self._owner] * scales[:, None]).astype(np.float32)

    def products(self, features: Array) -> Array:
        """(shuffle, column): for all pairs of different patients, their labels' product times their features'.

        That is the covariance of the labels with a linear score that each patient gets from all the others.
        """
        (between, within), (patients, count, classes) = self._rows(features), self._between.shape
        sums = (self._between.reshape(patients, -1).T @ between).reshape(count, classes, -1)
        # Centring has moved a part of each patient into the others (Szekely and Rizzo 2014).
        peers = np.bincount(self._home)[self._home, None]
        own = self._lengths @ (np.square(between) * (peers / (peers - 2).clip(1)).astype(np.float32))
        if len(within):
            for number in np.unique(self._class):
                sums[:, number] += self._within[self._class == number].T @ within[self._class == number]
            crossed = self._between[self._owner, :, self._class] * self._within
            own += np.square(self._within).T @ np.square(within) + 2 * crossed.T @ (between[self._owner] * within)
        # In units of its own spread, or a class whose patients vary more would pass for one that differs.
        return (np.square(sums).sum(axis=1) - own) / own.mean(axis=1, keepdims=True).clip(1e-20)

    def agreement(self, scores: Array) -> Array:
        """For each shuffle, the covariance of the labels with fixed scores, which have a column for each class."""
        between, within = self._rows(scores)
        own_class = within[np.arange(len(within)), self._class]
        return np.einsum("psc,pc->s", self._between, between) + own_class @ self._within

    def _rows(self, features: Array) -> _Rows:
        """Weighted so that patients with few and with many images spread alike."""
        features = _centred(features, self._strata)
        means = _means(features, self._patient)
        noise = np.square(features - means[self._patient]).sum() / max(1, len(features) - len(means))
        signature = max(np.square(features).sum() / len(features) - noise, 0.05 * noise, 1e-12)
        weights = ((signature + noise) / (signature + noise / self._sizes))[:, None] ** 0.5
        between = weights * means
        between -= weights * (_means(between, self._home) / _means(weights, self._home))[self._home]
        is_mixed = np.isin(self._patient, self._owner)
        parts = _means(features[is_mixed], _numbered(self._cell[is_mixed]))
        within = weights[self._owner] * (parts - means[self._owner])
        return _Rows(between.astype(np.float32), within.astype(np.float32))


def _numbered(values: Array) -> Array:
    return np.unique(values, return_inverse=True)[1]


def _means(values: Array, numbers: Array) -> Array:
    """(number, column), of the rows that have each number."""
    counts, rows = np.bincount(numbers), np.arange(len(numbers))
    return csr_array(((1 / counts[numbers]).astype(np.float32), (numbers, rows)), (len(counts), len(rows))) @ values


def _centred(values: Array, numbers: Array) -> Array:
    return values - _means(values, numbers)[numbers]


def p_value(statistics: Array) -> float:
    """The share of all shuffles, the truth among them, that do as well as the truth. Near ties count against it."""
    return float(np.mean(statistics >= statistics[0] - 1e-4 * statistics.std() - 1e-6))
