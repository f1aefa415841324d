"""Label maps from RT structure sets and DICOM segmentations. Where structures overlap, the smaller one shows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.dicom import frame_count, frames, group_of, plane_of, written
from subband.images.geometry import on_grid, placed, steps_of
from subband.images.masks import Label, picked
from subband.images.pixels import check_size
from subband.images.scan import Scan

UNPLACED = "it is drawn in space, but it or the image has no position. Give the DICOM series, or a label map."
Names = dict[int, str]


def draw_structures(path: str, scan: Scan, label: Label) -> tuple[Array, Names]:
    """The labels on the scan's grid, and the names of those that were drawn."""
    import pydicom

    dataset = pydicom.dcmread(path, force=True)
    _check_frame_of_reference(dataset, scan)
    return (_segments if "SegmentSequence" in dataset else _contours)(dataset, scan, label)


def _check_frame_of_reference(dataset: Any, scan: Scan) -> None:
    holders = [dataset, *dataset.get("ReferencedFrameOfReferenceSequence", ())]
    own = {each.get("FrameOfReferenceUID") for each in holders} - {None, ""}
    if own and (other := scan.header.tags.get("FrameOfReferenceUID")) and other not in own:
        raise InputError("it was drawn on a scan with another frame of reference. Pair it with its own series.")


def _contours(dataset: Any, scan: Scan, label: Label) -> tuple[Array, Names]:
    if not scan.is_placed:
        raise InputError(UNPLACED)
    closed = {
        int(roi.ReferencedROINumber): own
        for roi in dataset.get("ROIContourSequence", ())
        if (own := [each for each in roi.get("ContourSequence", ()) if "CLOSED" in each.ContourGeometricType])
    }
    if not closed:
        raise InputError("the structure set has no closed contour. Export it again, or leave the image out.")
    shift = int(0 in closed)  # 0 is the outside
    names = {int(roi.ROINumber) + shift: str(roi.get("ROIName", "")) for roi in dataset.StructureSetROISequence}
    names = picked({number + shift: names[number + shift] for number in closed}, label)
    to_voxels = np.linalg.inv(steps_of(scan))
    outlines = {n: [(points - scan.origin) @ to_voxels for points in _outlines(closed[n - shift])] for n in names}
    labels = np.zeros(scan.shape, np.min_scalar_type(max(names)))
    spans = {n: np.array([np.ptp(points.T.copy(), axis=1) for points in outlines[n]]) for n in names}
    for number in sorted(names, key=lambda n: -np.sort(spans[n])[:, 1:].prod(axis=1).sum()):
        _paint(labels, outlines[number], spans[number].max(axis=0), number)
    return labels, names


def _outlines(contours: list[Any]) -> list[Array]:
    """Each as (point, 3). pydicom would make an object of each number, which takes seconds for a body's outline."""
    import pandas as pd

    texts = [written(each, "ContourData") for each in contours]
    column = pd.read_csv(BytesIO(b"\\".join(texts)), sep="\t", lineterminator="\\", header=None, dtype=float)
    numbers = column.to_numpy().ravel()
    ends = np.cumsum([1 + text.count(b"\\") for text in texts])
    if len(numbers) != ends[-1] or not np.isfinite(numbers).all():
        raise OSError("a contour lacks some of its numbers")
    return [each.reshape(-1, 3) for each in np.split(numbers, ends[:-1])]


def _paint(labels: Array, outlines: list[Array], depths: Array, number: int) -> None:
    """`outlines` are in voxels, and span at most `depths`. Each slice takes the nearest plane of contours."""
    if depths[axis := int(depths.argmin())] > 1:
        raise InputError("its contours do not lie in the image's slices. Pair it with the series it was drawn on.")
    planes = defaultdict(list)
    for points in outlines:
        planes[round(float(points[:, axis].mean()), 1)].append(np.delete(points, axis, axis=1))
    heights = np.array(sorted(planes))
    # Contours from a series of thicker slices fill the thinner ones between them.
    reach = max(1, np.median(np.diff(heights)) if len(heights) > 3 else 1) / 2
    for height, plane in enumerate(np.moveaxis(labels, axis, 0)):
        nearest = heights[np.abs(heights - height - 1e-6).argmin()]
        if -reach < nearest - height <= reach:
            plane[_enclosed(planes[nearest], plane.shape)] = number


