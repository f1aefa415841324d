"""The steps between a decoded file and a feature method. Each maps a scan to a scan, and sees that one alone."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pkgutil import resolve_name
from typing import Literal

import cv2
import numpy as np

from subband.arrays import Array, Image
from subband.files import digest, file_digest
from subband.images.decoding import read_scan
from subband.images.geometry import square_pixels
from subband.images.grids import coarsened, regridded, steps, with_pixel
from subband.images.kept import kept
from subband.images.parts import files_of
from subband.images.scan import GREY, Scan, Triple
from subband.images.slices import slices_of
from subband.images.units import gain_of, pixel_of, units_of
from subband.sample import Region, Sample
from subband.transforms.resampling import resampled

CLINICAL_PIXELS = (0.25, 6)  # millimetres
MOST_ACROSS = 384  # pixels across a study's usual masked picture; finer detail is averaged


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
    # The rest is what a study learns from its files, so that all its images are described alike.
    keeps_mask: bool = False  # with its surroundings; `extract` fills it for the methods that take none
    parts: tuple[str, ...] = ()  # the names of the mask's labels that are described one by one
    channels: tuple[str, ...] = ()  # kept in place of `channel`; a grey image fills them all
    units: str = ""  # "HU" or "PET"
    removes_gain: bool = False
    spacing: Triple | None = None  # millimetres, for a scan that states none; without it, lengths are in pixels
    pixel: float = 0  # as in `Scan`; pictures are resampled to it
    extent: float = 0

    def __post_init__(self) -> None:
        # Cache keys are made from the repr, so equal values, such as 1 and 1.0, must be spelt alike.
        for name in ("gain", "pixel", "extent"):
            object.__setattr__(self, name, float(getattr(self, name)))
        for name, kind in (("window", float), ("spacing", float), ("parts", str), ("channels", str)):
            if isinstance(values := getattr(self, name), tuple | list):
                object.__setattr__(self, name, tuple(map(kind, values)))

    @property
    def ignores_gain(self) -> bool:
        """Whether an image gives the same features when all its values are multiplied by one number."""
        return self.removes_gain or self.window == "image"


def read_sample(sample: Sample, corrected: bool = True) -> Scan:
    return (corrected and kept(sample)) or read_scan(
        sample.path, sample.mask or None, sample.mask_label, corrected=corrected
    )


def files_digest(path: str) -> str:
    """Of a file's bytes, or of all the files that make up one scan."""
    digests = [file_digest(file) for file in files_of(path)]
    return digests[0] if len(digests) == 1 else digest(digests)


def content_digest(sample: Sample, image_digest: str) -> str:
    """Of all that preparation reads: the bytes of image, mask and donor, and the region."""
    mask, donor = (path and files_digest(path) for path in (sample.mask, sample.donor))
    return digest(image_digest, mask + sample.mask_label, donor, sample.region)


def prepare(original: Scan, sample: Sample, preparation: Preparation) -> Scan:
    scan, window = original, preparation.window
    if scan.is_volume:  # cut down first, since it may be too large to convert
        window = (scan.values.min().item(), scan.values.max().item()) if window == "image" else window
        scan = _on_common_grid(_in_region(scan, sample, preparation), preparation)
    scan = scaled(_with_channels(scan, preparation), window)
    if preparation.removes_gain:
        scan = replace(scan, values=scan.values / gain_of(original))
    if preparation.cleanup:
        cleaned = resolve_name(preparation.cleanup)(scan.values[0, 0], original, sample)
        scan = replace(scan, values=cleaned[None, None])
    if not scan.is_volume:
        scan = _in_region(scan, sample, preparation)
        scan = _on_common_grid(square_pixels(scan) if preparation.corrected else scan, preparation)
    if scan.mask is not None and not preparation.keeps_mask:
        scan = filled(scan)
    if preparation.resize:
        scan = resized(scan, *preparation.resize)
    return scan if preparation.gain == 1 else replace(scan, values=scan.values * preparation.gain)


def prepared(sample: Sample, preparation: Preparation) -> Scan:
    return prepare(read_sample(sample, preparation.corrected), sample, preparation)


def prepared_picture(sample: Sample, preparation: Preparation) -> Image:
    """A sample as the methods see it, in grey. Of a volume, the slice through the middle of its mask."""
    scan = prepared(sample, preparation)
    return (slices_of(scan, 1)[0][0] if scan.is_volume else scan).grey()


def ready_to_filter(scan: Scan) -> Scan:
    """Cut to its mask's surroundings and of bounded size. A scan that no study prepared is judged by itself."""
    gain = 1.0
    if not scan.pixel:
        if scan.full_scale == 1 and (scan.is_volume or scan.header.format == "DICOM"):
            scan = replace(scan, units=units_of(scan))
            gain = 1 if scan.units else gain_of(scan)
        scan = square_pixels(scan)
        own = pixel_of(scan) or 1
        scan = around_mask(replace(scan, pixel=1 if CLINICAL_PIXELS[0] <= own <= CLINICAL_PIXELS[1] else own))
    scan = scaled(coarsened(scan, _finest(scan.pixel, scan.extent)))
    return scan if gain == 1 else replace(scan, values=scan.values / gain)


