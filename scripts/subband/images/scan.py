"""The one type for a picture or a volume, from the file to the feature method."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from subband.arrays import Array, Image

GREY, RGB = ("grey",), ("red", "green", "blue")

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Header:
    """What a file says of itself."""

    format: str = ""  # "PNG", "DICOM", ...
    depth: str = ""  # "8-bit", "16-bit", "signed 16-bit", "float", ...
    tags: Mapping[str, str] = field(default_factory=dict)  # by DICOM keyword


@dataclass(frozen=True, eq=False)
class Scan:
    """Values with axes (channel, z, y, x). A picture has one z."""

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
            return self.values[self.channels.index(channel)].astype(np.float32)
        red, green, blue = map(self.levels, RGB)
        # ITU-R 601, arranged so that equal channels give exactly their value.
        return green + 0.299 * (red - green) + 0.114 * (blue - green)

    def grey(self, channel: str = "luma") -> Image:
        """One channel of a picture, or of a volume's middle slice, as a fraction of the full scale."""
        levels = self.levels(channel)[self.shape[0] // 2]
        levels /= self.full_scale
        return levels


def picture(pixels: Array, full_scale: float = 1, header: Header = Scan.header) -> Scan:
    """From an array with axes (row, column) or (row, column, RGB). Nothing is copied."""
    if pixels.ndim == 2:
        return Scan(pixels[None, None], GREY, full_scale=full_scale, header=header)
    return Scan(np.moveaxis(pixels, 2, 0)[:, None], RGB, full_scale=full_scale, header=header)