def _enclosed(outlines: list[Array], shape: tuple[int, ...]) -> Array:
    """The pixels whose centre has an odd number of edges to its left, so that an inner contour is a hole.

    OpenCV would also fill each pixel that an edge touches, which swells a small lesion.
    """
    start, end = np.concatenate(outlines), np.concatenate([np.roll(points, -1, axis=0) for points in outlines])
    # An edge crosses the rows from the first at or after its lower end, up to its upper end.
    heights = np.ceil([start[:, 0], end[:, 0]]).clip(0, shape[0]).astype(int)
    low, high = heights.min(axis=0), heights.max(axis=0)
    edge = np.repeat(np.arange(len(start)), high - low)
    row = np.arange(len(edge)) + (high - np.cumsum(high - low))[edge]
    (y, x), (dy, dx) = start[edge].T, (end - start)[edge].T
    crossings = np.zeros((shape[0], shape[1] + 1), bool)
    np.logical_xor.at(crossings, (row, np.clip(np.ceil(x + (row - y) * dx / dy), 0, shape[1]).astype(int)), True)
    crossed = crossings[low.min() : high.max()]
    np.logical_xor.accumulate(crossed, axis=1, out=crossed)
    return crossings[:, :-1]


def _segments(dataset: Any, scan: Scan, label: Label) -> tuple[Array, Names]:
    names = {int(each.SegmentNumber): str(each.get("SegmentLabel", "")) for each in dataset.SegmentSequence}
    names = picked({number: name for number, name in names.items() if number}, label)
    planes: list[Any] = [plane_of(dataset, index) for index in range(frame_count(dataset))]
    if None in planes or not scan.is_placed:  # as for a radiograph
        if scan.shape != (1, dataset.Rows, dataset.Columns) or len(planes) > len(dataset.SegmentSequence):
            raise InputError(UNPLACED)
        return _stack(dataset, list(names), np.zeros(len(planes), int)), names
    heights = np.array([plane.origin @ plane.normal for plane in planes])
    step, lowest = _step(dataset, heights), planes[heights.argmin()]
    slices = np.rint((heights - heights.min()) / step).astype(int)
    labels = _stack(dataset, list(names), slices)
    # With a tilted gantry, the frames do not lie along their normal.
    up = (planes[heights.argmax()].origin - lowest.origin) / slices.max() if slices.max() else step * lowest.normal
    own = placed(Scan(labels[None]), np.array([up, lowest.down, lowest.across]), lowest.origin)
    return on_grid(labels, own, scan), names


def _stack(dataset: Any, numbers: list[int], slices: Array) -> Array:
    """`slices` has each frame's place."""
    check_size(dataset.Columns, dataset.Rows, slices.max() + 1)
    labels = np.zeros((slices.max() + 1, dataset.Rows, dataset.Columns), np.min_scalar_type(max(numbers)))
    sizes: Counter[int] = Counter()
    for _, number, inside in _areas(dataset, numbers) if len(numbers) > 1 else ():
        sizes[number] += int(np.count_nonzero(inside))
    for index, number, inside in _areas(dataset, sorted(numbers, key=lambda number: -sizes[number])):
        labels[slices[index]][inside] = number
    return labels


def _step(dataset: Any, heights: Array) -> float:
    """Empty frames are left out, so the closest two may be several slices apart."""
    measures = group_of(dataset, "PixelMeasuresSequence")
    stated = abs(float(measures.get("SpacingBetweenSlices") or measures.get("SliceThickness") or 0))
    gaps = np.diff(np.unique(heights.round(2)))
    if stated and np.allclose(gaps / stated, np.rint(gaps / stated), atol=0.1):
        return stated
    return float(gaps.min()) if len(gaps) else 1


def _areas(dataset: Any, numbers: list[int]) -> Iterator[tuple[int, int, Array]]:
    """Frame, segment and its pixels, with the segments of one place in the order of `numbers`."""
    if dataset.get("SegmentationType") == "LABELMAP":
        for index, frame in enumerate(frames(dataset)):
            yield from ((index, number, frame == number) for number in numbers)
        return
    half = float(dataset.get("MaximumFractionalValue") or 1) / 2
    owners = [
        group_of(dataset, "SegmentIdentificationSequence", index).ReferencedSegmentNumber
        for index in range(frame_count(dataset))
    ]
    indices = [index for number in numbers for index, owner in enumerate(owners) if owner == number]
    for index, frame in zip(indices, frames(dataset, indices), strict=False):
        yield index, owners[index], frame > half
