"""One frame of a DICOM file, compressed or not, and what the header says of it."""

from collections.abc import Iterator, MutableSequence, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.geometry import placed
from subband.images.pixels import as_scan, check_frames, check_size, described, finite, integer_depth
from subband.images.scan import Scan, Triple, picture

PIXEL_DATA = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
TAGS = (
    *("PatientID", "PatientName", "StudyInstanceUID", "SeriesInstanceUID", "FrameOfReferenceUID", "AccessionNumber"),
    *("Modality", "Manufacturer", "ManufacturerModelName", "InstitutionName", "StationName"),
    *("ConvolutionKernel", "MagneticFieldStrength"),
)


class Plane(NamedTuple):
    """In millimetres: the first pixel's centre, the steps to the next row and column, and the unit normal."""

    origin: Array
    down: Array
    across: Array
    normal: Array


def open_dicom(path: str) -> Any:
    """The header. The pixels are read when they are needed."""
    import pydicom

    dataset = pydicom.dcmread(path, force=True, defer_size="32 KB")
    if not any(keyword in dataset for keyword in PIXEL_DATA):
        raise InputError("a DICOM file that is truncated or holds no image. Copy it again, or remove it.")
    check_size(dataset.Columns, dataset.Rows)
    return dataset


def frame_count(dataset: Any) -> int:
    return int(dataset.get("NumberOfFrames") or 1)


def read_single(dataset: Any, indices: bool, corrected: bool) -> Scan:
    """A file of one frame stays as it is stored, whichever way it faces."""
    stored = next(frames(dataset))
    scan = as_scan(stored, "DICOM") if indices else read_frame(stored, dataset, corrected=corrected)
    scan = described_by(dataset, scan)
    if scan.spacing and (plane := plane_of(dataset)):
        steps = np.array([plane.normal * scan.spacing[0], plane.down, plane.across])
        return replace(placed(scan, steps, plane.origin), spacing=scan.spacing)
    return scan


def frames(dataset: Any, indices: Sequence[int] | None = None) -> Iterator[Array]:
    """The stored numbers, one frame at a time."""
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
    count = frame_count(dataset)
    if count == 1:
        stored = pixels.pixel_array(dataset, decoding_plugin=plugin)
        if stored.ndim > 2 + (dataset.SamplesPerPixel > 1):  # more frames than the header admits
            check_frames(len(stored))
        return iter([stored])
    wanted = range(count) if indices is None else indices
    if dataset.BitsAllocated * dataset.Rows * dataset.Columns % 8:  # such frames do not start on a byte
        return iter(pixels.pixel_array(dataset, decoding_plugin=plugin)[list(wanted)])
    return (pixels.pixel_array(dataset, index=index, decoding_plugin=plugin) for index in wanted)


def read_frame(stored: Array, dataset: Any, index: int = 0, *, corrected: bool = True) -> Scan:
    from pydicom.pixels import apply_color_lut

    model = dataset.PhotometricInterpretation
    if model == "PALETTE COLOR":
        return as_scan(apply_color_lut(stored, dataset)[..., :3], "DICOM")
    scan, limits = as_scan(stored, "DICOM"), _stored_range(stored, dataset)
    rescale = group_of(dataset, "PixelValueTransformationSequence", index)
    values, ends = _in_units(stored, dataset, rescale), _in_units(limits, dataset, rescale)
    if model == "MONOCHROME1" or (corrected and _inverse(dataset)):
        values = ends.sum(dtype=np.float64) - values
    if corrected and (padding := _padding(stored, dataset)) is not None and not padding.all():
        values = np.where(padding, values.min(where=~padding, initial=values.max()), values)
    if stored.dtype == np.uint8 and ends.tolist() == limits.tolist():
        return as_scan(values.astype(np.uint8), "DICOM", 1 if dataset.BitsStored == 1 else 255)
    return picture(finite(values), 1, scan.header)


