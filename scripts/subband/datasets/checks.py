"""Whether a data set's file is the one that was meant."""

import hashlib
import logging
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from subband.errors import InputError
from subband.files import file_digest
from subband.images.decoding import decode

REMEDY = "Delete it and run again to fetch it anew, or replace it with a good copy."
PICTURES = {".pgm", ".ppm", ".gif", ".png", ".tiff", ".dcm"}


class Damaged(InputError):
    """A file is not what it should be. In the folder that fails the run; a download is only dropped."""

    def __str__(self) -> str:
        return f"{self.args[0]}. {REMEDY}"


class OtherLayout(Damaged):
    """A sound archive lacks a file, or has two for it. Downloading it again would change nothing."""

    def __str__(self) -> str:
        return f"{self.args[0]}. Delete it. To use its files, first unpack it into the folder and keep the right ones."


class File(NamedTuple):
    """A file that a cohort needs."""

    name: str
    sha256: str = ""
    confirmed: bool = True  # a checksum that is not confirmed only warns
    of_pixels: bool = False  # the checksum is of the 8-bit grey pixels, whatever the file's format


def verify(file: File, path: Path, origin: str) -> bool:
    """Refuse a damaged file. False if it is sound but differs from an unconfirmed checksum."""
    try:
        if file.sha256 and file.sha256 == (pixel_digest(path) if file.of_pixels else file_digest(path)):
            return True
        if path.suffix in PICTURES and not (file.sha256 and file.confirmed):
            decode(str(path))
    except (InputError, OSError) as error:
        raise Damaged(f"{origin} is damaged or cannot be read") from error
    if file.sha256 and file.confirmed:
        raise Damaged(f"{origin} has the wrong checksum (expected SHA-256 {file.sha256})")
    return not file.sha256


def pixel_digest(path: Path) -> str:
    return hashlib.sha256(np.rint(decode(str(path)).levels()[0]).astype(np.uint8).tobytes()).hexdigest()


def warn_unconfirmed(origins: Collection[object]) -> None:
    if origins:
        logging.getLogger(__name__).warning(
            "%s: not the same as the copy on record. That copy is unconfirmed, so this one is used.",
            some(origins),
        )


def some(names: Collection[object]) -> str:
    """The first name and a count of the rest."""
    first = str(next(iter(names)))
    return first if len(names) == 1 else f"{first} and {len(names) - 1} more"


def label_lines(content: bytes) -> list[tuple[int, str]]:
    """The numbered lines of a label file that are not blank."""
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    return [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]


def bad_line(origin: object, number: int, line: str, expected: str) -> Damaged:
    return Damaged(f"{origin}, line {number}: expected {expected}, but found {line[:60]!r}")


def require_labels(origin: object, images: Iterable[str], labelled: Collection[str]) -> None:
    """Refuse a label file that is cut short or is no label file at all."""
    if missing := [image for image in images if image not in labelled]:
        raise Damaged(f"{origin} has no line for {some(missing)}")
