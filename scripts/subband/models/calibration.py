"""From a classifier's scores to probabilities, and to the threshold at which a class is named."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from subband.arrays import Array
from subband.models.ridge import JoinedRidge

# The widths of the priors: on the slope that the classes share, on each one's own part of it, and on the intercepts.
SLOPE, OWN_SLOPE, INTERCEPT = 3, 0.3, 5


def raw_scores(classifier: Any, features: Array, classes: Array) -> Array:
    """(row, class), on a scale like that of log odds. A class that its training lacked gets the lowest."""
    if isinstance(classifier, JoinedRidge):
        return classifier.decision_function(features)
    probabilities = np.zeros((len(features), len(classes)))
    probabilities[:, np.searchsorted(classes, classifier.classes_)] = classifier.predict_proba(features)
    # Naive Bayes is certain of everything, and neighbours give exact zeros.
    logarithms = np.log(probabilities + 1e-3)
    return logarithms - logarithms.mean(axis=1, keepdims=True)


class Calibrated(ClassifierMixin, BaseEstimator):
    """A fitted classifier, with Platt's scaling for any number of classes.

    The predicted class is the one whose probability is the greatest multiple of its entry in `cutoffs_`. These are the
    classes' shares of the training rows, which is best for balanced accuracy, unless a `sensitivity` is wanted for the
    class `positive`.
    """

    def __init__(self, classifier: Any, sensitivity: float = 0, positive: int = 1) -> None:
        self.classifier = classifier
        self.sensitivity = sensitivity
        self.positive = positive

    def fit(self, scores: Array, truth: Array, labels: Array) -> Self:
        """From `raw_scores` of rows that their classifier had not seen, their classes, and those of all its rows."""
        self.classes_, sizes = np.unique(labels, return_counts=True)
        self.cutoffs_, truth = sizes / sizes.sum(), np.searchsorted(self.classes_, truth)
        self.slopes_, self.intercepts_ = np.ones(len(sizes)), np.log(self.cutoffs_)
        if len(scores):
            centre = scores.mean(axis=0)
            unit = max(float(np.sqrt(2 * np.square(scores - centre).sum(axis=1).mean())), 1e-3)
            slopes, intercepts = _platt((scores - centre) / unit, truth, self.intercepts_)
            self.slopes_, self.intercepts_ = slopes / unit, intercepts - centre * slopes / unit
        if self.sensitivity and len(sizes) == 2 and (is_positive := truth == self.positive).any():
            ordered = np.sort(self._probabilities(scores[is_positive])[:, self.positive])
            # A new case falls below the k-th lowest of n with a chance of k / (n + 1).
            threshold = ordered[max(0, int((len(ordered) + 1) * (1 - self.sensitivity) + 1e-9) - 1)] * (1 - 1e-6)
            self.cutoffs_ = np.where(np.arange(2) == self.positive, threshold, 1 - threshold)
        return self

    def predict_proba(self, X: Array) -> Array:
        return self._probabilities(raw_scores(self.classifier, X, self.classes_))

    def predict(self, X: Array) -> Array:
        return self.classes_[(self.predict_proba(X) / self.cutoffs_).argmax(axis=1)]

    def _probabilities(self, scores: Array) -> Array:
        return softmax(scores * self.slopes_ + self.intercepts_, axis=1)


def _platt(scores: Array, truth: Array, log_shares: Array) -> tuple[Array, Array]:
    """Each class's slope and intercept. The shared slope stays above 0, so that luck never turns the scores round."""
    classes = scores.shape[1]
    members = np.eye(classes)[truth]
    # The classes' own slopes are a luxury of large cohorts.
    precisions = np.repeat([SLOPE, OWN_SLOPE, INTERCEPT], [1, classes, classes]) ** -2.0

    def unpacked(parameters: Array) -> tuple[Array, Array]:
        return parameters[0] * np.exp(parameters[1 : 1 + classes]), log_shares + parameters[1 + classes :]

    def loss(parameters: Array) -> tuple[float, Array]:
        slopes, intercepts = unpacked(parameters)
        logarithms = log_softmax(scores * slopes + intercepts, axis=1)
        errors = np.exp(logarithms) - members
        by_slope = (errors * scores).sum(axis=0) * slopes
        gradient = np.concatenate([[(by_slope.sum() - 1) / parameters[0]], by_slope, errors.sum(axis=0)])
        prior = precisions @ np.square(parameters) / 2 - np.log(parameters[0])
        return prior - (logarithms * members).sum(), gradient + precisions * parameters

    bounds = [(1e-3, None), *[(-3, 3)] * classes, *[(None, None)] * classes]
    start = np.r_[1, np.zeros(2 * classes)]
    return unpacked(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x)
