"""DICOM, compressed or not."""

from collections.abc import MutableSequence
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.pixels import as_scan, check_frames, check_size, described, finite, integer_depth
from subband.images.scan import Scan, Triple, picture

PIXEL_DATA = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
TAGS = (
    *("PatientID", "PatientName", "StudyInstanceUID", "SeriesInstanceUID", "FrameOfReferenceUID", "AccessionNumber"),
    *("Modality", "Manufacturer", "ManufacturerModelName", "InstitutionName", "StationName"),
    *("ConvolutionKernel", "MagneticFieldStrength"),
)


def read_dicom(stream: BinaryIO, indices: bool = False, corrected: bool = True) -> Scan:
    import pydicom

    dataset = pydicom.dcmread(stream, force=True, defer_size="1 MB")
    if not any(keyword in dataset for keyword in PIXEL_DATA):
        raise InputError("a DICOM file that is truncated or holds no image. Copy it again, or remove it.")
    check_size(dataset.Columns, dataset.Rows)
    check_frames(int(dataset.get("NumberOfFrames") or 1))
    stored = _stored(dataset)
    if stored.ndim > 2 + (dataset.SamplesPerPixel > 1):  # more frames than the header admits
        check_frames(len(stored))
    scan = as_scan(stored, "DICOM") if indices else _scan(stored, dataset, corrected)
    if corrected and not indices and (padding := _padding(stored, dataset)) is not None:
        fill_padding(scan.values[0], padding[None])
    tags = {keyword: text for keyword in TAGS if (text := _text(dataset, keyword))}
    units = "HU" if tags.get("Modality") == "CT" and scan.full_scale == 1 else ""
    scan = described(scan, tags=tags, indexed=dataset.PhotometricInterpretation == "PALETTE COLOR" or _inverse(dataset))
    if stored.dtype.kind != "f" and scan.full_scale == 1:
        bits = int(dataset.BitsStored)
        scan = described(scan, stored_bits=bits, depth=integer_depth(bits, signed=stored.dtype.kind == "i"))
    return replace(scan, units=units, spacing=_spacing(dataset), aspect=_aspect(dataset))


def fill_padding(values: Array, padding: Array) -> None:
    """In place, with the darkest value that was measured."""
    if not padding.all():
        values[padding] = values.min(where=~padding, initial=values.max())


def _padding(stored: Array, dataset: Any) -> Array | None:
    """True where the scanner filled the picture out to a rectangle."""
    first = dataset.get("PixelPaddingValue")
    if not isinstance(first, int) or dataset.PhotometricInterpretation not in ("MONOCHROME1", "MONOCHROME2"):
        return None
    last = dataset.get("PixelPaddingRangeLimit")
    # The cast mends a value that was written with the wrong sign: 63536 for -2000.
    low, high = np.sort(np.array([first, last if isinstance(last, int) else first]).astype(stored.dtype))
    return (stored >= low) & (stored <= high)


def _inverse(dataset: Any) -> bool:
    """The two tags say the same thing, so together they invert once."""
    model = dataset.PhotometricInterpretation
    return model == "MONOCHROME1" or (model == "MONOCHROME2" and dataset.get("PresentationLUTShape") == "INVERSE")


def _text(dataset: Any, keyword: str) -> str:
    try:
        value = dataset.get(keyword) or ""
    except ValueError:  # a number that is none
        return ""
    parts = value if isinstance(value, MutableSequence) else [value]
    return "\\".join(f"{part:g}" if isinstance(part, float) else str(part).strip() for part in parts)


def _aspect(dataset: Any) -> float:
    try:
        height, width = map(float, dataset.get("PixelAspectRatio"))
        return height / width if min(height, width) > 0 else 1
    except (TypeError, ValueError):
        return 1


def _spacing(dataset: Any) -> Triple | None:
    """A header that is wrong here does not make the pixels unusable."""
    try:
        rows, columns = map(float, dataset.get("PixelSpacing") or dataset.get("ImagerPixelSpacing"))
        return (float(dataset.get("SliceThickness") or 1), rows, columns) if min(rows, columns) > 0 else None
    except (TypeError, ValueError):
        return None


def _stored(dataset: Any) -> Array:
    from pydicom import pixels, uid

    from subband.images.dicom_jpeg import PLUGIN

    if "TransferSyntaxUID" not in dataset.file_meta:
        implicit, _ = dataset.original_encoding
        syntax = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
        dataset.file_meta.TransferSyntaxUID = syntax
    syntax = dataset.file_meta.TransferSyntaxUID
    try:
        plugins = pixels.get_decoder(syntax).available_plugins
    except NotImplementedError:
        raise InputError(f"the compression {syntax.name} cannot be read. Export it uncompressed.") from None
    # Lossy decoders differ in the last bit, so the choice must not depend on what else is installed.
    plugin = next((name for name in (PLUGIN, "pylibjpeg", "pydicom") if name in plugins), "")
    return pixels.pixel_array(dataset, decoding_plugin=plugin)


def _scan(stored: Array, dataset: Any, corrected: bool) -> Scan:
    from pydicom.pixels import apply_color_lut

    model = dataset.PhotometricInterpretation
    if model == "PALETTE COLOR":
        return as_scan(apply_color_lut(stored, dataset)[..., :3], "DICOM")
    scan = as_scan(stored, "DICOM")
    values, ends = _in_units(stored, dataset), _in_units(_stored_range(stored, dataset), dataset)
    if model == "MONOCHROME1" or (corrected and _inverse(dataset)):
        values = ends.sum(dtype=np.float64) - values
    if stored.dtype == np.uint8 and ends.tolist() == _stored_range(stored, dataset).tolist():
        return as_scan(values.astype(np.uint8), "DICOM", 1 if dataset.BitsStored == 1 else 255)
    return picture(finite(values), 1, scan.header)


def _stored_range(stored: Array, dataset: Any) -> Array:
    """The lowest and highest value that the file could hold. Floats have no such range, and turn about 0."""
    if stored.dtype.kind == "f":
        return np.zeros(2)
    levels = 2**dataset.BitsStored
    return np.array([0, levels - 1]) - (levels // 2 if stored.dtype.kind == "i" else 0)


def _in_units(stored: Array, dataset: Any) -> Array:
    """Apply the modality LUT, which enhanced objects keep in a functional group."""
    from pydicom.pixels import apply_modality_lut

    if dataset.get("ModalityLUTSequence"):
        return apply_modality_lut(stored, dataset)
    for keyword in ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"):
        if (groups := dataset.get(keyword)) and groups[0].get("PixelValueTransformationSequence"):
            return _in_units(stored, groups[0].PixelValueTransformationSequence[0])
    slope, intercept = float(dataset.get("RescaleSlope") or 1), float(dataset.get("RescaleIntercept") or 0)
    return stored if (slope, intercept) == (1, 0) else stored * slope + intercept
