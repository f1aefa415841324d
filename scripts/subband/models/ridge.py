"""The default classifier: kernel ridge regression of the classes on blocks of features, such as texture and shape.

Within a block, a column counts by how well it alone parts the classes. Each block has a kernel of its own, and counts
by how well it alone does in inner folds. The same folds weigh the penalties.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dposv
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from subband.arrays import Array
from subband.models.kernels import RobustScale, choose_landmarks, kernel, nystroem

PENALTIES = np.array([0.1, 0.5, 2.5, 12, 60])
USUAL_PENALTY = 2  # its place among them
# Above 1, close rivals share the weight: an average is steadier than a choice.
TEMPER = 2
INTERCEPT = 3  # a constant in the kernel
# Past the most landmarks the kernel is approximated, so that time grows linearly. The product bounds memory.
MOST_LANDMARKS, FEWEST_LANDMARKS, MOST_PRODUCTS = 1500, 300, 3e7
BATCH = 4096
NO_GROUPS = np.empty(0, int)


class _Trained(NamedTuple):
    """The kernels of all rows, as some of them define them."""

    rows: Array
    landmarks: Array  # among those
    column_weights: Array
    kernels: list[Array]  # for each block, (row, landmark)


class JoinedRidge(ClassifierMixin, BaseEstimator):
    """`blocks` numbers each column's block. It does its own scaling and imputing, and weighs every class alike."""

    def __init__(self, blocks: tuple[int, ...] = ()) -> None:
        self.blocks = blocks

    def fit(self, X: Array, y: Array, groups: Array = NO_GROUPS, folds: Sequence[tuple[Array, Array]] = ()) -> Self:
        """`folds` has masks of training and test rows. `held_out_` gets the test rows' scores, and their classes."""
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.blocks_ = np.array(self.blocks or [0] * X.shape[1])
        self.scale_ = RobustScale().fit(X)
        standard, count = self.scale_.transform(X), self.blocks_.max() + 1
        self.block_weights_, self.penalty_weights_ = np.full(count, 1 / count), np.eye(len(PENALTIES))[USUAL_PENALTY]
        self.held_out_: tuple[Any, Any] = (), ()
        mixture = self.penalty_weights_
        if folds:
            mixture = self._tune(standard, labels, groups, folds)
        whole = self._trained(standard, labels, np.ones(len(X), bool))
        self.column_weights_ = whole.column_weights
        self.landmarks_ = standard[whole.landmarks] * whole.column_weights
        solved = self._solve(_joined(whole.kernels, self.block_weights_), whole, labels, PENALTIES[mixture > 0])
        self.coefficients_ = np.tensordot(mixture[mixture > 0], solved, 1)
        return self

    def decision_function(self, X: Array) -> Array:
        """(row, class)"""
        scores = []
        for start in range(0, len(X), BATCH):
            weighted = self.scale_.transform(X[start : start + BATCH]) * self.column_weights_
            scores.append(_joined(self._kernels(weighted, self.landmarks_), self.block_weights_) @ self.coefficients_)
        return np.concatenate(scores)

    def predict_proba(self, X: Array) -> Array:
        """They rank the classes, and are not calibrated."""
        return softmax(self.decision_function(X), axis=1)

    def predict(self, X: Array) -> Array:
        return self.classes_[self.decision_function(X).argmax(axis=1)]

    def _tune(self, standard: Array, labels: Array, groups: Array, folds: Sequence[tuple[Array, Array]]) -> Array:
        """Sets the weights. Returns the factor on each penalty's solution."""
        inner = [(self._trained(standard, labels, train), test) for train, test in folds]
        tested = np.concatenate([np.flatnonzero(test) for _, test in folds])
        targets, weights = _targets(labels[tested], len(self.classes_))
        patients = len(np.unique(groups[tested]))

        def held_out(block_weights: Array, penalties: Array) -> Array:
            """(penalty, tested row, class)"""
            scores = []
            for trained, test in inner:
                joined = _joined(trained.kernels, block_weights)
                scores.append(joined[test] @ self._solve(joined, trained, labels, penalties))
            return np.concatenate(scores, axis=1)

        if len(self.block_weights_) > 1:
            usual = PENALTIES[[USUAL_PENALTY]]
            alone = np.concatenate([held_out(block, usual) for block in np.eye(len(self.block_weights_))])
            explained = np.square(_correlations(alone, targets, weights))
            # What luck would explain keeps a block that only helps the others, and evens out small cohorts.
            strength = explained / (1.02 - explained) + 4 / patients
            self.block_weights_ = strength / strength.sum()
        scores = held_out(self.block_weights_, PENALTIES)
        likelihood = -patients / 2 * np.log(1.001 - np.square(_correlations(scores, targets, weights)))
        chosen = softmax(likelihood / TEMPER)
        self.penalty_weights_ = np.where(chosen > 0.01, chosen, 0) / chosen[chosen > 0.01].sum()
        mixture = self.penalty_weights_ / np.sqrt(np.square(scores).mean(axis=(1, 2))).clip(1e-3)
        self.held_out_ = np.tensordot(mixture, scores, 1), self.classes_[labels[tested]]
        return mixture

    def _trained(self, standard: Array, labels: Array, train: Array) -> _Trained:
        rows = np.flatnonzero(train)
        most = int(np.clip(MOST_PRODUCTS / len(standard), FEWEST_LANDMARKS, MOST_LANDMARKS))
        landmarks = choose_landmarks(labels[rows], most)
        column_weights = _column_weights(standard[rows], labels[rows], self.blocks_)
        weighted = standard * column_weights
        return _Trained(rows, landmarks, column_weights, self._kernels(weighted, weighted[rows[landmarks]]))

    def _kernels(self, weighted: Array, landmarks: Array) -> list[Array]:
        if not self.blocks_.any():
            return [kernel(weighted, landmarks)]
        chosen = (self.blocks_ == block for block in range(self.blocks_.max() + 1))
        return [kernel(weighted.compress(columns, 1), landmarks.compress(columns, 1)) for columns in chosen]

    def _solve(self, joined: Array, trained: _Trained, labels: Array, penalties: Array) -> Array:
        """(penalty, landmark, class). A penalty shrinks with the rows, so that an inner fit's scores are to scale."""
        targets, weights = _targets(labels[trained.rows], len(self.classes_))
        kernels, penalties = joined[trained.rows], penalties * len(trained.rows) / len(joined)
        if len(trained.landmarks) == len(trained.rows):
            return np.array([_solved(kernels, penalty / weights, targets) for penalty in penalties])
        features, triangle = nystroem(kernels, trained.landmarks)
        features *= (roots := np.sqrt(weights, dtype=np.float32)[:, None])
        products, moments = features.T @ features, features.T @ (targets * roots).astype(np.float32)
        solved = (_solved(products, penalty, moments) for penalty in penalties)
        return np.array([solve_triangular(triangle, each, trans="T", lower=True) for each in solved])


