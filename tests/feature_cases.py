"""The parameter settings and images on which the feature methods are tested."""

import numpy as np
from scipy.ndimage import gaussian_filter

from plain import PLAIN
from subband.features.registry import extract
from subband.step import step

READINGS = [
    *map(step, PLAIN),
    step("hh", level=2, wavelet="db2", binning="level"),
    step("hh", binning="unit"),
    step("gabor", tau=2, frequency="wavelength"),
    step("dwt_gabor", level=2, tau=4),
    step("dwt_gabor", tau=8, binning="unit"),
    step("dwt_dwt", depth=0, binning="level"),
    step("dwt_dwt", depth=2, delta="variance", level=1),
    step("dwt_swt", transform="swt", side=124, wavelet="bior2.8", fraction=0.25),
    step("dwt_swt", side=61, wavelet="db16", fraction=1),
    step("wavelet_histogram", levels=1),
    step("wavelet_histogram", frequencies=True),
    step("wavelet_histogram", levels=6, wavelet="db2", reduce=False),
    step("dct_dpa", corner=200),
    step("el_dahshan", side=61),
]
SELECTIONS = [
    step("dwt_swt", transform=transform, coefficients=coefficients, side=44, fraction=0.75)
    for transform in ("dwt", "swt")
    for coefficients in ("all_bands", "in_place")
]


def run(method, image):
    return extract(method.name, image, **method.parameters)


def textured(shape):
    """Values between 0 and 1, with structure at several scales."""
    generator = np.random.default_rng(shape)
    fine, coarse = generator.random((2, *shape))
    return (0.3 * fine + 0.7 * gaussian_filter(coarse, 3)).astype(np.float32)