def described_by(dataset: Any, scan: Scan) -> Scan:
    tags = {keyword: text for keyword in TAGS if (text := _text(dataset, keyword))}
    indexed = dataset.PhotometricInterpretation == "PALETTE COLOR" or _inverse(dataset)
    scan = described(scan, format="DICOM", tags=tags, indexed=indexed)
    if "PixelData" not in dataset:
        scan = described(scan, depth="float")
    elif scan.full_scale == 1 or not scan.header.depth:
        bits = int(dataset.BitsStored)
        scan = described(scan, stored_bits=bits, depth=integer_depth(bits, signed=dataset.PixelRepresentation == 1))
    units = "HU" if tags.get("Modality") == "CT" and scan.full_scale == 1 else ""
    aspect = _numbers(dataset, "PixelAspectRatio", 2)
    ratio = float(aspect[0] / aspect[1]) if aspect is not None and aspect.min() > 0 else 1
    return replace(scan, units=units, spacing=_spacing(dataset, scan.is_volume), aspect=ratio)


def group_of(dataset: Any, sequence: str, index: int = 0) -> Any:
    """Enhanced objects keep in a functional group what others keep at the top."""
    for keyword, place in (("PerFrameFunctionalGroupsSequence", index), ("SharedFunctionalGroupsSequence", 0)):
        if (groups := dataset.get(keyword)) and (items := groups[place].get(sequence)):
            return items[0]
    return dataset


def plane_of(dataset: Any, index: int = 0) -> Plane | None:
    origin = _numbers(group_of(dataset, "PlanePositionSequence", index), "ImagePositionPatient", 3)
    cosines = _numbers(group_of(dataset, "PlaneOrientationSequence", index), "ImageOrientationPatient", 6)
    spacing = _numbers(group_of(dataset, "PixelMeasuresSequence", index), "PixelSpacing", 2)
    if origin is None or cosines is None or spacing is None or spacing.min() <= 0:
        return None
    normal = np.cross(cosines[:3], cosines[3:])
    if (length := np.linalg.norm(normal)) < 0.5:
        return None
    return Plane(origin, cosines[3:] * spacing[0], cosines[:3] * spacing[1], normal / length)


def _spacing(dataset: Any, is_volume: bool) -> Triple | None:
    measures = group_of(dataset, "PixelMeasuresSequence")
    in_plane = _numbers(measures, "PixelSpacing" if measures.get("PixelSpacing") else "ImagerPixelSpacing", 2)
    if in_plane is None or in_plane.min() <= 0:
        return None
    keyword = "SpacingBetweenSlices" if is_volume and measures.get("SpacingBetweenSlices") else "SliceThickness"
    step = _numbers(measures, keyword, 1)
    return 1 if step is None else abs(step.item()) or 1, in_plane[0].item(), in_plane[1].item()


def written(dataset: Any, keyword: str) -> bytes:
    """An element as the file spells it. To make objects of its values takes pydicom ten times as long."""
    element = dataset.get_item(keyword)
    if element is not None and isinstance(element.value, bytes) and element.VR in (None, "DS", "IS", "UI", "UN"):
        return element.value.strip(b"\0 ")
    value = dataset.get(keyword)  # it has been converted already, or is no text
    return "\\".join(map(str, np.ravel([] if value is None else value))).encode()


def _numbers(dataset: Any, keyword: str, count: int) -> Array | None:
    """A header that is wrong here does not make the pixels unusable."""
    try:
        numbers = np.array(written(dataset, keyword).split(b"\\"), float).reshape(count)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _text(dataset: Any, keyword: str) -> str:
    try:
        value = dataset.get(keyword) or ""
    except ValueError:  # a number that is none
        return ""
    parts = value if isinstance(value, MutableSequence) else [value]
    return "\\".join(f"{part:g}" if isinstance(part, float) else str(part).strip() for part in parts)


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


def _stored_range(stored: Array, dataset: Any) -> Array:
    """The lowest and highest value that the file could hold. Floats have no such range, and turn about 0."""
    if stored.dtype.kind == "f":
        return np.zeros(2)
    levels = 2**dataset.BitsStored
    return np.array([0, levels - 1]) - (levels // 2 if stored.dtype.kind == "i" else 0)


def _in_units(stored: Array, dataset: Any, rescale: Any) -> Array:
    from pydicom.pixels import apply_modality_lut

    if table := next((each for each in (dataset, rescale) if each.get("ModalityLUTSequence")), None):
        return apply_modality_lut(stored, table)
    slope, intercept = float(rescale.get("RescaleSlope") or 1), float(rescale.get("RescaleIntercept") or 0)
    return stored if (slope, intercept) == (1, 0) else stored * slope + intercept
