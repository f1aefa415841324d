"""Smooth resizing and blurring."""

import math

import cv2

from subband.arrays import Array


def resampled(image: Array, height: int, width: int, growing: int = cv2.INTER_CUBIC) -> Array:
    """Area averaging where it shrinks. By default cubic where it grows: linear would put all curvature on a grid."""
    shrunk = (min(width, image.shape[1]), min(height, image.shape[0]))
    for size, interpolation in ((shrunk, cv2.INTER_AREA), ((width, height), growing)):
        if image.shape[::-1] != size:
            image = cv2.resize(image, size, interpolation=interpolation)
    return image


def blurred(image: Array, sigma: float) -> Array:
    """A Gaussian blur of `sigma` pixels, cut off at 3 sigmas, with symmetric borders."""
    side = 2 * math.ceil(3 * sigma) + 1
    return cv2.GaussianBlur(image, (side, side), sigma, borderType=cv2.BORDER_REFLECT)
