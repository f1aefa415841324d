"""Single bands of the 2-D wavelet transform, equal to PyWavelets' in float32.

A band's first letter is the filter along x (within each row), its second the filter along y.
So LL, LH, HL and HH are PyWavelets' cA, cH (horizontal edges), cV (vertical edges) and cD.
"""

from functools import cache, lru_cache

import numpy as np
import pywt

from subband.arrays import Array, Image
from subband.errors import InputError
from subband.transforms.banded import Banded, banded, mirrored, separable
from subband.transforms.parameters import check_choice, check_count
from subband.transforms.rounding import NOISE, magnitude

BANDS = ("LL", "LH", "HL", "HH")


def band(image: Image, name: str, wavelet: str = "db4") -> Image:
    """One band of one level of the decimated transform, with symmetric borders."""
    check_choice("band", name, BANDS)
    height, width = image.shape
    return separable(image, _decimating(height, wavelet, name[1]), _decimating(width, wavelet, name[0]))


def stationary_band(image: Image, name: str, wavelet: str, level: int) -> Image:
    """One band of the undecimated transform at `level`, from the LL of the level before. Borders wrap."""
    check_choice("band", name, BANDS)
    height, width = image.shape
    down, across = _dilated(height, wavelet, name[1], level), _dilated(width, wavelet, name[0], level)
    return separable(image, down, across)


def approximations(image: Image, levels: int, wavelet: str) -> list[Image]:
    """LL1 to LL<levels>."""
    check_count("levels", levels)
    return [image := band(image, "LL", wavelet) for _ in range(levels)]


def diagonal_detail(image: Image, level: int, wavelet: str, depth: int = 0) -> Image:
    """HH<level>, and then `depth` times the HH of that. All zero if it holds only rounding noise."""
    check_count("level", level)
    check_count("depth", depth, least=0)
    detail = image
    for name in ["LL"] * (level - 1) + ["HH"] * (depth + 1):
        detail = band(detail, name, wavelet)
    # Each level can double a value, and with it the error of the source's pixels.
    noise = NOISE * 2**level * magnitude(image)
    return detail if magnitude(detail) > noise else np.zeros_like(detail)


def band_length(length: int, wavelet: str) -> int:
    """The side of a decimated band, given the side of its source."""
    return (length + len(_taps(wavelet, "L")) - 1) // 2


@cache
def _taps(wavelet: str, letter: str) -> Array:
    if wavelet not in pywt.wavelist(kind="discrete"):
        raise InputError(f"wavelet is {wavelet!r}: use a discrete wavelet of PyWavelets, such as db4 or haar")
    filters = pywt.Wavelet(wavelet)
    return np.array(filters.dec_lo if letter == "L" else filters.dec_hi)


@lru_cache(maxsize=512)
def _decimating(length: int, wavelet: str, letter: str) -> Banded:
    taps = _taps(wavelet, letter)
    positions = 2 * np.arange(band_length(length, wavelet))[:, None] + 1 - np.arange(len(taps))
    return banded(mirrored(positions, length), taps)


@lru_cache(maxsize=64)
def _dilated(length: int, wavelet: str, letter: str, level: int) -> Banded:
    taps = _taps(wavelet, letter)
    positions = np.arange(length)[:, None] + 2 ** (level - 1) * (len(taps) // 2 - np.arange(len(taps)))
    return banded(positions % length, taps)
