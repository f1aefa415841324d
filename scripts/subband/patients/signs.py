"""256 bits by which a saved model knows a training picture again, though it was resized, recompressed or mirrored.

They are the signs of the thumbnail's lowest frequencies, too few to show more than a blur.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from subband.arrays import Array
from subband.patients.alignment import BAND, WINDOW
from subband.patients.fingerprint import Fingerprint

_MIRRORED = np.resize(np.array([1, -1], np.int8), BAND)  # what mirroring does to each frequency


def signs_of(mark: Fingerprint) -> str:
    """In hexadecimal; empty for a picture that is flat or tiny."""
    spectrum = cv2.dct((mark.thumbnail - mark.thumbnail.mean(dtype=np.float32)) * WINDOW)[:BAND, :BAND]
    return np.packbits(spectrum > 0).tobytes().hex() if len(mark.landmarks) else ""


def packed(signs: Iterable[str]) -> Array:
    """(picture, byte), of signs that are not empty."""
    return np.frombuffer(bytes.fromhex("".join(signs)), np.uint8).reshape(-1, BAND**2 // 8)


def orientations(pictures: Array) -> Array:
    """From `packed` signs to (orientation, picture, sign) of 1 and -1. The first is the picture as it is."""
    plain = 2 * np.unpackbits(pictures, axis=1).reshape(-1, BAND, BAND).astype(np.int8) - 1
    flips = (1, _MIRRORED, _MIRRORED[:, None], np.outer(_MIRRORED, _MIRRORED))
    return np.array([each * flip for each in (plain, plain.swapaxes(1, 2)) for flip in flips]).reshape(8, -1, BAND**2)
