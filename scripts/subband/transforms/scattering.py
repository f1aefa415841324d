"""Gabor energy in four directions, and the Gabor energy of that energy (Bruna and Mallat 2013)."""

import cv2
import numpy as np

from subband.arrays import Array
from subband.transforms.convolution import FilterBank
from subband.transforms.gabor import gabor_kernel
from subband.transforms.pooling import TAILS, Named, mean, named, named_cells, named_moments, percentiles
from subband.transforms.pyramid import FLOOR, Level, chosen
from subband.transforms.resampling import blurred, resampled

ANGLES = (0, 45, 90, 135)
_KERNELS = [gabor_kernel(4 / 3, 4 / 3, 0.25, np.radians(angle)) for angle in ANGLES]
_BANK = FilterBank([part / np.abs(kernel).sum() for kernel in _KERNELS for part in (kernel.real, kernel.imag)])
# The angle between the first filter and the second, in steps of 45 degrees, with axes (first, second).
_TURNS = np.array([np.roll([0, 1, 2, 1], first) for first in range(len(ANGLES))])


def gabor_moduli(pixels: Array) -> Array:
    """By angle, with the axes of `pixels`. The local mean is removed first, since a Gabor kernel passes some of it."""
    moduli, parts = np.empty((len(ANGLES), *pixels.shape), np.float32), _BANK.apply(pixels - blurred(pixels, 1.5))
    # Not cv2.magnitude, whose last bit depends on where the array lies in memory.
    for modulus, real, imaginary in zip(moduli, parts, parts, strict=True):
        np.sqrt(real * real + imaginary * imaginary, out=modulus)
    return moduli


def gabor_statistics(level: Level, cells: int) -> Named:
    """The energy's spread, direction and clumping, and its place on a grid of `cells` x `cells`."""
    moduli, within = gabor_moduli(level.pixels), chosen(level.inside)
    inside = np.array(list(map(within, moduli))) + FLOOR
    energy = inside.sum(0)
    usual, overall = mean(energy), mean(moduli.ravel()) + FLOOR
    found = named("gabor_", ANGLES, np.log(mean(inside) * len(ANGLES) / usual))
    found |= named("gabor_p", TAILS[2:], np.log(percentiles(energy, TAILS[2:]) / usual + 0.01))
    found |= named_moments("gabor_dominance", inside.max(0) / energy)
    height, width = level.pixels.shape
    # As the channels of one picture, which OpenCV filters in one call.
    halved = cv2.merge([resampled(modulus, height // 2, width // 2) for modulus in moduli])
    second = np.array([cv2.mean(each) for each in gabor_moduli(halved)]).T
    turned = np.bincount(_TURNS.ravel(), second.ravel()) / np.bincount(_TURNS.ravel())
    found |= named("scattering_", ANGLES[:3], np.log(turned / overall + 0.001))
    for angle, root in zip(ANGLES, np.sqrt((moduli + FLOOR) * (1 / overall)), strict=True):
        found |= named_cells(f"gabor_{angle}", root, cells)
    return found
