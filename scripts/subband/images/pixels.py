"""What every format's reader refuses, and how stored numbers become a Scan."""

from dataclasses import replace
from typing import Any

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.scan import Header, Scan, picture

MOST_PIXELS = 64_000_000
MOST_VOXELS = 300_000_000


def check_size(width: int, height: int, planes: int = 1) -> None:
    if width * height * planes > MOST_VOXELS and planes > 1:
        raise InputError(
            f"{width} x {height} x {planes} values are past the limit of {MOST_VOXELS // 10**6} million. "
            "Crop it to the part that matters."
        )
    if width * height > MOST_PIXELS:
        raise too_large(f"{width} x {height} pixels")
    if min(width, height, planes) <= 0:
        raise InputError("the image has no pixels. Export it again, or remove it.")


def too_large(size: str) -> InputError:
    return InputError(f"{size} is past the limit of {MOST_PIXELS // 10**6} million pixels. Crop or shrink it.")


def check_frames(count: int) -> None:
    if count > 1:
        raise InputError(
            f"a file with {count} frames that cannot be read as a volume. "
            "Save a volume as NIfTI, or each frame that you want as a picture."
        )


def as_scan(pixels: Array, format: str, white: int | None = None) -> Scan:
    """Apply the scale rule. `white` is the level of white, where the file states it."""
    if pixels.dtype == bool or white == 1:
        return picture((pixels != 0) * np.uint8(255), 255, Header(format, "1-bit", stored_bits=1))
    kind, bits = pixels.dtype.kind, 8 * pixels.dtype.itemsize
    if kind == "u" and bits <= 16:
        white = white or 2**bits - 1
        return picture(pixels, white, Header(format, f"{white.bit_length()}-bit", stored_bits=white.bit_length()))
    if kind in "iu":
        return picture(pixels, 1, Header(format, integer_depth(bits, signed=kind == "i"), stored_bits=bits))
    if kind != "f":
        raise InputError(f"values of type {pixels.dtype} are no grey levels. Save integers or floats.")
    return picture(finite(pixels), 1, Header(format, "float"))


def integer_depth(bits: int, *, signed: bool) -> str:
    return f"signed {bits}-bit" if signed else f"{bits}-bit"


def described(scan: Scan, **fields: Any) -> Scan:
    """With more in its header."""
    return replace(scan, header=replace(scan.header, **fields))


def camera_tags(make: object, model: object) -> dict[str, str]:
    texts = {"Manufacturer": make, "ManufacturerModelName": model}
    return {key: name for key, text in texts.items() if isinstance(text, str) and (name := text.strip("\0 "))}


def finite(pixels: Array) -> Array:
    with np.errstate(over="ignore"):
        pixels = pixels.astype(np.float32, copy=False)
    if bad := pixels.size - np.count_nonzero(np.isfinite(pixels)):
        raise InputError(f"NaN or infinite pixels ({bad}). Replace them with a number, or remove the image.")
    return pixels


def without_alpha(pixels: Array, white: float) -> Array:
    """Drop the last channel. Where it varies, lay the picture over black to keep hidden pixels out."""
    pixels = _planar(pixels)
    colour, alpha = pixels[..., :-1], pixels[..., -1:]
    if (varies := alpha.min() != alpha.max()) and ((alpha == 0) | (alpha == white)).all():
        colour = colour * (alpha > 0)
    elif varies:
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
    return _planar(pixels)


def _planar(pixels: Array) -> Array:
    """With each channel in one piece of memory, where all that follows is several times faster."""
    if pixels.ndim == 2:
        return np.ascontiguousarray(pixels)
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)).transpose(1, 2, 0)
