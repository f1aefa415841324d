"""Removing what gives away the class in DDSM's thumbnails: lesion outlines, and film labels.

Every cancer has its lesion's outline burnt in, and no normal image does. Inpainting leaves a smooth trace,
so each normal image borrows a cancer's outline and has that inpainted as well.
"""

from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np

from subband.arrays import Array, Image
from subband.images.decoding import decode
from subband.images.scan import Scan
from subband.sample import Sample

# An outline is a black line between two coloured ones; with a pixel to spare on each side, five wide.
STROKE = np.ones((5, 5), np.uint8)
# The film's bright edge, as a share of the height or width.
FRAME = 0.04
# Above the bare film, below the skin line, on a scale of 0..1.
TISSUE_LEVEL = 0.12
# Labels, tape and lettering are narrower than this share of the height.
NARROWEST_TISSUE = 0.09


def with_donors(samples: list[Sample]) -> list[Sample]:
    """Give each normal sample another class's image as its donor, in turn, whatever the samples' order."""
    donors = [s.path for s in sorted(samples, key=lambda s: s.image) if s.label != "normal"]
    normals = sorted(s.image for s in samples if s.label == "normal")
    donor_of = dict(zip(normals, cycle(donors)))
    return [replace(s, donor=donor_of[s.image]) if s.image in donor_of else s for s in samples]


def without_outlines(image: Image, scan: Scan, sample: Sample) -> Image:
    """Inpaint the image's own outline, and the one that it borrows."""
    image = _inpainted(image, outline(scan))
    if sample.donor:
        image = _inpainted(image, borrowed_outline(decode(sample.donor), breast(image)))
    return image


def breast_only(image: Image, scan: Scan, sample: Sample) -> Image:
    """As `without_outlines`, with everything outside the breast set to 0."""
    image = without_outlines(image, scan, sample)
    return image * breast(image)


def outline(scan: Scan) -> Array:
    """The coloured pixels and their neighbours."""
    first, *others = scan.values[:, 0]
    coloured = np.any([channel != first for channel in others], axis=0) if others else np.zeros(first.shape, bool)
    return cv2.dilate(coloured.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0


def breast(image: Image) -> Array:
    """The largest broad patch of tissue inside the film's edge; all of the inside if there is none."""
    rows, columns = (round(FRAME * extent) for extent in image.shape)
    inside = np.zeros(image.shape, np.uint8)
    inside[rows : image.shape[0] - rows, columns : image.shape[1] - columns] = 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(NARROWEST_TISSUE * len(image)) | 1,) * 2)
    # The median closes specks in the dim skin line, which the opening would widen into bites.
    tissue = cv2.medianBlur(inside * (image > TISSUE_LEVEL), 3)
    broad = cv2.morphologyEx(tissue, cv2.MORPH_OPEN, disc)
    count, patches, statistics, _ = cv2.connectedComponentsWithStats(broad)
    if count == 1:
        return inside > 0
    largest = (patches == 1 + statistics[1:, cv2.CC_STAT_AREA].argmax()).astype(np.uint8)
    contours, _ = cv2.findContours(largest, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(largest, contours, -1, (1,), cv2.FILLED) > 0


def borrowed_outline(donor: Scan, target: Array) -> Array:
    """The donor's outline, lying on the breast mask `target` as it lies on the donor's own breast."""
    own = outline(donor)
    source = breast(_inpainted(donor.grey(), own))
    if _faces_right(source) != _faces_right(target):
        own, source = own[:, ::-1], source[:, ::-1]
    # Only the centre line is scaled, so that a borrowed stroke is as wide as a real one.
    line = np.argwhere(cv2.erode(own.astype(np.uint8), STROKE))
    drawn = np.zeros(target.shape, np.uint8)
    if len(line):
        here, there = np.argwhere(source), np.argwhere(target)
        offsets = (line - here.mean(0)) * (there.std(0) + 1) / (here.std(0) + 1)
        # Breasts differ in shape: slide towards the middle until as much lies in tissue as on the donor.
        for pull in np.linspace(0, 1, 51):
            moved = np.rint(there.mean(0) + offsets - pull * offsets.mean(0)).astype(int)
            points = tuple(np.clip(moved, 0, np.subtract(target.shape, 1)).T)
            if target[points].mean() >= source[tuple(line.T)].mean():
                break
        drawn[points] = 1
    return cv2.dilate(drawn, STROKE) > 0


def _faces_right(mask: Array) -> bool:
    """The chest wall is the side along which the breast is taller."""
    heights = mask.sum(0)[mask.any(0)]
    half = len(heights) // 2
    return bool(heights[:half].sum() > heights[len(heights) - half :].sum())


def _inpainted(image: Image, hole: Array) -> Image:
    if not hole.any():
        return image
    # OpenCV's inpainting has constants that assume levels of 0..255, whatever the type.
    filled = cv2.inpaint(image * np.float32(255), hole.astype(np.uint8), 3, cv2.INPAINT_NS)
    return np.where(hole, filled / np.float32(255), image)
