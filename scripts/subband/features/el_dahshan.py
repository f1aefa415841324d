"""The level-3 Haar approximation, for PCA inside each fold.

An interpretation of El-Dahshan et al., from the summary in the wavelet-histogram paper, not from their text.
"""

import math

from subband.arrays import Image, Vector
from subband.images.preparation import resize
from subband.step import step
from subband.transforms.parameters import check_count
from subband.transforms.wavelets import approximations

SUMMARY = "the principal components of the level-3 Haar approximation"
CITATION = "after El-Dahshan et al., as summarised in Appl. Comput. Intell. Soft Comput. 2017, article 9571262"
REDUCTION = step("pca", components=7)

LEVELS = 3


def describe(image: Image, side: int = 256) -> Vector:
    """Row by row, of the image resized to `side`."""
    check_count("side", side)
    return approximations(resize(image, side, side), LEVELS, "haar")[-1].ravel()


def names(side: int = 256) -> list[str]:
    positions = range(math.ceil(side / 2**LEVELS))
    return [f"haar_y{y}_x{x}" for y in positions for x in positions]
