"""The low-frequency corner of the DCT, from which discriminant power selects inside each fold."""

import math

import numpy as np

from subband.arrays import Image, Vector
from subband.step import step
from subband.transforms.cosine import dct_corner
from subband.transforms.parameters import check_count

SUMMARY = "the low-frequency DCT coefficients with the highest discriminant power"
CITATION = "Benhassine, Boukaache and Boudjehem 2020, IntechOpen, doi:10.5772/intechopen.94026"
REDUCTION = step("discriminant_power", count=100)


def describe(image: Image, corner: int = 64) -> Vector:
    """Row by row, scaled so that the first is the image's mean at any size. Zero beyond a small image."""
    check_count("corner", corner)
    coefficients = dct_corner(image, corner)
    height, width = coefficients.shape
    padded = np.zeros((corner, corner), np.float32)
    np.divide(coefficients, math.sqrt(image.size), out=padded[:height, :width])
    return padded.ravel()


def names(corner: int = 64) -> list[str]:
    indices = [str(index) for index in range(corner)]
    return [f"dct_{row}_{column}" for row in indices for column in indices]