def _joined(kernels: Sequence[Array], weights: Array) -> Array:
    joined = np.full_like(kernels[0], INTERCEPT)
    for each, weight in zip(kernels, weights.tolist(), strict=True):
        if weight:
            joined += weight * each
    return joined


def _solved(matrix: Array, diagonal: Array | float, right: Array) -> Array:
    """A little more is added, since the matrix was rounded to single precision."""
    matrix = matrix.astype(np.float64)
    matrix.flat[:: len(matrix) + 1] += diagonal + 1e-6 * matrix.diagonal().max()
    *_, solution, failed = dposv(matrix.T, right, lower=True, overwrite_a=True)  # `solve` spends longer on checks
    if failed:
        raise np.linalg.LinAlgError("the ridge's kernel is not positive definite")
    return solution


def _targets(labels: Array, classes: int) -> tuple[Array, Array]:
    """Indicators of the classes that are centred under the weights, and weights that make all classes alike."""
    counts = np.bincount(labels, minlength=classes)
    shares = (counts > 0) / np.count_nonzero(counts)
    return np.eye(classes)[labels] - shares, len(labels) * (shares / counts.clip(1))[labels]


def _column_weights(standard: Array, labels: Array, blocks: Array) -> Array:
    """The share of a column's variance that the classes explain, plus its block's mean of that.

    They are scaled so that a row's squared length is about 1 in every block.
    """
    members = (np.unique(labels)[:, None] == labels).astype(np.float32)
    members /= members.sum(axis=1, keepdims=True)
    squares = np.square(standard)
    means, mean_squares = members @ standard, members @ squares
    explained = means.var(axis=0) / (mean_squares.mean(axis=0) - np.square(means.mean(axis=0))).clip(1e-6)
    weights = explained + (np.bincount(blocks, explained) / np.bincount(blocks))[blocks] + 1e-6
    lengths = np.sqrt(np.bincount(blocks, np.square(weights) * squares.mean(axis=0)))
    return (weights / np.where(lengths > 0, lengths, 1)[blocks]).astype(np.float32)


def _correlations(scores: Array, targets: Array, weights: Array) -> Array:
    """Of each set of (row, class) scores with the targets; none below 0."""
    centred = scores - np.average(scores, axis=1, weights=weights)[:, None]
    together = np.einsum("src,rc,r->s", centred, targets, weights)
    own = np.einsum("src,src,r->s", centred, centred, weights) * (np.square(targets).sum(axis=1) @ weights)
    return (together / np.sqrt(own).clip(1e-12)).clip(0, 1)
