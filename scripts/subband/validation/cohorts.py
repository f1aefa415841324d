"""Simulated patients and their features."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from subband.arrays import Array
from subband.validation.cases import CORRELATED, MIXED, SITES, SOLE_METHODS, UNEQUAL, Case

# Each method's number of features, and the distance between the class means in them, in standard deviations.
METHODS = {
    "texture": (40, 1.8),
    "dwt_gabor": (24, 1.4),
    "dwt_dwt": (4, 0.8),
    "dct_dpa": (200, 1.4),
    "hh": (2, 0),
    "histogram": (34, 0),
}
SOLE_DISTANCE = 2.5
SIGNATURE_SHARE = 0.7  # of the variance
SHARED = 0.8  # of the variance, where methods are correlated
FOLLOWS_SITE, SITE_SHIFT = 0.8, 0.5


class Drawn(NamedTuple):
    """Arrays over the images."""

    groups: Array
    labels: Array
    sites: Array
    features: dict[str, Array]  # by method


def draw(case: Case, patients: int, rng: Generator) -> Drawn:
    """A patient has one to three images, unless the case is UNEQUAL: then the rare class has six, and the other one."""
    numbers = np.arange(patients)
    own = (numbers < patients / (1 + case.imbalance)).astype(int) if case.classes == 2 else numbers % case.classes
    groups = np.repeat(numbers, 1 + 5 * own if case.twist == UNEQUAL else rng.integers(1, 4, patients))
    labels, sites = own[groups], np.zeros(len(groups), int)
    if case.twist == MIXED:  # every other patient's first image is of the other class
        labels = labels ^ (np.diff(groups, prepend=-1) & groups % 2)
    if case.twist == SITES:
        sites = (own ^ (rng.random(patients) > FOLLOWS_SITE))[groups]
    means = np.outer([0, 1], np.full(4, 1 / 2)) if case.classes == 2 else np.eye(4) / 2**0.5  # all one apart
    share = 0 if case.signal == "none" else SIGNATURE_SHARE

    def variation(width: int) -> Array:
        signatures, noise = (rng.standard_normal((rows, width), np.float32) for rows in (patients, len(groups)))
        if case.twist == MIXED:  # the images of one lesion are more alike than those of one patient
            noise = (noise + rng.standard_normal((patients, 2, width), np.float32)[groups, labels]) / 2**0.5
        return share**0.5 * signatures[groups] + (1 - share) ** 0.5 * noise

    features, common = {}, variation(24) if case.twist == CORRELATED else None
    for method, (width, distance) in METHODS.items():
        values = variation(width)
        if common is not None:
            values = (1 - SHARED) ** 0.5 * values + SHARED**0.5 * common[:, np.arange(width) % common.shape[1]]
        if case.twist in SOLE_METHODS:
            distance = SOLE_DISTANCE * (method == case.twist)
        if case.signal == "class":
            values[:, :4] += distance * means[labels, :width]
        features[method] = values + np.float32(SITE_SHIFT) * sites[:, None].astype(np.float32)
    return Drawn(groups, labels, sites, features)
