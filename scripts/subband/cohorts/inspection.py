"""Decode each file once, check it with its masks and regions, and keep only what is small."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from subband.arrays import Array, Image
from subband.cohorts.cohort import OWN_UNITS, FileFacts
from subband.cohorts.marks import PLACES, find_marks, marks_by_place
from subband.errors import InputError, refuse
from subband.images.decoding import decode, with_mask
from subband.images.kept import keep
from subband.images.parts import files_of
from subband.images.preparation import bounding_box, content_digest, files_digest, region_of, square
from subband.images.scan import Scan
from subband.patients.fingerprint import Fingerprint, fingerprint
from subband.patients.signs import signs_of
from subband.sample import Sample
from subband.transforms.pooling import interpolated, median
from subband.workers import side_by_side

BORDER = 0.03  # of each side
MOST_SIDE_BY_SIDE = 30_000_000  # voxels; larger scans are read one at a time, for memory's sake
MOST_LEVELS = 20_000  # from which an image's percentiles are taken


class Inspection(NamedTuple):
    content: str
    facts: FileFacts
    tags: Mapping[str, str]
    # Each of these only if it was asked for:
    statistics: dict[str, float]  # for an audit: of the border and of burnt-in marks
    fingerprint: Fingerprint | None
    described: Any = None


Describe = Callable[[Sample, Scan], Any]


def inspect(
    samples: Sequence[Sample],
    problems: Sequence[str] = (),
    threads: int = 1,
    region_size: int | None = None,
    *,
    fingerprints: bool = False,
    audit: bool = False,
    describe: Describe | None = None,
) -> list[Inspection]:
    """In the samples' order. Raises InputError with `problems` and all that is wrong with the files.

    `describe` gets each scan with its mask, which spares decoding it again.
    """
    by_file = defaultdict(list)
    for sample in samples:
        by_file[sample.path].append(sample)
    inspections: dict[Sample, Inspection] = {}
    problems = list(problems)
    inspected, files = (
        partial(_inspect_file, region_size=region_size, fingerprints=fingerprints, audit=audit, describe=describe),
        list(by_file.values()),
    )
    first = list(map(inspected, files[:1]))
    voxels = [each.facts.width * each.facts.height * each.facts.slices for found, _ in first for each in found.values()]
    workers = 1 if max(voxels, default=0) > MOST_SIDE_BY_SIDE else threads
    for found, faults in chain(first, side_by_side(inspected, files[1:], workers)):
        inspections |= found
        problems += faults
    refuse(list(dict.fromkeys(problems)))
    return [inspections[sample] for sample in samples]


def _inspect_file(
    samples: list[Sample], region_size: int | None, fingerprints: bool, audit: bool, describe: Describe | None
) -> tuple[dict[Sample, Inspection], list[str]]:
    """`samples` all have the same path."""
    try:
        scan = decode(samples[0].path)
    except InputError as error:
        return {}, [str(error)]
    facts = _file_facts(scan, samples[0].path)
    border, marks, mark = {}, None, None
    if fingerprints or audit:
        # The mean of a volume's slices survives their reversal.
        grey = scan.values[0].mean(axis=0, dtype=np.float32) if scan.is_volume else scan.grey()
        mark = fingerprint(grey)
        facts = facts._replace(signs=signs_of(mark))
        if audit and not scan.is_volume:  # whose edges are where it was cut, and onto which nothing is drawn
            border, marks = _border_statistics(grey), find_marks(scan, grey)
    inspections, problems = {}, []
    for sample in samples:
        try:
            masked = with_mask(scan, sample.mask, sample.image, sample.mask_label) if sample.mask else scan
            own, seen = _selection(sample, masked, facts, region_size)
            described = describe and describe(sample, masked)
        except InputError as error:
            problems.append(str(error))
            continue
        statistics = border | ({} if marks is None else _mark_statistics(marks, seen, scan))
        content = content_digest(sample, facts.digest)
        if sample is samples[0] or sample.mask:  # the regions of one file share its scan
            keep(sample, masked)
        inspections[sample] = Inspection(content, own, scan.header.tags, statistics, mark, described)
    return inspections, problems


def _file_facts(scan: Scan, path: str) -> FileFacts:
    header, (slices, height, width) = scan.header, scan.shape
    stride = max(1, round((slices * height * width / MOST_LEVELS) ** (1 / (2 + scan.is_volume))))
    thinned = scan.values[:, ::stride, ::stride, ::stride].astype(np.float32, order="C") / scan.full_scale
    low, middle, high = interpolated(np.sort(thinned, axis=None), (0.5, 50, 99.5))
    spacing = scan.spacing or (0, 0, 0)
    return FileFacts(
        width=width,
        height=height,
        slices=slices,
        spacing_x=spacing[2],
        spacing_y=spacing[1],
        spacing_z=spacing[0] * scan.is_volume,
        channels=len(scan.channels),
        coloured_share=float(np.mean(np.ptp(thinned, axis=0) > 0.02 * (high - low))),
        depth=header.depth,
        format=header.format,
        bytes=sum(Path(file).stat().st_size for file in files_of(path)),
        digest=files_digest(path),
        scale=OWN_UNITS if scan.full_scale == 1 else header.depth,
        units=scan.units,
        level_low=low,
        level_median=middle,
        level_high=high,
    )


def _border_statistics(grey: Image) -> dict[str, float]:
    rows, columns = (max(1, round(BORDER * extent)) for extent in grey.shape)
    strips = {"top": grey[:rows], "bottom": grey[-rows:], "left": grey[:, :columns], "right": grey[:, -columns:]}
    frame = np.concatenate([strip.ravel() for strip in strips.values()], dtype=np.float64)
    found = {side: strip.mean(dtype=np.float64) for side, strip in strips.items()}
    found |= {"deviation": frame.std(), "median": median(frame), "maximum": frame.max()}
    found["darkest_share"] = np.mean(frame == frame.min())
    return {f"border_{name}": float(value) for name, value in found.items()}


def _mark_statistics(marks: Array, seen: tuple[slice, ...], scan: Scan) -> dict[str, float]:
    """Of the marks that the methods can see."""
    factor = marks.shape[0] / scan.shape[1]
    rows, columns = (slice(int(side.start * factor), int(side.stop * factor) + 1) for side in seen)
    shares = marks_by_place(marks, (rows, columns))
    return {"marks_anywhere": sum(shares)} | {f"marks_{at}": share for at, share in zip(PLACES, shares, strict=True)}


def _selection(
    sample: Sample, scan: Scan, facts: FileFacts, region_size: int | None
) -> tuple[FileFacts, tuple[slice, ...]]:
    """Checks the mask and the region. Gives their facts, and the rows and columns that the methods can see."""
    region, (_, height, width) = region_of(scan, sample, region_size), scan.shape
    if region and not (0 <= region.x < width and 0 <= region.y < height):
        raise InputError(
            f"{sample.image}: the region's centre ({region.x}, {region.y}) is outside the image of "
            f"{width} x {height} pixels. Count x and y from 0 at the top left."
        )
    if sample.donor and not Path(sample.donor).is_file():
        decode(sample.donor)  # raises the usual message
    box = square(region, (height, width)) if region else np.s_[:, 0:height, 0:width]
    if scan.mask is None:
        return facts._replace(selected=scan.values[0][box].size if region else 0), box[1:]
    if not (selected := int(np.count_nonzero(scan.mask[box]))):
        raise InputError(f"{sample.mask}: the mask is empty in the region of {sample.image}. Correct either.")
    _, rows, columns = extent = bounding_box(scan.mask)
    depth, down, across = (int(side.stop - side.start) for side in extent)
    own = facts._replace(
        selected=selected,
        mask_width=across,
        mask_height=down,
        mask_slices=depth,
        mask_names=json.dumps(scan.mask_names),
    )
    around = (
        slice(max(0, side.start - size // 2), side.stop + size // 2) for side, size in ((rows, down), (columns, across))
    )
    return own, box[1:] if region else tuple(around)
