"""The steps between a decoded file and a feature method. Each maps a scan to a scan, and sees that one alone."""

from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Literal

import cv2
import numpy as np

from subband.arrays import Array, Image
from subband.files import digest, file_digest
from subband.images.decoding import read_scan
from subband.images.geometry import square_pixels
from subband.images.parts import files_of
from subband.images.scan import GREY, Scan
from subband.sample import Region, Sample
from subband.transforms.resampling import resampled


@dataclass(frozen=True)
class Preparation:
    """Applied in the order of the fields; a sample's mask comes after its region."""

    channel: str = "luma"
    # (low, high) in the file's own units, clipped and mapped to 0..1; "image" is each image's own range.
    window: tuple[float, float] | Literal["image"] | None = None
    # "module:function" of (image, the file's scan, sample) -> image, for a data set's own artefacts.
    cleanup: str = ""
    # Side of the square to cut: on the sample's region if it has one, else on the image's centre.
    region_size: int | None = None
    resize: tuple[int, int] | None = None  # (width, height)
    gain: float = 1.0
    # Models of format 1 learnt from pixels that were not corrected for padding, inversion and proportions.
    corrected: bool = True
    # The mask stays, for the methods that take one; `extract` fills it for the others.
    keeps_mask: bool = False

    def __post_init__(self) -> None:
        # Cache keys are made from the repr, so equal values, such as 1 and 1.0, must be spelt alike.
        object.__setattr__(self, "gain", float(self.gain))
        if isinstance(self.window, tuple):
            object.__setattr__(self, "window", tuple(map(float, self.window)))

    @property
    def ignores_gain(self) -> bool:
        return self.window == "image"


def read_sample(sample: Sample, corrected: bool = True) -> Scan:
    return read_scan(sample.path, sample.mask or None, sample.mask_label, corrected=corrected)


def files_digest(path: str) -> str:
    """Of a file's bytes, or of all the files that make up one scan."""
    digests = [file_digest(file) for file in files_of(path)]
    return digests[0] if len(digests) == 1 else digest(digests)


def content_digest(sample: Sample, image_digest: str) -> str:
    """Of all that preparation reads: the bytes of image, mask and donor, and the region."""
    mask, donor = (path and files_digest(path) for path in (sample.mask, sample.donor))
    return digest(image_digest, mask + sample.mask_label, donor, sample.region)


def prepare(original: Scan, sample: Sample, preparation: Preparation) -> Scan:
    scan = scaled(one_channel(original, preparation.channel), preparation.window)
    if preparation.cleanup:
        cleaned = resolve_name(preparation.cleanup)(scan.values[0, 0], original, sample)
        scan = replace(scan, values=cleaned[None, None])
    if region := region_of(scan, sample, preparation.region_size):
        scan = cropped(scan, square(region, scan.shape[1:]))
    if preparation.corrected:
        scan = square_pixels(scan)
    if scan.mask is not None and not preparation.keeps_mask:
        scan = filled(scan)
    if preparation.resize and scan.mask is None:
        scan = resized(scan, *preparation.resize)
    return scan if preparation.gain == 1 else replace(scan, values=scan.values * preparation.gain)


def prepared_picture(sample: Sample, preparation: Preparation) -> Image:
    """A sample as the methods see it, for showing."""
    return prepare(read_sample(sample), sample, preparation).grey()


def one_channel(scan: Scan, channel: str) -> Scan:
    return replace(scan, values=scan.levels(channel)[None], channels=GREY)


def scaled(scan: Scan, window: tuple[float, float] | Literal["image"] | None = None) -> Scan:
    """As fractions of the window, or else of the full scale."""
    values = scan.values.astype(np.float32, copy=False)
    if window is None:
        return replace(scan, values=values if scan.full_scale == 1 else values / scan.full_scale, full_scale=1)
    low, high = (values.min(), values.max()) if window == "image" else window
    return replace(scan, values=windowed(values, low, high), full_scale=1, units="")


def cropped(scan: Scan, box: tuple[slice, slice, slice]) -> Scan:
    offset = np.multiply([side.start or 0 for side in box], scan.spacing or 1) @ np.array(scan.directions)
    mask, labels = (None if each is None else each[box] for each in (scan.mask, scan.labels))
    return replace(scan, values=scan.values[:, *box], mask=mask, labels=labels, origin=tuple(offset + scan.origin))


def filled(scan: Scan) -> Scan:
    """For methods that take no mask: crop to it and fill the rest with the mean inside, the faintest edge."""
    assert scan.mask is not None
    scan = cropped(scan, bounding_box(scan.mask))
    assert scan.mask is not None
    values = np.stack([np.where(scan.mask, channel, channel[scan.mask].mean()) for channel in scan.values])
    return replace(scan, values=values, mask=None, labels=None)


def resized(scan: Scan, width: int, height: int) -> Scan:
    """Each slice. A scan that is resized to a number of pixels has no spacing that the cohort shares."""
    values = np.array([[resize(plane, width, height) for plane in channel] for channel in scan.values])
    return replace(scan, values=values, spacing=None)


def bounding_box(mask: Array) -> tuple[slice, slice, slice]:
    z, y, x = (np.flatnonzero(mask.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1)))
    return np.s_[z[0] : z[-1] + 1, y[0] : y[-1] + 1, x[0] : x[-1] + 1]


def square(region: Region, shape: tuple[int, int]) -> tuple[slice, slice, slice]:
    """The region in every slice, slid inwards where it crosses an edge, so that no pixel is made up."""
    top, left = (
        max(0, min(centre - region.size // 2, extent - region.size))
        for centre, extent in zip((region.y, region.x), shape, strict=True)
    )
    return np.s_[:, top : top + region.size, left : left + region.size]


def resize(image: Image, width: int, height: int) -> Image:
    """Area averaging along an axis that shrinks, linear interpolation along one that grows."""
    return resampled(image, height, width, cv2.INTER_LINEAR)


def windowed(levels: Array, low: float, high: float) -> Array:
    return np.clip((levels - low) / ((high - low) or 1), 0, 1)


def region_of(scan: Scan, sample: Sample, size: int | None) -> Region | None:
    if size is None:
        return sample.region
    x, y = sample.region[:2] if sample.region else (scan.shape[2] // 2, scan.shape[1] // 2)
    return Region(x, y, size)
