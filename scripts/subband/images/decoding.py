"""Read any supported file. Its content decides the format, whatever its name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from subband.arrays import Image
from subband.errors import InputError
from subband.images.dicom import read_dicom
from subband.images.formats import CLASS_WITHIN, NPY, TIFF, dicom_object, is_dicom
from subband.images.geometry import square_pixels
from subband.images.masks import Label, has_black_ground, label_map, labelled
from subband.images.pictures import read_picture
from subband.images.pixels import as_scan, check_frames, check_size
from subband.images.scan import Scan
from subband.images.tiff import read_tiff


def read_image(path: str | Path, channel: str = "luma") -> Image:
    """Grey levels, axes (row, column): 0 to 1 for unsigned pictures, otherwise in the file's own units."""
    return square_pixels(decode(path)).grey(channel)


def read_scan(
    path: str | Path, mask: str | Path | None = None, mask_label: Label = None, *, corrected: bool = True
) -> Scan:
    """A file with its spacing and units, and with the mask that the second file holds."""
    scan = decode(path, corrected=corrected)
    return scan if mask is None else with_mask(scan, mask, str(path), mask_label)


def with_mask(scan: Scan, path: str | Path, name: str, label: Label = None) -> Scan:
    """Inside is wherever the mask has the label, or else is above 0. `name` is the scan's, for messages."""
    mask = decode(path)
    if mask.header.indexed:
        indices = decode(path, indices=True)
        if not has_black_ground(mask) or has_black_ground(indices):
            mask = indices
    if mask.shape != scan.shape:
        raise InputError(
            f"{path}: the mask has {mask.shape[2]} x {mask.shape[1]} pixels, "
            f"but {name} has {scan.shape[2]} x {scan.shape[1]}. Export the mask at the image's size."
        )
    with _blamed_on(path):
        scan = labelled(scan, label_map(mask), label)
    if not scan.mask_values:
        raise InputError(f"{path}: the mask is empty. Draw it, or leave {name} out.")
    return scan


def decode(path: str | Path, *, indices: bool = False, corrected: bool = True) -> Scan:
    """Raises InputError, whose message starts with the path. Safe to call from several threads.

    `indices` leaves a palette or an inversion unapplied. Models of format 1 learnt from pixels that were not
    `corrected` for DICOM's padding and presentation shape.
    """
    with _blamed_on(path), Path(path).open("rb") as stream:
        return _read(stream, indices, corrected)


@contextmanager
def _blamed_on(path: str | Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Correct the path, or restore the file.") from None
    except (PermissionError, IsADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror}. Name an image file that you may read.") from None
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # the codecs raise errors of every type on damaged files
        cause = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"{path}: damaged or truncated ({cause}). Copy or export it again.") from error


def _read(stream: BinaryIO, indices: bool, corrected: bool) -> Scan:
    head = stream.read(CLASS_WITHIN)
    stream.seek(0)
    if not head:
        raise InputError("the file is empty. Copy it again, or remove it.")
    if kind := dicom_object(head):
        raise InputError(f"{kind}, which is no scan. Name the images that it belongs to.")
    if is_dicom(head):
        return read_dicom(stream, indices, corrected)
    if head.startswith(NPY):
        return _read_array(stream)
    if head.startswith(TIFF):
        return read_tiff(stream, indices)
    return read_picture(stream, indices)


def _read_array(stream: BinaryIO) -> Scan:
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    stored_shape, _, dtype = read_header(stream)
    shape = stored_shape if len(stored_shape) == 2 else tuple(side for side in stored_shape if side != 1)
    if dtype.hasobject or len(shape) < 2:
        raise InputError(f"an array of {dtype} with shape {stored_shape} is no image. Save a 2D array of numbers.")
    # Three or four planes of another type are more often slices or modalities than colours.
    if not (shape[2:] == (3,) and dtype.kind == "u" and dtype.itemsize == 1):
        check_frames(int(np.prod(sorted(shape)[:-2])))
    check_size(shape[1], shape[0])
    stream.seek(0)
    return as_scan(np.load(stream, allow_pickle=False).reshape(shape), "NPY")
