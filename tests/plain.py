"""Each feature method as a competent user of the standard libraries would write it.

The tests give these float64 images, as the reference. The benchmarks give them the product's float32 ones.
They share no code with the product but `resize`.
"""

import math
from functools import cache

import cv2
import numpy as np
import pywt
import scipy.fft
from skimage.feature import local_binary_pattern

from subband.images.preparation import resize


def counts(values, binning="range"):
    if np.ptp(values) < 1e-10:
        return np.array([values.size] + [0] * 255)
    if binning == "range":
        return np.histogram(values, 256)[0]
    if binning == "unit":
        return np.histogram(values.clip(0, 1), 256, (-0.5 / 255, 255.5 / 255))[0]
    return np.unique(np.round(values * 255), return_counts=True)[1]


def statistics(values, binning="range"):
    p = counts(values, binning) / values.size
    p = p[p > 0]
    return -(p * np.log2(p)).sum(), (p * p).sum()


def approximations(image, levels, wavelet):
    return [image := pywt.dwt2(image, wavelet)[0] for _ in range(levels)]


def diagonal(image, level, wavelet):
    for _ in range(level):
        image, (_, _, detail) = pywt.dwt2(image, wavelet)
    return detail


@cache
def gabor_kernels(tau, frequency):
    sigma, aspect = (1, 1) if tau is None else (tau / 2.35, 8)
    side = 2 * math.ceil(3 * sigma * aspect) + 1
    return [
        cv2.getGaborKernel((side, side), sigma, theta, 1 / f if frequency == "cycles" else f, 1 / aspect, 0)
        for f in (2, 2.5, 3)
        for theta in np.arange(4) * np.pi / 4
    ]


def gabor_responses(image, tau=None, frequency="cycles"):
    for kernel in gabor_kernels(tau, frequency):
        yield cv2.filter2D(image, -1, kernel.astype(image.dtype), borderType=cv2.BORDER_REFLECT)


def hh(image, level=1, wavelet="db4", binning="range"):
    return np.array(statistics(diagonal(image, level, wavelet), binning))


def gabor(image, tau=None, frequency="cycles", binning="range"):
    return np.array([statistics(each, binning) for each in gabor_responses(image, tau, frequency)]).T.ravel()


def dwt_gabor(image, level=1, wavelet="db4", **parameters):
    return gabor(diagonal(image, level, wavelet), **parameters)


def dwt_dwt(image, depth=1, delta="deviation", wavelet="db4", binning="range", level=2):
    detail = diagonal(image, level, wavelet)
    for _ in range(depth):
        detail = diagonal(detail, 1, wavelet)
    entropy, uniformity = statistics(detail, binning)
    square = float(detail.std() if delta == "deviation" else detail.var()) ** 2
    centred = detail - detail.mean()
    return np.array([(centred * centred * centred).mean(), 1 - 1 / (1 + square), uniformity, entropy])


def resized(image, side):
    return resize(image.astype(np.float32, copy=False), side, side).astype(image.dtype, copy=False)


def dwt_swt(image, transform="dwt", wavelet="db8", fraction=0.5, coefficients="sorted", side=128):
    image = resized(image, side)
    if transform == "swt":
        extra = -side % 16
        levels = pywt.swt2(np.pad(image, (extra // 2, extra - extra // 2), "symmetric"), wavelet, 4)[::-1]
    else:
        levels = [pywt.dwt2(image, wavelet)]
        for _ in range(3):
            levels.append(pywt.dwt2(levels[-1][0], wavelet))
    kept = []
    for low, details in levels:
        values = np.ravel([low, *details] if coefficients == "all_bands" else low)
        largest = values[np.argsort(-np.abs(values))[: math.ceil(fraction * values.size)]]
        in_place = coefficients == "in_place"
        kept.append(np.where(np.abs(values) >= abs(largest[-1]), values, 0) if in_place else largest)
    return np.concatenate(kept)


def wavelet_histogram(image, levels=5, wavelet="db4", reduce=True, frequencies=False):
    table = np.array([counts(low) for low in approximations(image, levels, wavelet)]).T
    if not reduce:
        return (table / table.sum(axis=0)).T.ravel()
    table = table / (table.sum(axis=0) if frequencies else table[:, 0].sum())
    centred = table - table.mean(axis=0)
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    variances = singular**2 / len(table)
    noise = variances[1:].sum() / max(levels - 1, 1)
    loadings = axes[0] * np.sign(axes[0].sum()) * np.sqrt(variances[0] - noise)
    return centred @ loadings / (loadings @ loadings + noise) * np.linalg.norm(loadings)


def dct_dpa(image, corner=64):
    kept = scipy.fft.dctn(image, norm="ortho")[:corner, :corner] / math.sqrt(image.size)
    return np.pad(kept, [(0, corner - length) for length in kept.shape]).ravel()


def el_dahshan(image, side=256):
    return approximations(resized(image, side), 3, "haar")[-1].ravel()


def saritha(image):
    entropies = [statistics(low)[0] for low in approximations(image, 8, "db4")]
    tips = entropies * np.exp(2j * np.pi * np.arange(8) / 8)
    return (tips.conj() * np.roll(tips, -1)).imag / 2


def patterns(image):
    """Intensities and code indices of the inner pixels. scikit-image wants whole numbers, so rounds."""
    image = np.pad(image, [(int(length < 3),) * 2 for length in image.shape], "symmetric")
    whole = np.round((image - image.min()) * 2.0 ** (30 - np.frexp(np.ptp(image))[1])).astype(np.int64)
    rotations = sorted({min(int((f"{n:08b}" * 2)[i : i + 8], 2) for i in range(8)) for n in range(256)})
    codes = local_binary_pattern(whole, 8, 1, "ror")
    return image[1:-1, 1:-1].ravel(), np.searchsorted(rotations, codes[1:-1, 1:-1].ravel())


def sorensen(image):
    values, codes = patterns(image)
    quantiles = np.quantile(values, np.arange(33) / 32, method="lower")
    first, beyond = (np.searchsorted(quantiles, values, side) for side in ("left", "right"))
    intervals = np.where(beyond - first > 1, first, np.maximum(first - 1, 0))
    joint = np.histogram2d(intervals, codes, (np.arange(33), np.arange(37)))[0]
    return np.concatenate([quantiles, joint.ravel() / values.size])


def joint_histograms(training, images, bins=9):
    """Sorensen's histograms from the pixels themselves. Both arguments are lists of `patterns`."""
    edges = np.quantile(np.concatenate([values for values, _ in training]), np.arange(1, bins) / bins)
    cells = [np.searchsorted(edges, values) * 36 + codes for values, codes in images]
    return np.array([np.bincount(each, minlength=bins * 36) / each.size for each in cells])


def histogram(image):
    frequencies = np.histogram(image, 32)[0] / image.size if np.ptp(image) else np.eye(32)[0]
    return np.array([*frequencies, image.min(), image.max()])


PLAIN = {
    method.__name__: method
    for method in (
        hh,
        gabor,
        dwt_gabor,
        dwt_dwt,
        dwt_swt,
        wavelet_histogram,
        dct_dpa,
        el_dahshan,
        saritha,
        sorensen,
        histogram,
    )
}
