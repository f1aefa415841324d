"""The one type for a picture or a volume, from the file to the feature method."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from subband.arrays import Array, Image
from subband.errors import InputError

GREY, RGB = ("grey",), ("red", "green", "blue")

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Header:
    """What a file says of itself."""

    format: str = ""  # "PNG", "DICOM", ...
    depth: str = ""  # "8-bit", "16-bit", "signed 16-bit", "float", ...
    tags: Mapping[str, str] = field(default_factory=dict)  # by DICOM keyword
    stored_bits: int = 0  # 0 if unknown, as for floats
    indexed: bool = False  # the stored numbers were looked up in a palette, or inverted
    # Which stored axis, counted from 1, became z, y and x; negative if it was flipped.
    axes: tuple[int, ...] = (1, 2, 3)


@dataclass(frozen=True, eq=False)
class Scan:
    """Values with axes (channel, z, y, x). A picture has one z. A volume's z, y and x run to head, back and left."""

    values: Array
    channels: tuple[str, ...] = GREY
    mask: Array | None = None  # (z, y, x), True inside
    full_scale: float = 1  # the value of white, such as 255; 1 where values keep their units
    units: str = ""  # such as "HU"; empty where there are none
    spacing: Triple | None = None  # millimetres along z, y and x; None if unknown
    # In DICOM's patient coordinates (left, posterior, superior): the first voxel's centre, and where z, y and x point.
    origin: Triple = (0, 0, 0)
    directions: tuple[Triple, Triple, Triple] = ((0, 0, 1), (0, 1, 0), (1, 0, 0))
    header: Header = Header()
    is_placed: bool = False  # the file gives the origin and the directions
    aspect: float = 1  # a pixel's height over its width, where the spacing is unknown
    mask_values: tuple[int, ...] = ()  # the mask's distinct values above 0, or the one that was picked
    mask_names: tuple[str, ...] = ()  # for each value, its structure's name, or else the value as text
    labels: Array | None = None  # (z, y, x): those values, where there are several to describe apart
    # What a study's scans share, in the units of the spacing: the size of a pixel, and the usual side of what is
    # described. They set the scales of texture, and are 0 until the scan is prepared.
    pixel: float = 0
    extent: float = 0

    @property
    def shape(self) -> tuple[int, int, int]:
        """(z, y, x)"""
        return self.values.shape[1], self.values.shape[2], self.values.shape[3]

    @property
    def is_volume(self) -> bool:
        return self.shape[0] > 1

    def levels(self, channel: str = "luma") -> Array:
        """One channel in the file's own units, as float32 with axes (z, y, x)."""
        if len(self.channels) == 1:
            return self.values[0].astype(np.float32)
        if channel != "luma":
            # Planes that have no colour of their own are counted as red, green and blue.
            names = self.channels if channel in self.channels else RGB[: len(self.channels)]
            if channel not in names:
                raise InputError(f"no channel {channel!r} among {', '.join(self.channels)}. Choose another.")
            return self.values[names.index(channel)].astype(np.float32)
        if self.channels != RGB:
            return self.values.mean(axis=0, dtype=np.float32)
        red, green, blue = self.values.astype(np.float32, copy=False)
        # ITU-R 601, arranged so that equal channels give exactly their value.
        return green + 0.299 * (red - green) + 0.114 * (blue - green)

    def grey(self, channel: str = "luma") -> Image:
        """One channel of a picture, or of a volume's middle slice, as a fraction of the full scale."""
        middle = self.shape[0] // 2
        levels = replace(self, values=self.values[:, middle : middle + 1]).levels(channel)[0]
        levels /= self.full_scale
        return levels


def picture(pixels: Array, full_scale: float = 1, header: Header = Scan.header) -> Scan:
    """From an array with axes (row, column) or (row, column, channel). Nothing is copied."""
    values = pixels[None, None] if pixels.ndim == 2 else np.moveaxis(pixels, 2, 0)[:, None]
    return Scan(values, channel_names(len(values)), full_scale=full_scale, header=header)


def channel_names(count: int) -> tuple[str, ...]:
    return {1: GREY, 3: RGB}.get(count) or tuple(f"channel {number + 1}" for number in range(count))
