"""Entropy and uniformity of an image under each of twelve real Gabor filters."""

import math
from functools import lru_cache
from itertools import product

import numpy as np

from subband.arrays import Image, Vector
from subband.errors import InputError
from subband.transforms.convolution import FilterBank
from subband.transforms.gabor import gabor_kernel
from subband.transforms.histograms import count, entropy_and_uniformity
from subband.transforms.parameters import check_choice
from subband.transforms.rounding import magnitude

SUMMARY = "the entropy and uniformity of 12 Gabor-filtered images"
CITATION = "Lahmiri and Boukadoum 2013, Journal of Medical Engineering, doi:10.1155/2013/104684"

FILTERS = tuple(product((2, 2.5, 3), (0, 45, 90, 135)))  # (f, angle in degrees)
LARGEST_TAU = 32  # its kernels are 655 px wide


def describe(image: Image, tau: float | None = None, frequency: str = "cycles", binning: str = "range") -> Vector:
    """Twelve entropies, then twelve uniformities.

    Both sigmas are 1 px, unless `tau` gives the envelope's full width at half maximum along the wave;
    it is then 8 times as wide across. `frequency` says whether f is in cycles per pixel or a wavelength.
    """
    bank, order = _bank(tau, frequency)
    peak = magnitude(image)
    statistics = [
        entropy_and_uniformity(count(response, binning, scale=peak * gain))
        for gain, response in zip(bank.gains, bank.apply(image), strict=True)
    ]
    return np.array(statistics)[order].T.ravel()


def names(**_: object) -> list[str]:
    return [f"{statistic}_f{f}_{angle}deg" for statistic in ("entropy", "uniformity") for f, angle in FILTERS]


def responses(image: Image, tau: float | None = None, frequency: str = "cycles") -> list[Image]:
    """The twelve filtered images, in the order of `FILTERS`."""
    bank, order = _bank(tau, frequency)
    distinct = list(bank.apply(image))
    return [distinct[index] for index in order]


@lru_cache(maxsize=16)
def _bank(tau: float | None, frequency: str) -> tuple[FilterBank, list[int]]:
    """The distinct kernels, and which of them each filter is. Aliasing makes some filters equal."""
    check_choice("frequency", frequency, ("cycles", "wavelength"))
    if tau is not None and not (isinstance(tau, int | float) and 0 < tau <= LARGEST_TAU):
        raise InputError(f"tau is {tau!r}: use a width above 0 and up to {LARGEST_TAU} px, or leave it out")
    sigma_x, sigma_y = (1, 1) if tau is None else (tau / 2.35, 8 * tau / 2.35)
    kernels = [
        gabor_kernel(sigma_x, sigma_y, f if frequency == "cycles" else 1 / f, math.radians(angle)).real
        for f, angle in FILTERS
    ]
    first_equal = [[np.allclose(kernel, other, 0, 1e-9) for other in kernels].index(True) for kernel in kernels]
    distinct, order = np.unique(first_equal, return_inverse=True)
    return FilterBank([kernels[index] for index in distinct]), order.tolist()
