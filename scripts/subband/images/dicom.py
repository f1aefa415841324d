"""DICOM, compressed or not."""

from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.pixels import as_scan, check_frames, check_size, finite
from subband.images.scan import Scan, Triple, picture

PIXEL_DATA = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
TAGS = ("PatientID", "Modality")


def read_dicom(stream: BinaryIO) -> Scan:
    import pydicom

    dataset = pydicom.dcmread(stream, force=True, defer_size="1 MB")
    if not any(keyword in dataset for keyword in PIXEL_DATA):
        raise InputError("a DICOM file that is truncated or holds no image. Copy it again, or remove it.")
    check_size(dataset.Columns, dataset.Rows)
    check_frames(int(dataset.get("NumberOfFrames") or 1))
    stored = _stored(dataset)
    if stored.ndim > 2 + (dataset.SamplesPerPixel > 1):  # more frames than the header admits
        check_frames(len(stored))
    scan = _scan(stored, dataset)
    tags = {keyword: text for keyword in TAGS if (text := str(dataset.get(keyword) or "").strip())}
    units = "HU" if tags.get("Modality") == "CT" and scan.full_scale == 1 else ""
    return replace(scan, units=units, spacing=_spacing(dataset), header=replace(scan.header, tags=tags))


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


def _scan(stored: Array, dataset: Any) -> Scan:
    from pydicom.pixels import apply_color_lut

    model = dataset.PhotometricInterpretation
    if model == "PALETTE COLOR":
        return as_scan(apply_color_lut(stored, dataset)[..., :3], "DICOM")
    scan = as_scan(stored, "DICOM")
    values, ends = _in_units(stored, dataset), _in_units(_stored_range(stored, dataset), dataset)
    if model == "MONOCHROME1":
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
