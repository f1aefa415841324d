"""What every format's reader refuses, and how stored numbers become a Scan."""

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.scan import Header, Scan, picture

MOST_PIXELS = 64_000_000


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise too_large(f"{width} x {height} pixels")
    if width * height == 0:
        raise InputError("the image has no pixels. Export it again, or remove it.")


def too_large(size: str) -> InputError:
    return InputError(f"{size} is past the limit of {MOST_PIXELS // 10**6} million pixels. Crop or shrink it.")


def check_frames(count: int) -> None:
    if count > 1:
        raise InputError(
            f"a volume or multi-frame file with {count} frames. Save each slice that you want as a 2D image."
        )


def as_scan(pixels: Array, format: str, white: int | None = None) -> Scan:
    """Apply the scale rule. `white` is the level of white, where the file states it."""
    if pixels.dtype == bool or white == 1:
        return picture((pixels != 0) * np.uint8(255), 255, Header(format, "1-bit"))
    kind, bits = pixels.dtype.kind, 8 * pixels.dtype.itemsize
    if kind == "u" and bits <= 16:
        white = white or 2**bits - 1
        return picture(pixels, white, Header(format, f"{white.bit_length()}-bit"))
    if kind in "iu":
        return picture(pixels, 1, Header(format, f"signed {bits}-bit" if kind == "i" else f"{bits}-bit"))
    if kind != "f":
        raise InputError(f"values of type {pixels.dtype} are no grey levels. Save integers or floats.")
    return picture(finite(pixels), 1, Header(format, "float"))


def finite(pixels: Array) -> Array:
    with np.errstate(over="ignore"):
        pixels = pixels.astype(np.float32, copy=False)
    if bad := pixels.size - np.count_nonzero(np.isfinite(pixels)):
        raise InputError(f"NaN or infinite pixels ({bad}). Replace them with a number, or remove the image.")
    return pixels


def without_alpha(pixels: Array, white: float) -> Array:
    """Drop the last channel. Where it varies, lay the picture over black to keep hidden pixels out."""
    colour, alpha = pixels[..., :-1], pixels[..., -1:]
    if alpha.min() != alpha.max():
        blended = colour * (alpha / np.float32(white))
        colour = blended if colour.dtype.kind == "f" else np.rint(blended).astype(colour.dtype)
    return colour[..., 0] if colour.shape[2] == 1 else colour


def upright(pixels: Array, orientation: int) -> Array:
    """Turn the pixels as an EXIF or TIFF orientation tag says."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels)
