"""Cut the breast out of a mediolateral oblique film, as in Benhassine et al. 2020, section 2.1."""

from dataclasses import dataclass

import cv2
import numpy as np

from subband.arrays import Array, Image
from subband.datasets.pectoral import find_muscle
from subband.images.scan import Scan
from subband.sample import Sample

THRESHOLD = 0.0706  # of the full scale
# Links thinner than this share of the film's height join no regions: scanner lines tie labels to the breast.
THINNEST_LINK = 0.02
# Tape along the top of a film ends in a level step of this much grey, across this share of the breast.
TAPE_STEP, TAPE_SPAN = 0.06, 0.6


@dataclass(frozen=True)
class Stages:
    """Each step's picture. Masks are boolean. From `flipped` on, the chest wall is on the left."""

    denoised: Image
    binary: Array
    largest: Array
    flipped: Image  # the largest region alone
    quadrant: Image  # the upper-left quarter, without the background on its left
    triangle: Array  # on the quadrant
    muscle: Array  # on the quadrant
    cleaned: Image  # the whole frame without the muscle
    profile: Image  # cropped to the breast
    mirrored: bool  # the chest wall was on the right

    def keeps(self, x: int, y: int) -> bool:
        """Whether the original film's pixel in column `x` and row `y`, from the top left, survives."""
        height, width = self.cleaned.shape
        if not (0 <= x < width and 0 <= y < height):
            return False
        return bool(self.cleaned[y, width - 1 - x if self.mirrored else x] > 0)


def breast_profile(image: Image, scan: Scan, sample: Sample) -> Image:
    """The breast without labels and muscle: a `Preparation.cleanup` function."""
    return stages(image).profile


def stages(image: Image) -> Stages:
    """Prepare a film whose grey levels run from 0 to 1. A blank film stays a blank frame."""
    denoised = np.asarray(cv2.medianBlur(image, 3), np.float32)
    binary = denoised > THRESHOLD
    largest = _largest_region(binary)
    if taped := _taped_rows(denoised, largest):
        largest[:taped] = False
        largest = _largest_region(largest)  # the tape may have held a label
    masked = denoised * largest
    mirrored = _wall_is_right(largest)
    flipped = np.asarray(cv2.flip(masked, 1), np.float32) if mirrored else masked
    corner = _upper_left(flipped)
    quadrant = flipped[corner]
    triangle = _triangle(*quadrant.shape)
    muscle = find_muscle(quadrant, triangle)
    cleaned = flipped.copy()
    cleaned[corner][muscle] = 0
    profile = cleaned[_box(cleaned > 0)]
    return Stages(denoised, binary, largest, flipped, quadrant, triangle, muscle, cleaned, profile, mirrored)


def _largest_region(binary: Array) -> Array:
    side = int(THINNEST_LINK * len(binary)) | 1
    opened = cv2.morphologyEx(binary.view(np.uint8), cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    outlines, _ = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    region = np.zeros(binary.shape, np.uint8)
    if outlines:
        cv2.drawContours(region, [max(outlines, key=cv2.contourArea)], 0, 1, cv2.FILLED)
    return region.view(bool) & binary


def _taped_rows(film: Image, breast: Array) -> int:
    """How many rows at the top lie under tape. Only the top eighth is searched."""
    depth, gap = len(film) // 8, len(film) // 128
    upper, lower = np.s_[:depth], np.s_[gap : depth + gap]
    steps = breast[upper] & breast[lower] & (np.abs(film[lower] - film[upper]) > TAPE_STEP)
    # Where the breast is only a few columns wide, its own slope could pass for a step.
    widths = np.maximum(breast[lower].sum(axis=1), depth)
    ends = np.flatnonzero(steps.sum(axis=1) > TAPE_SPAN * widths)
    return int(ends[-1]) + gap if len(ends) else 0


def _wall_is_right(breast: Array) -> bool:
    """The breast reaches the top of the film at the chest wall, and slopes down towards the nipple."""
    box = breast[_box(breast)]
    heights = np.count_nonzero(box[: len(box) // 3 + 1], axis=0)
    band = len(heights) // 4 + 1
    return bool(heights[-band:].sum() > heights[:band].sum())


def _upper_left(flipped: Image) -> tuple[slice, slice]:
    """A square of half the film's height. It starts at the chest wall, however wide the padding is."""
    side = (len(flipped) + 1) // 2
    wall = int(flipped[:side].any(axis=0).argmax())
    return np.s_[:side, wall : wall + side]


def _triangle(height: int, width: int) -> Array:
    """The half of a rectangle that lies above its rising diagonal."""
    return np.arange(width) < width * (1 - np.arange(height)[:, None] / height)


def _box(mask: Array) -> tuple[slice, slice]:
    """The mask's bounding box, or the whole frame if the mask is empty."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.s_[top : top + height, left : left + width] if width else np.s_[:, :]
