"""Volumes from DICOM: a folder of slices, or one file of many frames."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.dicom import described_by, frame_count, frames, open_dicom, plane_of, read_frame, written
from subband.images.formats import CLASS_WITHIN, IMAGE_SUFFIX, dicom_object, is_dicom
from subband.images.geometry import placed
from subband.images.pixels import check_size
from subband.images.scan import Scan, channel_names
from subband.images.volumes import stacked
from subband.phrases import listed

UNEVEN = 0.25  # of the step; positions are often rounded
AS_IMAGES = "To study single slices, list their files in a sheet, or give --slices."
FILM_TAGS = ("FrameTime", "FrameTimeVector", "CineRate")


def slices_among(paths: Sequence[str]) -> dict[str, Any]:
    """The headers of the scans among the files, by path. Pixels are read later."""
    slices, seen = {}, set()
    for path in paths:
        with Path(path).open("rb") as stream:
            head = stream.read(CLASS_WITHIN)
        if dicom_object(head) or not (is_dicom(head) or IMAGE_SUFFIX.search(path)):
            continue
        try:
            dataset = open_dicom(path)
        except InputError as error:
            raise InputError(f"{Path(path).name} is {error}") from None
        # A file that was copied twice is one slice.
        identity = tuple(written(dataset, keyword) or path for keyword in ("SOPInstanceUID", "ImagePositionPatient"))
        if identity not in seen and "LOCALIZER" not in (dataset.get("ImageType") or ()):
            slices[path] = dataset
            seen.add(identity)
    return slices


def arranged(slices: dict[str, Any]) -> tuple[list[str], Array, Array]:
    """The paths by position, the steps along z, y and x, and the origin. Raises InputError unless they are a volume."""
    series = Counter(dataset.get("SeriesInstanceUID") for dataset in slices.values())
    if 1 < len(series) < len(slices):  # some anonymisers give each slice a series of its own
        examples = {dataset.get("SeriesInstanceUID"): Path(path).name for path, dataset in reversed(slices.items())}
        named = listed(f"{count} files with {examples[uid]}" for uid, count in series.most_common(3))
        raise InputError(f"{len(series)} series in one folder: {named}. Give each series a folder of its own.")
    if len({(each.Rows, each.Columns, frame_count(each)) for each in slices.values()}) > 1:
        raise InputError(f"the slices differ in size. Keep those of one volume. {AS_IMAGES}")
    if frame_count(next(iter(slices.values()))) > 1:
        raise InputError("several files with many frames each. Name one of the files.")
    paths = list(slices)
    order, steps, origin = _ordered([Path(path).name for path in paths], list(map(plane_of, slices.values())))
    return [paths[index] for index in order], steps, origin


def read_series(slices: dict[str, Any], corrected: bool) -> Scan:
    first = next(iter(slices.values()))
    check_size(first.Columns, first.Rows, len(slices) * first.SamplesPerPixel)
    paths, steps, origin = arranged(slices)

    def planes() -> Iterator[Array]:
        for path in paths:
            dataset = slices.pop(path)  # or it would keep its pixels
            try:
                values = read_frame(next(frames(dataset)), dataset, corrected=corrected).values
            except (ValueError, RuntimeError, OSError, EOFError) as error:
                raise OSError(f"{Path(path).name}: {error}") from error
            yield values

    return placed(_volume(stacked(planes(), len(paths)), first), steps, origin)


def read_frames(dataset: Any, corrected: bool) -> Scan:
    count = frame_count(dataset)
    check_size(dataset.Columns, dataset.Rows, count * dataset.SamplesPerPixel)
    if any(tag in dataset for tag in FILM_TAGS):
        raise InputError(f"a film of {count} frames, which is no volume. Save each frame that you want as a picture.")
    order, place = list(range(count)), None
    if "PlanePositionSequence" in (dataset.get("PerFrameFunctionalGroupsSequence") or [()])[0]:
        order, *place = _ordered([f"frame {n + 1}" for n in order], [plane_of(dataset, n) for n in order])
    elif plane := plane_of(dataset):
        step = float(dataset.get("SpacingBetweenSlices") or dataset.get("SliceThickness") or 1)
        place = [np.array([plane.normal * step, plane.down, plane.across]), plane.origin]
    planes = (read_frame(next(frames(dataset, [n])), dataset, n, corrected=corrected).values for n in order)
    scan = _volume(stacked(planes, count), dataset)
    return placed(scan, *place) if place else scan


def _volume(values: Array, dataset: Any) -> Scan:
    white = np.iinfo(values.dtype).max if len(values) > 1 and values.dtype.kind == "u" else 1
    return described_by(dataset, Scan(values, channel_names(len(values)), full_scale=white))


def _ordered(names: list[str], planes: list[Any]) -> tuple[list[int], Array, Array]:
    if None in planes:
        raise InputError(f"{names[planes.index(None)]} has no position, orientation or pixel spacing. {AS_IMAGES}")
    first = planes[0]
    deviations = np.abs(np.array([(plane.down, plane.across) for plane in planes]) - (first.down, first.across))
    if (odd := deviations.max(axis=(1, 2)) > 0.01 * np.linalg.norm(first.down)).any():
        raise InputError(
            f"{names[0]} and {names[odd.argmax()]} differ in orientation or pixel spacing. "
            f"Keep the slices of one volume. {AS_IMAGES}"
        )
    origins = np.array([plane.origin for plane in planes])
    order = np.argsort(origins @ first.normal, kind="stable").tolist()
    gaps = np.diff(origins[order] @ first.normal)

    def pair(index: np.intp) -> str:
        return f"{names[order[index]]} and {names[order[index + 1]]}"

    if gaps.min() < 0.001:
        raise InputError(
            f"{pair(gaps.argmin())} lie at one position, as in a 4-D series of time points or echoes. "
            f"Keep the slices of one volume. {AS_IMAGES}"
        )
    usual = np.quantile(gaps, 0.5, method="lower")
    if abs(gaps[worst := np.abs(gaps - usual).argmax()] - usual) > UNEVEN * usual:
        raise InputError(
            f"a gap of {gaps[worst]:.3g} mm between {pair(worst)}, where slices are {usual:.3g} mm apart. "
            f"Restore any missing slices, or resample the series. {AS_IMAGES}"
        )
    # From first to last, and not along the normal, so that a tilted gantry is kept.
    step = (origins[order[-1]] - origins[order[0]]) / len(gaps)
    return order, np.array([step, first.down, first.across]), origins[order[0]]
