"""The test against chance: do the features tell the true labels better than shuffled ones?

A ridge's scores for a held-out patient are linear in the others' labels, so all shuffles share one decomposition.
Every shuffle gets the same choice of blocks and columns as the truth, so the choice costs no correction.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.evaluation.shuffles import Shuffles, p_value
from subband.models.kernels import RobustScale, choose_landmarks, kernel, nystroem

LEVEL = 0.05
LANDMARKS = 500
PENALTY = 5
COLUMNS_AT_ONCE = 512


def p_of_features(blocks: Iterable[Array], shuffles: Shuffles) -> float:
    """Each block is (image, column)."""
    evidence = np.array([_evidence(block, shuffles) for block in blocks])
    # Between their sum, which is best if every block has some signal, and their maximum, which is best if one has.
    return p_value(np.square((evidence + 0.5).clip(0)).sum(axis=(0, 1)))


def p_of_scores(scores: Array, shuffles: Shuffles) -> float:
    """Of (image, class) scores from a model that saw none of these images."""
    return p_value(shuffles.agreement(pd.DataFrame(scores).rank(pct=True).to_numpy()))


def _evidence(block: Array, shuffles: Shuffles) -> Array:
    """(kind, shuffle): of a kernel ridge, and of single columns, as where few of many tell."""
    standard = RobustScale().fit(block[shuffles.first_images]).transform(block)
    pieces = (standard[:, start : start + COLUMNS_AT_ONCE] for start in range(0, block.shape[1], COLUMNS_AT_ONCE))
    # 0.6 z is about the logarithm of a likelihood ratio.
    singly = np.log(sum(np.exp(0.6 * _standardised(shuffles.products(each))).sum(axis=1) for each in pieces))
    standard /= max(np.sqrt(np.einsum("ij,ij->", standard, standard) / len(standard)), 1e-6)
    landmarks = choose_landmarks(np.zeros(len(block), int), LANDMARKS)
    features = nystroem(kernel(standard, standard[landmarks]), landmarks)[0]
    shares = shuffles.image_shares.astype(np.float32)
    features -= shares @ features / shares.sum()
    variances, axes = np.linalg.eigh(features.T * shares @ features)
    ridge = shuffles.products(features @ (axes / np.sqrt(variances.clip(0) + PENALTY))).sum(axis=1)
    return _standardised(np.column_stack([ridge, singly])).T


def _standardised(statistics: Array) -> Array:
    """Over the shuffles. What they leave the same, but for rounding, becomes 0."""
    centred, deviation = statistics - statistics.mean(axis=0), statistics.std(axis=0)
    varies = deviation > 1e-4 * np.abs(statistics).max(axis=0)
    return centred / np.where(varies, deviation, np.inf)