@lru_cache
def sigmas_for(pixel: float, extent: float) -> Array:
    """The four scales of texture: from under a pixel to an eighth of the usual region, an octave or more apart."""
    finest = 0.7 * _finest(pixel, extent)
    return finest * max(8, extent / 8 / finest) ** (np.arange(4) / 3)


def _finest(pixel: float, extent: float) -> float:
    return max(pixel, extent / MOST_ACROSS)


def around_mask(scan: Scan) -> Scan:
    if scan.mask is None:
        return scan
    reach = 2 * sigmas_for(scan.pixel or pixel_of(scan) or 1, scan.extent)[-1]
    return cropped(scan, bounding_box(scan.mask, np.ceil(reach / steps(scan) - 1e-3).clip(1).astype(int)))


def _in_region(scan: Scan, sample: Sample, preparation: Preparation) -> Scan:
    region = region_of(scan, sample, preparation.region_size)
    return cropped(scan, square(region, scan.shape[1:])) if region else scan


def _on_common_grid(scan: Scan, preparation: Preparation) -> Scan:
    if preparation.pixel:
        units, spacing = preparation.units, preparation.spacing and (scan.spacing or preparation.spacing)
        scan = replace(scan, spacing=spacing, pixel=preparation.pixel, extent=preparation.extent, units=units)
    if scan.is_volume or (preparation.keeps_mask and not preparation.resize):
        scan = around_mask(scan)
    if preparation.keeps_mask:
        scan = _with_parts(scan, preparation.parts)
    if scan.is_volume:
        return coarsened(scan, scan.pixel)
    return with_pixel(scan, scan.pixel) if preparation.spacing else scan


def _with_parts(scan: Scan, parts: tuple[str, ...]) -> Scan:
    """With the labels numbered as `parts` are. Where there is no mask, all is inside."""
    mask = np.ones(scan.shape, bool) if scan.mask is None else scan.mask
    if not parts:
        return replace(scan, mask=mask, labels=None)
    labels = np.zeros(scan.shape, np.uint8)
    for value, name in zip(scan.mask_values, scan.mask_names, strict=True):
        if name in parts and (scan.labels is not None or len(scan.mask_values) == 1):
            labels[mask if scan.labels is None else scan.labels == value] = parts.index(name) + 1
    return replace(scan, mask=mask, labels=labels, mask_values=tuple(range(1, len(parts) + 1)), mask_names=parts)


def _with_channels(scan: Scan, preparation: Preparation) -> Scan:
    if preparation.channels == scan.channels:
        return scan
    grey, names = one_channel(scan, preparation.channel), preparation.channels
    return replace(grey, values=grey.values.repeat(len(names), 0), channels=names) if names else grey


def one_channel(scan: Scan, channel: str) -> Scan:
    return replace(scan, values=scan.levels(channel)[None], channels=GREY)


def scaled(scan: Scan, window: tuple[float, float] | Literal["image"] | None = None) -> Scan:
    """As fractions of the window, or else of the full scale."""
    if window is None and scan.full_scale != 1:
        return replace(scan, values=np.divide(scan.values, scan.full_scale, dtype=np.float32), full_scale=1)
    values = scan.values.astype(np.float32, copy=False)
    if window is None:
        return scan if values is scan.values else replace(scan, values=values)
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
    """Each slice, or so that its mask has that size. What is resized has no spacing that the cohort shares."""
    if scan.mask is None:
        values = np.array([[resize(plane, width, height) for plane in channel] for channel in scan.values])
        return replace(scan, values=values, spacing=None)
    sides = np.array([side.stop - side.start for side in bounding_box(scan.mask)])
    scan = cropped(scan, bounding_box(scan.mask, sides // 4 + 1))
    shape = np.round(scan.shape * np.array([sides[0], height, width]) / sides).astype(int)
    return replace(regridded(scan, tuple(shape.tolist())), spacing=None)


def bounding_box(mask: Array, margins: Array | int = 0) -> tuple[slice, slice, slice]:
    (slices,) = np.logical_or.reduce(mask, (1, 2)).nonzero()
    shadow = np.logical_or.reduce(mask[slices[0] : slices[-1] + 1])
    spans = (each.tolist() for each in (slices, *shadow.any(1).nonzero(), *shadow.any(0).nonzero()))
    wider = [margins] * 3 if isinstance(margins, int) else margins.tolist()
    z, y, x = (slice(max(0, span[0] - by), span[-1] + 1 + by) for span, by in zip(spans, wider, strict=True))
    return z, y, x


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
