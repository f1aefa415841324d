"""PNG, JPEG, BMP, GIF, WebP and the PGM family."""

import logging
import re
import warnings
from typing import Any, BinaryIO

import numpy as np
import PIL.Image
from PIL.ExifTags import Base

from subband.arrays import Array
from subband.errors import InputError
from subband.images.formats import UNREADABLE
from subband.images.pixels import (
    as_scan,
    camera_tags,
    check_frames,
    check_size,
    described,
    too_large,
    upright,
    without_alpha,
)
from subband.images.scan import Scan

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP")
# Our own limit is lower, and is an error.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)
# libpng remarks on harmless things, such as colour profiles, without naming the file.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())


def read_picture(stream: BinaryIO, indices: bool = False) -> Scan:
    try:
        picture = PIL.Image.open(stream, formats=FORMATS)
    except PIL.UnidentifiedImageError:
        raise InputError(UNREADABLE) from None
    except PIL.Image.DecompressionBombError:
        raise too_large("its size") from None
    check_size(*picture.size)
    check_frames(_frames(picture))
    if picture.format == "PPM" and picture.mode not in ("1", "F"):
        return _netpbm(picture, stream)
    # In a PBM file, 1 is black.
    indexed = picture.mode == "P" or (picture.format, picture.mode) == ("PPM", "1")
    if indexed and indices:
        pixels = np.asarray(picture) if picture.mode == "P" else ~np.asarray(picture)
    elif (picture.format, picture.mode) == ("BMP", "1"):
        pixels = _black_and_white(stream)
    else:
        pixels = _png(stream) if picture.format == "PNG" else _pixels(picture)
    if pixels.shape[2:] in ((2,), (4,)):
        pixels = without_alpha(pixels, np.iinfo(pixels.dtype).max)
    format = "JPEG" if picture.format == "MPO" else str(picture.format)
    # Asking a PNG for a tag that it lacks would decode it a second time.
    exif: Any = picture.getexif() if "exif" in picture.info else {}
    scan = as_scan(upright(pixels, exif.get(Base.Orientation, 1)), format, 1 if picture.mode == "1" else None)
    return described(scan, indexed=indexed, tags=camera_tags(exif.get(Base.Make), exif.get(Base.Model)))


def _frames(picture: Any) -> int:
    if picture.format == "MPO":  # cameras add previews to an ordinary JPEG
        return sum("Thumbnail" not in entry["Attribute"]["MPType"] for entry in picture.mpinfo[0xB002])
    return int(getattr(picture, "n_frames", 1))


def _pixels(picture: PIL.Image.Image) -> Array:
    if picture.mode in ("P", "PA", "CMYK"):
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    return np.asarray(picture)


def _black_and_white(stream: BinaryIO) -> Array:
    """Pillow takes any BMP with these two colours for one of 1 bit, and scrambles those of 4 or 8."""
    import cv2

    stream.seek(0)
    pixels = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_GRAYSCALE)
    if pixels is None:
        raise OSError("the file ends before its pixels do")
    return pixels > 0


def _png(stream: BinaryIO) -> Array:
    """A third faster than Pillow, which would also keep only the upper 8 bits of 16-bit colour."""
    from imagecodecs import png_decode

    stream.seek(0)
    return png_decode(stream.read())


def _netpbm(picture: Any, stream: BinaryIO) -> Scan:
    """Pillow parses the header, but would round the levels to another scale unless white is 255 or 65535."""
    codec, _, offset, arguments = picture.tile[0]
    white = arguments[-1] if codec != "raw" else 65535 if picture.mode == "I" else 255
    dtype = np.dtype(">u2" if white > 255 else "u1")
    shape = (picture.height, picture.width, *([3] if picture.mode == "RGB" else []))
    count = int(np.prod(shape))
    stream.seek(offset)
    body = stream.read()
    if codec == "ppm_plain":
        values = np.array(re.sub(rb"#.*", b"", body).split(), dtype)
    else:
        values = np.frombuffer(body, dtype, count)
        if re.match(rb"\s*P[1-6]\s", body[values.nbytes :]):
            check_frames(max(2, len(body) // values.nbytes))
    return as_scan(values.reshape(shape), "PPM" if len(shape) == 3 else "PGM", white)
