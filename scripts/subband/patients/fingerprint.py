"""What a picture keeps when it is mirrored, turned, cropped, resized, recompressed or stored on another scale."""

import hashlib
from typing import NamedTuple

import cv2
import numpy as np

from subband.arrays import Array, Image
from subband.images.preparation import resize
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
_CIRCLE = np.exp(2j * np.pi * np.arange(ANGLES) / ANGLES)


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
    small = (small - small.min()) / (np.ptp(small) or 1)
    detail = _detail(small)
    layers = -np.diff([blurred(detail, scale) for scale in SCALES], axis=0)
    landmarks = np.vstack([(MIDDLE, MIDDLE, WHOLE), _spots(layers)], dtype=np.float32)
    rings = _rings(layers, landmarks)
    count = len(landmarks) if small.any() and min(grey.shape) >= SMALLEST else 0
    thumbnail = np.rint(small * 65535).astype(np.uint16)
    return Fingerprint(pixels.digest(), bool(grey.min() == grey.max()), thumbnail, landmarks[:count], rings[:count])


def _detail(small: Image) -> Image:
    """Without outlines, which look the same in every cell or breast: a median follows them."""
    detail = small - cv2.medianBlur(np.rint(small * 255).astype(np.uint8), 15) / np.float32(255)
    return np.tanh(detail / max(3 * float(np.median(np.abs(detail))), 0.02))


def _spots(layers: Array) -> Array:
    """Extremes of the differences of Gaussians over place and scale (Lowe 2004), away from the edges."""
    strength = np.abs(layers)
    around = np.array([cv2.dilate(layer, np.ones((3, 3))) for layer in strength])
    peaks = strength[1:-1] >= np.maximum(np.maximum(around[:-2], around[2:]), around[1:-1]).clip(1e-4)
    level, y, x = np.array(np.nonzero(peaks[:, 1:-1, 1:-1])) + 1
    here = strength[level, y, x]

    def slope_and_bend(dl: int, dy: int, dx: int) -> tuple[Array, Array]:
        before, after = strength[level - dl, y - dy, x - dx], strength[level + dl, y + dy, x + dx]
        return (after - before) / 2, (2 * here - before - after).clip(1e-9)

    along_x, along_y, along_scale = slope_and_bend(0, 0, 1), slope_and_bend(0, 1, 0), slope_and_bend(1, 0, 0)
    size = np.exp(np.interp(level + np.divide(*along_scale), range(len(SCALES)), np.log(SCALES)))
    # A point on a ridge could slide along it.
    twist = (slope_and_bend(0, 1, 1)[1] - slope_and_bend(0, 1, -1)[1]) / 4
    pointed = np.sqrt((along_x[1] * along_y[1] - twist**2).clip(0)) * size**2
    room = (MIDDLE - np.maximum(abs(x - MIDDLE), abs(y - MIDDLE))) / (size * RADII[-1])
    best = np.argsort(-pointed * room.clip(max=1) ** 3, kind="stable")[:SPOTS]
    return np.column_stack([x + np.divide(*along_x), y + np.divide(*along_y), size])[best]


def _rings(layers: Array, landmarks: Array) -> Array:
    """Turning the picture shifts only the phases, and mirroring it negates them."""
    samples = []
    for x, y, size in landmarks:
        places = (x + 1j * y + size * np.outer(RADII, _CIRCLE)).astype(np.complex64)
        layer = layers[np.abs(SCALES - 0.55 * size).argmin()]
        samples.append(cv2.remap(layer, places.real, places.imag, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))
    waves = np.fft.rfft(samples)[..., :HARMONICS]
    # Every ring and harmonic gets a say, so that an outline that the whole cohort shares cannot dominate.
    waves /= np.sqrt(np.abs(waves)).clip(1e-6)
    waves /= np.linalg.norm(waves, axis=(1, 2), keepdims=True).clip(1e-6)
    return np.stack([waves.real, waves.imag], axis=-1).astype(np.float16)
