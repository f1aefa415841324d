"""Decode each file once, check it with its masks and regions, and keep only what is small."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from subband.arrays import Image
from subband.cohorts.cohort import OWN_UNITS, FileFacts
from subband.errors import InputError, refuse
from subband.files import file_digest
from subband.images.decoding import decode, with_mask
from subband.images.fingerprint import Fingerprint, fingerprint
from subband.images.preparation import content_digest, square
from subband.images.scan import Scan
from subband.sample import Sample

BORDER = 0.03  # of each side


class Inspection(NamedTuple):
    content: str
    facts: FileFacts
    header_patient: str
    fingerprint: Fingerprint | None


def inspect(
    samples: Sequence[Sample], problems: Sequence[str] = (), threads: int = 1, *, fingerprints: bool = False
) -> list[Inspection]:
    """In the samples' order. Raises InputError with `problems` and all that is wrong with the files."""
    by_file = defaultdict(list)
    for sample in samples:
        by_file[sample.path].append(sample)
    inspections: dict[Sample, Inspection] = {}
    problems = list(problems)
    with ThreadPoolExecutor(threads) as pool:
        for found, faults in pool.map(partial(_inspect_file, fingerprints=fingerprints), by_file.values()):
            inspections |= found
            problems += faults
    refuse(list(dict.fromkeys(problems)))
    return [inspections[sample] for sample in samples]


def _border_statistics(grey: Image) -> list[float]:
    rows, columns = (max(1, round(BORDER * extent)) for extent in grey.shape)
    strips = (grey[:rows], grey[-rows:], grey[:, :columns], grey[:, -columns:])
    frame = np.concatenate([strip.ravel() for strip in strips], dtype=np.float64)
    means = [strip.mean(dtype=np.float64) for strip in strips]
    return list(map(float, (*means, frame.std(), np.median(frame), frame.max(), np.mean(frame == frame.min()))))


def _inspect_file(samples: list[Sample], fingerprints: bool) -> tuple[dict[Sample, Inspection], list[str]]:
    """`samples` all have the same path."""
    path = samples[0].path
    try:
        scan = decode(path)
    except InputError as error:
        return {}, [str(error)]
    grey, header = scan.grey(), scan.header
    scale = OWN_UNITS if scan.full_scale == 1 else header.depth
    (height, width), size = grey.shape, Path(path).stat().st_size
    stored = (width, height, header.depth, header.format, size, scale, width / height)
    facts = FileFacts._make([*stored, 0, *_border_statistics(grey)])
    image_digest, mark = file_digest(path), fingerprint(grey) if fingerprints else None
    inspections, problems = {}, []
    for sample in samples:
        try:
            own = facts._replace(selected=_selected_pixels(sample, scan))
        except InputError as error:
            problems.append(str(error))
            continue
        patient = header.tags.get("PatientID", "")
        inspections[sample] = Inspection(content_digest(sample, image_digest), own, patient, mark)
    return inspections, problems


def _selected_pixels(sample: Sample, scan: Scan) -> int:
    """Also checks the mask and the region."""
    region, (_, height, width) = sample.region, scan.shape
    if region and not (0 <= region.x < width and 0 <= region.y < height):
        raise InputError(
            f"{sample.image}: the region's centre ({region.x}, {region.y}) is outside the image of "
            f"{width} x {height} pixels. Count x and y from 0 at the top left."
        )
    if sample.donor and not Path(sample.donor).is_file():
        decode(sample.donor)  # raises the usual message
    inside = with_mask(scan, sample.mask, sample.image).mask if sample.mask else None
    if inside is None:
        return min(region.size, width) * min(region.size, height) if region else 0
    if region and not (inside := inside[square(region, (height, width))]).any():
        raise InputError(f"{sample.mask}: the mask is empty in the region of {sample.image}. Correct either.")
    return int(np.count_nonzero(inside))
