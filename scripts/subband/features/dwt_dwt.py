"""Four statistics of HH2*, the diagonal band of the diagonal band HH2."""

import numpy as np

from subband.arrays import Image, Vector
from subband.transforms.histograms import count, entropy_and_uniformity
from subband.transforms.parameters import check_choice
from subband.transforms.wavelets import diagonal_detail

SUMMARY = "four statistics of the twice-decomposed diagonal (HH) wavelet band"
CITATION = "Lahmiri 2013, Journal of Advances in Information Technology 4(4), doi:10.4304/jait.4.4.194-198"


def describe(
    image: Image, depth: int = 1, delta: str = "deviation", wavelet: str = "db4", binning: str = "range", level: int = 2
) -> Vector:
    """`depth` counts the further levels on the HH band of `level`. Smoothness is 1 - 1 / (1 + delta^2)."""
    check_choice("delta", delta, ("deviation", "variance"))
    detail = diagonal_detail(image, level, wavelet, depth)
    centred = detail.ravel() - detail.mean(dtype=np.float64)
    squares = centred * centred
    spread = squares.mean() if delta == "deviation" else squares.mean() ** 2
    smoothness = spread / (1 + spread)  # the form that keeps a tiny spread
    entropy, uniformity = entropy_and_uniformity(count(detail, binning))
    return np.array([(squares * centred).mean(), smoothness, uniformity, entropy])


def names(**_: object) -> list[str]:
    return ["third_moment", "smoothness", "uniformity", "entropy"]
