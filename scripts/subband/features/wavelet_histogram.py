"""Histograms of successive wavelet approximations, merged within each image by probabilistic PCA."""

import cv2
import numpy as np

from subband.arrays import Array, Image, Vector
from subband.transforms.histograms import BINS, count
from subband.transforms.parameters import check_choice, check_count
from subband.transforms.rounding import magnitude
from subband.transforms.wavelets import band

SUMMARY = "the histograms of five wavelet approximations, merged by probabilistic PCA"
CITATION = "Applied Computational Intelligence and Soft Computing 2017, article 9571262"


def describe(
    image: Image,
    levels: int = 5,
    wavelet: str = "db4",
    reduce: bool = True,
    binning: str = "range",
    frequencies: bool = False,
) -> Vector:
    """One value per bin, of counts or of `frequencies`; or, without `reduce`, each level's frequencies in turn."""
    counts = approximation_counts(image, levels, wavelet, binning)
    shares = counts / counts.sum(axis=1, keepdims=True)
    if not reduce:
        return shares.ravel()
    # The paper merges pixel counts, so finer levels weigh more. One common divisor removes the image's size.
    return ppca_scores(shares.T if frequencies else counts.T / counts[0].sum())


def names(levels: int = 5, reduce: bool = True, **_: object) -> list[str]:
    prefixes = [""] if reduce else [f"level{level + 1}_" for level in range(levels)]
    return [f"{prefix}bin{index}" for prefix in prefixes for index in range(BINS)]


def approximation_counts(image: Image, levels: int, wavelet: str, binning: str = "range") -> Array:
    """The histograms of LL1 to LL<levels>, with axes (level, bin)."""
    check_count("levels", levels)
    check_choice("binning", binning, ("range", "unit"))  # the others have no fixed number of bins
    peak, counts = magnitude(image), []
    for level in range(1, levels + 1):
        # Deep levels are nearly flat. The mean changes no histogram over a range, but uses up float32's digits.
        image = band(image - cv2.mean(image)[0] if binning == "range" else image, "LL", wavelet)
        counts.append(count(image, binning, scale=peak * 2**level))
    return np.array(counts)


def ppca_scores(observations: Array) -> Array:
    """Each row's expected place on the one latent axis, in the data's units (Tipping and Bishop 1999).

    The axis points the way in which its loadings have a positive sum.
    """
    centred = observations - observations.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    noise = variances[:-1].mean() if len(variances) > 1 else 0
    signal_share = 1 - noise / variances[-1] if variances[-1] > 0 else 0
    return centred @ axes[:, -1] * np.copysign(signal_share, axes[:, -1].sum())
