"""Read any supported file. Its content decides the format, whatever its name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from subband.arrays import Array, Image
from subband.errors import InputError
from subband.images import formats
from subband.images.dicom import frame_count, open_dicom, read_single
from subband.images.geometry import canonical, square_pixels
from subband.images.itk import read_itk
from subband.images.masks import Label, has_black_ground, label_map, labelled, matched, picked, values_in
from subband.images.nifti import read_nifti
from subband.images.parts import files_of
from subband.images.pictures import read_picture
from subband.images.pixels import as_scan, check_frames, check_size
from subband.images.scan import GREY, Scan
from subband.images.series import read_frames, read_series, slices_among
from subband.images.structures import draw_structures
from subband.images.tiff import read_tiff


def read_image(path: str | Path, channel: str = "luma") -> Image:
    """Grey levels, axes (row, column): 0 to 1 for unsigned pictures, otherwise in the file's own units."""
    scan = decode(path)
    if scan.is_volume:
        raise InputError(f"{path}: a volume with {scan.shape[0]} frames. Read it with read_scan.")
    return square_pixels(scan).grey(channel)


def read_scan(
    path: str | Path, mask: str | Path | None = None, mask_label: Label = None, *, corrected: bool = True
) -> Scan:
    """A file or a DICOM series' folder, with its spacing and units, and with the mask that the second path holds."""
    scan = decode(path, corrected=corrected)
    return scan if mask is None else with_mask(scan, mask, str(path), mask_label)


def with_mask(scan: Scan, path: str | Path, name: str, label: Label = None) -> Scan:
    """Inside is wherever the mask has the label, or else is above 0. `name` is the scan's, for messages."""
    label = None if label == "" else label
    with _blamed_on(path):
        labels, names = _read_labels(str(path), scan, name, label)
        scan = labelled(scan, labels, names, apart=label is None)
        if not scan.mask_values:
            raise InputError(f"the mask does not overlap {name} in space. Check that the two belong together.")
    return scan


def decode(path: str | Path, *, corrected: bool = True) -> Scan:
    """Raises InputError, whose message starts with the path. Safe to call from several threads.

    Models of format 1 learnt from pixels that were not `corrected` for DICOM's padding and presentation shape.
    """
    with _blamed_on(path):
        scan = _read(str(path), corrected=corrected)
        return scan if scan.header.format == "DICOM" and not scan.is_volume else canonical(scan)


def _read_labels(path: str, scan: Scan, name: str, label: Label) -> tuple[Array, dict[int, str]]:
    if Path(path).is_dir() and len(files := files_of(path)) == 1:  # archives give each object a folder
        path = files[0]
    if not Path(path).is_dir():
        with Path(path).open("rb") as stream:
            if formats.dicom_object(stream.read(formats.CLASS_WITHIN)) in formats.DRAWN:
                return draw_structures(path, scan, label)
    mask = _read(path)
    if mask.header.indexed:
        indices = _read(path, indices=True)
        if not has_black_ground(mask) or has_black_ground(indices):
            mask = indices
    mask = replace(mask, values=label_map(mask)[None], channels=GREY)
    if not (values := values_in(mask.values[0])):
        raise InputError(f"the mask is empty. Draw it, or leave {name} out.")
    return matched(mask, scan, name), picked({value: str(value) for value in values}, label)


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


def _read(path: str, *, indices: bool = False, corrected: bool = True) -> Scan:
    """With the axes as they are stored. `indices` leaves a palette or an inversion unapplied."""
    if Path(path).is_dir():
        slices = slices_among(files_of(path))
        if not slices:
            raise InputError("a folder without a DICOM series. Name an image file, or the folder of one series.")
        if len(slices) > 1:
            return read_series(slices, corrected)
        (path,) = slices
    with Path(path).open("rb") as stream:
        head = stream.read(formats.CLASS_WITHIN)
        stream.seek(0)
        if not head:
            raise InputError("the file is empty. Copy it again, or remove it.")
        if kind := formats.dicom_object(head):
            raise InputError(f"{kind}, which is no scan. Name the images that it belongs to.")
        if formats.is_dicom(head):
            dataset = open_dicom(path)
            if frame_count(dataset) > 1:
                return read_frames(dataset, corrected)
            return read_single(dataset, indices, corrected)
        if head.startswith(formats.GZIP) or formats.nifti_version(head):
            return read_nifti(stream)
        if format := formats.itk_format(head):
            return read_itk(path, format)
        if head.startswith(formats.NPY):
            return _read_array(stream)
        if head.startswith(formats.TIFF):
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
