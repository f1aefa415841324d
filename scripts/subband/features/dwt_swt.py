"""The largest coefficients of each of four levels of the decimated or the stationary wavelet transform."""

import math
from collections.abc import Iterator

import numpy as np

from subband.arrays import Array, Image, Vector
from subband.errors import InputError
from subband.images.preparation import resize
from subband.transforms.parameters import check_choice, check_count
from subband.transforms.rounding import NOISE
from subband.transforms.wavelets import BANDS, band, band_length, stationary_band

SUMMARY = "the largest wavelet coefficients of each of four levels"
CITATION = "Rajkumar and Raju 2011, Int. J. Machine Intelligence 3(4), doi:10.9735/0975-2927.3.4.310-317"

LEVELS = range(1, 5)


def describe(
    image: Image,
    transform: str = "dwt",
    wavelet: str = "db8",
    fraction: float = 0.5,
    coefficients: str = "sorted",
    side: int = 128,
) -> Vector:
    """The `fraction` of each level with the largest magnitude, signs kept, of the image resized to `side`.

    `coefficients` is "sorted" (the approximation's, largest first), "all_bands" (the same of all four bands)
    or "in_place" (the whole approximation, with the others set to zero).
    """
    _check(transform, fraction, coefficients, side)
    select = _largest_in_place if coefficients == "in_place" else _largest_first
    bands = BANDS if coefficients == "all_bands" else BANDS[:1]
    levels = _levels(resize(image, side, side), transform, wavelet, bands)
    return np.concatenate([select(values, math.ceil(fraction * values.size)) for values in levels])


def names(
    transform: str = "dwt",
    wavelet: str = "db8",
    fraction: float = 0.5,
    coefficients: str = "sorted",
    side: int = 128,
) -> list[str]:
    _check(transform, fraction, coefficients, side)
    listed = []
    for level in LEVELS:
        side = band_length(side, wavelet) if transform == "dwt" else side + _padding(side)
        if coefficients == "in_place":
            listed += [f"level{level}_y{y}_x{x}" for y in range(side) for x in range(side)]
        else:
            size = side * side * (len(BANDS) if coefficients == "all_bands" else 1)
            listed += [f"level{level}_rank{rank + 1}" for rank in range(math.ceil(fraction * size))]
    return listed


def _check(transform: str, fraction: float, coefficients: str, side: int) -> None:
    check_choice("transform", transform, ("dwt", "swt"))
    check_choice("coefficients", coefficients, ("sorted", "all_bands", "in_place"))
    check_count("side", side)
    if not (isinstance(fraction, int | float) and 0 < fraction <= 1):
        raise InputError(f"fraction is {fraction!r}: use a number above 0 and at most 1")


def _padding(side: int) -> int:
    """The stationary transform is defined on multiples of 2^levels."""
    return -side % 2 ** len(LEVELS)


def _levels(image: Image, transform: str, wavelet: str, bands: tuple[str, ...]) -> Iterator[Array]:
    """The coefficients of `bands`, which start with LL, as one flat array per level."""
    if transform == "swt" and (extra := _padding(len(image))):
        image = np.pad(image, (extra // 2, extra - extra // 2), "symmetric")
    for level in LEVELS:
        parts = [
            band(image, name, wavelet) if transform == "dwt" else stationary_band(image, name, wavelet, level)
            for name in bands
        ]
        image = parts[0]
        yield np.concatenate(parts, axis=None)


def _largest_first(values: Array, keep: int) -> Array:
    # With its sign bit moved last, a float32 sorts by magnitude as an integer, and needs no slow argsort.
    bits = values.view(np.uint32)
    largest = np.sort(bits << 1 | bits >> 31)[-keep:]
    return (largest >> 1 | largest << 31).view(np.float32)[::-1]


def _largest_in_place(values: Array, keep: int) -> Array:
    """Values that tie with the smallest one kept are kept too, so that no position is favoured."""
    magnitudes = np.abs(values)
    smallest = np.partition(magnitudes, -keep)[-keep]
    return values * (magnitudes >= smallest * (1 - NOISE))
