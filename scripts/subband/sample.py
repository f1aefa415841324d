"""One labelled image, as a folder, a sheet or a data set lists it."""

from dataclasses import dataclass
from typing import NamedTuple


class Region(NamedTuple):
    """A square of `size` pixels centred on column `x` and row `y`, counted from 0 at the top left."""

    x: int
    y: int
    size: int


@dataclass(frozen=True)
class Sample:
    image: str  # the name that the user knows: relative to the folder or sheet, with forward slashes
    path: str  # absolute: a file, or the folder of a DICOM series; empty for a row of a feature table
    label: str  # empty only for images to be predicted
    patient: str = ""  # empty if unknown
    mask: str = ""  # absolute path
    region: Region | None = None
    split: str = ""  # "train", "test", or empty if no split is given
    donor: str = ""  # absolute path of an image that lends its burnt-in outline to this one
    site: str = ""
    others: tuple[tuple[str, str], ...] = ()  # a sheet's other columns, as (header, cell)
    mask_label: str = ""  # the value or structure that is inside; empty for all
