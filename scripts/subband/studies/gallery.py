"""A study's pictures, for images.html."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from subband.arrays import Array
from subband.cohorts.cohort import AUDIT
from subband.cohorts.marks import find_marks
from subband.images.decoding import decode
from subband.images.preparation import prepared, resize
from subband.report.pages import data_address
from subband.report.scan_pictures import outlined, scan_picture
from subband.report.thumbnails import jpeg
from subband.sample import Sample
from subband.studies.preparation import preparation_for
from subband.studies.wording import Outcome

EXAMPLES_PER_CLASS, MOST_PAIRS, MOST_GROUPS, SIDE = 12, 18, 4, 168


class Tile(NamedTuple):
    address: str
    width: int
    image: str
    remark: str


def gallery(outcome: Outcome) -> Iterator[tuple[str, list[Tile]]]:
    """Rows of pictures under their headings."""
    cohort, found, classes = outcome.cohort, outcome.conclusion, outcome.plan.design.task.class_names
    samples, preparation = cohort.samples, preparation_for(outcome.study, cohort)

    @cache
    def picture(sample: Sample) -> Array:
        """With its mask and what lies around that, even where the methods take none."""
        return scan_picture(prepared(sample, replace(preparation, keeps_mask=bool(sample.mask))), SIDE)

    def tile(sample: Sample, remark: str = "") -> Tile:
        return tile_of(picture(sample), sample, remark)

    if found.marks_at:
        marked = [samples[row] for row in np.flatnonzero(cohort.table[f"{AUDIT}marks_{found.marks_at}"])]
        shown = _spread(marked)
        yield f"Burnt-in marks at the {found.marks_at} ({len(shown)} of {len(marked)})", list(map(_with_marks, shown))
    for label in classes:
        shown = _spread(having := [sample for sample in samples if sample.label == label])
        yield f"After preparation: {label} ({len(shown)} of {len(having)})", list(map(tile, shown))
    named = {sample.image: sample for sample in samples}
    copies = [each for each in outcome.findings if "duplicate" in each.check]
    copies.sort(key=lambda each: (named[each.image].patient == named[each.other].patient != "", each.check))
    yield (
        f"Copies, in pairs ({min(len(copies), MOST_PAIRS)} of {len(copies)})",
        [
            tile(named[image], f"{named[image].label}; {role}")
            for each in copies[:MOST_PAIRS]
            for image, role in ((each.other, "first"), (each.image, each.detail.partition(":")[0]))
        ],
    )
    if outcome.inferred_groups:
        for group in (sizes := cohort.table["group"].value_counts())[sizes > 1].index[:MOST_GROUPS]:
            members = [samples[row] for row in np.flatnonzero(cohort.groups == group)]
            yield f"Held out together: a group of {len(members)}", [tile(each, each.label) for each in members[:6]]
    repeats = outcome.plan.design.protocol.repeats
    remarks = {
        each.row: f"{samples[each.row].label}, taken for {classes[each.taken_for]}; wrong in {each.times} of {repeats}"
        for each in found.missed
    }
    yield "Most often misclassified", [tile(samples[row], remark) for row, remark in remarks.items()]


def _spread(samples: list[Sample]) -> list[Sample]:
    return samples[:: max(1, len(samples) // EXAMPLES_PER_CLASS)][:EXAMPLES_PER_CLASS]


def tile_of(picture: Array, sample: Sample, remark: str) -> Tile:
    return Tile(data_address(jpeg(picture), ".jpg"), max(SIDE, picture.shape[1]), sample.image, remark)


def _with_marks(sample: Sample) -> Tile:
    picture = scan_picture(scan := decode(sample.path), SIDE)
    marks = resize(find_marks(scan).astype(np.float32), *picture.shape[1::-1]) > 0
    return tile_of(outlined(picture, cv2.dilate(marks.view(np.uint8), np.ones((7, 7), np.uint8))), sample, sample.label)
