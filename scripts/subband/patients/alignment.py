"""Lay one thumbnail over another, and measure how well their fine detail agrees."""

import cv2
import numpy as np

from subband.arrays import Array
from subband.patients.fingerprint import MIDDLE, SIDE
from subband.patients.neighbours import unit
from subband.transforms.resampling import blurred

HALF = SIDE // 2
BAND = 16  # frequencies kept along each axis
FAINTEST = 1e-3  # of the thumbnail's range; anything less is rounding
LEAST_FIT = 0.6  # correlation after the rough fit, below which no time is spent on a fine one
LEAST_OVERLAP = 0.35  # of either picture's area
LEAST_SPECTRUM = 0.55  # cosine of the signs: 0 for unrelated pictures, 1 for equal ones
LEAST_GRAIN = 0.5
LEAST_EVIDENCE = 10  # grain agreement in standard errors: a smooth picture has few votes, and needs more
LEAST_VARIETY = 6  # the same, with repeated votes discounted
SURE_SPECTRUM = 0.8  # at which even a regular pattern is a copy
CLOSE = 0.05  # a distance at which a quarter as many votes are enough
_HANN = np.hanning(SIDE + 2)[1:-1].astype(np.float32)
WINDOW = np.outer(_HANN, _HANN)
_DOUBLED = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])  # from the half-size thumbnail's places to the whole one's

# A warp is a 2 x 3 matrix that takes places (x, y, 1) in the first picture to those in the second.


def squared(warp: Array) -> Array:
    """The closest warp that only mirrors and turns by right angles."""
    linear = warp[:, :2]
    straight = np.eye(2) if abs(linear[0, 0]) > abs(linear[0, 1]) else 1 - np.eye(2)
    linear = np.sign(linear) * straight
    return np.column_stack([linear, MIDDLE * (1 - linear.sum(axis=1))])


def displacement(warp: Array, other: Array) -> float:
    """How far apart, in pixels, two warps put a corner at most."""
    return float(np.abs((warp - other) @ [[0, 0, SIDE, SIDE], [0, SIDE, 0, SIDE], [1, 1, 1, 1]]).max())


def fitted(first: Array, second: Array, warp: Array) -> Array | None:
    """A rough warp made exact, at half size and then in full. None if the pictures do not match."""
    halved = np.linalg.inv(_DOUBLED)[:2] @ np.vstack([warp, (0, 0, 1)]) @ _DOUBLED
    try:
        fit, halved = _fit(_halved(first), _halved(second), halved, 8)
        if fit < LEAST_FIT:
            return None
        return _fit(first, second, _DOUBLED[:2] @ np.vstack([halved, (0, 0, 1)]) @ np.linalg.inv(_DOUBLED), 5)[1]
    except cv2.error:  # OpenCV's way to say that the fit does not converge
        return None


def distance(first: Array, second: Array, warp: Array) -> float:
    """From 0 for equal pictures; infinite for those that are no copies.

    Only signs are compared, so that what is strong and shared by a whole cohort cannot dominate.
    """
    backwards = cv2.WARP_INVERSE_MAP
    inside = cv2.warpAffine(np.ones_like(second), warp, (SIDE, SIDE), flags=backwards) > 0.5
    if inside.mean() * min(1, abs(np.linalg.det(warp[:, :2]))) < LEAST_OVERLAP:
        return np.inf
    laid = cv2.warpAffine(second, warp, (SIDE, SIDE), flags=backwards | cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    grains = _signs([(_grain(each) * (inside[::2, ::2] & inside[1::2, 1::2])).ravel() for each in (first, laid)])
    in_grain = np.dot(*unit(grains))
    if in_grain < LEAST_GRAIN:
        return np.inf
    window = WINDOW * blurred(inside.astype(np.float32), 2) ** 4
    centred = (each - each[inside].mean() for each in (first, laid))
    in_spectrum = np.dot(*unit(_signs([cv2.dct(each * window)[:BAND, :BAND].ravel() for each in centred])))
    apart = max(1 - (in_spectrum + in_grain) / 2, 0.01)  # no gap opens between rounding errors
    votes = np.count_nonzero(grains, axis=1).min() * (4 if apart <= CLOSE else 1)
    # Any two regular patterns can be slid into step. Their votes repeat, and so are worth fewer (Bartlett 1935).
    powers = np.abs(np.fft.fft2(unit(grains).reshape(2, HALF, HALF))) ** 2
    if in_grain / np.sqrt(powers.prod(axis=0).mean() / HALF**2) < LEAST_VARIETY and in_spectrum < SURE_SPECTRUM:
        return np.inf
    return apart if in_spectrum >= LEAST_SPECTRUM and in_grain * np.sqrt(votes) >= LEAST_EVIDENCE else np.inf


def _fit(first: Array, second: Array, warp: Array, steps: int) -> tuple[float, Array]:
    """Evangelidis and Psarakis 2008, on detail of even contrast: else the black corners of a turned copy would lead."""
    details = []
    for picture in (first, second):
        detail = picture - blurred(picture, 2)
        details.append(detail / np.sqrt(blurred(detail**2, 2) + FAINTEST**2))
    whole = np.ones(second.shape, np.uint8)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, steps, 0.005)
    return cv2.findTransformECC(details[0], details[1], warp.astype(np.float32), cv2.MOTION_AFFINE, until, whole, 3)


def _halved(picture: Array) -> Array:
    return cv2.resize(picture, (HALF, HALF), interpolation=cv2.INTER_AREA)


def _grain(picture: Array) -> Array:
    """A median follows edges, so they leave little in the difference."""
    small = _halved(picture)
    return small - cv2.medianBlur(small, 3)


def _signs(rows: list[Array]) -> Array:
    return np.sign(rows) * (np.abs(rows) > FAINTEST)
