"""What a picture keeps when it is mirrored, turned, cropped, resized, recompressed or stored on another scale."""

import hashlib
from typing import NamedTuple

import cv2
import numpy as np

from subband.arrays import Array, Image
from subband.images.preparation import resize
from subband.transforms.pooling import median
from subband.transforms.resampling import blurred

SIDE = 64  # of the thumbnail
MIDDLE = (SIDE - 1) / 2
SMALLEST = 16  # pixels a side; the thumbnail of a smaller picture shows mostly interpolation
SPOTS = 10  # landmarks, besides the middle
SCALES = 1.1 * 1.3 ** np.arange(8)  # blurs between which spots are sought, in pixels
RADII = np.linspace(1, 5, 6)  # of the rings around a spot, in units of its size
WHOLE = 5.5  # the size at which the rings around the middle span the picture
ANGLES = 32
HARMONICS = 8
_RINGS = np.outer(RADII, np.exp(2j * np.pi * np.arange(ANGLES) / ANGLES))
# From a place in the flattened layers to the next: along x, y and scale, and along both diagonals.
_STEPS = np.array([1, SIDE, SIDE**2, SIDE + 1, SIDE - 1])[:, None]


class Fingerprint(NamedTuple):
    """About 10 KB. Landmarks are the middle and the strongest spots, which a crop carries along."""

    pixels: bytes  # equal only for equal grey levels
    flat: bool
    thumbnail: Array  # from 0 to 1
    landmarks: Array  # (landmark, [x, y, size]); none if the picture is flat or tiny
    rings: Array  # (landmark, ring, harmonic, [real, imaginary]): the detail on circles around each


def fingerprint(grey: Image) -> Fingerprint:
    pixels = hashlib.sha256(repr(grey.shape).encode())
    pixels.update(np.ascontiguousarray(grey).data)
    small = resize(grey, SIDE, SIDE)
    small = small - small.min()
    small /= small.max() or 1
    detail = _detail(small)
    blurs = np.array([blurred(detail, scale) for scale in SCALES.tolist()])
    layers = blurs[:-1] - blurs[1:]
    landmarks = np.vstack([(MIDDLE, MIDDLE, WHOLE), _spots(layers)], dtype=np.float32)
    rings = _rings(layers, landmarks)
    count = len(landmarks) if small.any() and min(grey.shape) >= SMALLEST else 0
    thumbnail = np.rint(small * 65535).astype(np.uint16)
    return Fingerprint(pixels.digest(), bool(grey.min() == grey.max()), thumbnail, landmarks[:count], rings[:count])


def _detail(small: Image) -> Image:
    """Without outlines, which look the same in every cell or breast: a median follows them."""
    detail = small - cv2.medianBlur(np.rint(small * 255).astype(np.uint8), 15) / np.float32(255)
    return np.tanh(detail / max(3 * median(np.abs(detail)), 0.02))


def _spots(layers: Array) -> Array:
    """Extremes of the differences of Gaussians over place and scale (Lowe 2004), away from the edges."""
    strength = np.abs(layers)
    # As one tall picture: the rows at which two layers meet are edges, and are left out.
    around = cv2.dilate(strength.reshape(-1, SIDE), np.ones((3, 3), np.uint8)).reshape(layers.shape)
    peaks = strength[1:-1] >= np.maximum(np.maximum(around[:-2], around[2:]), around[1:-1]).clip(1e-4)
    peaks[:, [0, -1]] = peaks[:, :, [0, -1]] = False
    places = np.flatnonzero(peaks) + SIDE**2
    level, y, x = np.unravel_index(places, layers.shape)
    before, after = strength.take(places - _STEPS), strength.take(places + _STEPS)
    bends = (2 * strength.take(places) - before - after).clip(1e-9)
    shifts = (after - before) / 2 / bends
    size = np.exp(np.interp(level + shifts[2], range(len(SCALES)), np.log(SCALES)))
    # A point on a ridge could slide along it.
    twist = (bends[3] - bends[4]) / 4
    pointed = np.sqrt((bends[0] * bends[1] - twist**2).clip(0)) * size**2
    room = (MIDDLE - np.maximum(abs(x - MIDDLE), abs(y - MIDDLE))) / (size * RADII[-1])
    best = np.argsort(-pointed * room.clip(max=1) ** 3, kind="stable")[:SPOTS]
    return np.column_stack([x + shifts[0], y + shifts[1], size])[best]


def _rings(layers: Array, landmarks: Array) -> Array:
    """Turning the picture shifts only the phases, and mirroring it negates them."""
    x, y, size = landmarks.T[:, :, None, None]
    across, down = ((centre + size * ring).astype(np.float32) for centre, ring in ((x, _RINGS.real), (y, _RINGS.imag)))
    samples = [
        cv2.remap(layers[level], columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        for level, columns, rows in zip(np.abs(SCALES - 0.55 * size[:, 0]).argmin(1), across, down, strict=True)
    ]
    waves = np.fft.rfft(samples)[..., :HARMONICS]
    # Every ring and harmonic gets a say, so that an outline that the whole cohort shares cannot dominate.
    waves /= np.sqrt(np.abs(waves)).clip(1e-6)
    waves /= np.linalg.norm(waves, axis=(1, 2), keepdims=True).clip(1e-6)
    return np.stack([waves.real, waves.imag], axis=-1).astype(np.float16)
