"""Histograms of an array, and their entropy and uniformity."""

import cv2
import numpy as np

from subband.arrays import Array, Image
from subband.transforms.parameters import check_choice
from subband.transforms.rounding import NOISE, extremes

BINS = 256
BINNINGS = ("range", "unit", "level")


def count_between(values: Image, low: float, high: float, bins: int = BINS) -> Array:
    """Counts in at most 256 equal bins from `low` to `high`. Values just outside go to the end bins."""
    slope = bins / (high - low)
    # Rounding to bytes and counting those is four times as fast as OpenCV's histogram of floats.
    indices = cv2.addWeighted(values, slope, values, 0, -low * slope - 0.5, dtype=cv2.CV_8U)
    counts = cv2.calcHist([indices], [0], None, [BINS], [0, BINS]).ravel().astype(np.float64)
    counts[bins - 1] += counts[bins:].sum()
    return counts[:bins]


def count(values: Image, binning: str = "range", scale: float = 0) -> Array:
    """The histogram of a 2-D array. One that is flat up to rounding noise fills the first bin alone.

    - range: 256 equal bins over the array's own range
    - unit: 256 bins centred on 0, 1/255, ... 1, with values beyond them clipped
    - level: bins centred on every multiple of 1/255, of which only the occupied ones are returned

    `scale` is the size of the sums behind the values, where cancellation has left them smaller.
    """
    check_choice("binning", binning, BINNINGS)
    low, high = extremes(values)
    if high - low <= NOISE * max(scale, -low, high):
        return np.pad([float(values.size)], (0, BINS - 1))
    if binning == "range":
        return count_between(values, low, high)
    if binning == "unit":
        return count_between(values.clip(0, 1), -0.5 / 255, 255.5 / 255)
    return np.unique(np.rint(values * 255), return_counts=True)[1]


def entropy_and_uniformity(counts: Array) -> tuple[float, float]:
    """The entropy in bits, and the sum of the squared frequencies."""
    frequencies = counts[counts > 0] / counts.sum()
    return float(frequencies @ np.log2(1 / frequencies)), float(frequencies @ frequencies)
