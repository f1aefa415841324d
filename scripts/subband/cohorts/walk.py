"""Find the image files below a folder, and account for every other file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from subband.cohorts.entries import Listing
from subband.files import OUTPUT_MARKER
from subband.images.formats import (
    CLASS_WITHIN,
    HEAD,
    IMAGE_SUFFIX,
    PICTURE_SUFFIX,
    UNSUPPORTED_SUFFIX,
    dicom_object,
    is_image,
)

SHEET_SUFFIX = re.compile(r"\.(csv|tsv|xlsx)$", re.IGNORECASE)
SYSTEM_NAMES = frozenset({"__macosx", "thumbs.db", "desktop.ini", "dicomdir", "@eadir", "$recycle.bin"})
DOCUMENT_SUFFIX = re.compile(r"\.(txt|md|pdf|docx?|json|xml|ya?ml|html?|py|ipynb|log)$", re.IGNORECASE)


def scans_below(root: Path, notes: Listing) -> list[str]:
    """Sorted relative names of all that looks like a scan, readable or not. The rest goes into `notes`."""
    above = frozenset(str(folder) for folder in (root, *root.parents))
    return list(_walk(str(root), "", above, notes))


def is_readable(path: str) -> bool:
    """Whether the name, or else the first bytes, promise an image that `decode` reads."""
    if IMAGE_SUFFIX.search(path):
        return True
    if DOCUMENT_SUFFIX.search(path) or SHEET_SUFFIX.search(path):
        return False
    with Path(path).open("rb") as stream:
        return is_image(stream.read(HEAD))


def object_in(path: str) -> str:
    """What a DICOM file is, if it is no scan."""
    if PICTURE_SUFFIX.search(path):
        return ""
    with Path(path).open("rb", buffering=0) as stream:
        return dicom_object(stream.read(CLASS_WITHIN))


def _walk(folder: str, prefix: str, above: frozenset[str], notes: Listing) -> Iterator[str]:
    try:
        with os.scandir(folder) as found:
            entries = sorted(found, key=lambda entry: entry.name)
    except OSError as error:
        notes.problems.append(f"{prefix or folder}: {error.strerror}. Make the folder readable, or move it.")
        return
    for entry in entries:
        name = prefix + entry.name
        try:
            if reason := _reason_to_ignore(entry, above):
                notes.ignored.append(f"{_printable(name)}: {reason}")
            elif name != _printable(name):
                notes.problems.append(f"{_printable(name)}: the name is not valid UTF-8. Rename it.")
            elif entry.is_dir():
                yield from _walk(entry.path, f"{name}/", above | {os.path.realpath(entry.path)}, notes)
            else:
                yield name
        except OSError as error:
            cause = "a broken link" if entry.is_symlink() else error.strerror
            notes.problems.append(f"{_printable(name)}: {cause}. Make it readable, or remove it.")


def _reason_to_ignore(entry: os.DirEntry[str], above: frozenset[str]) -> str:
    if entry.name.startswith(".") or entry.name.lower() in SYSTEM_NAMES:
        return "hidden, or made by the system"
    if entry.is_symlink() and os.path.realpath(entry.path) in (*above, entry.path):
        return "a link that leads in a circle"
    if entry.is_dir():
        return "an earlier output folder" if Path(entry.path, OUTPUT_MARKER).exists() else ""
    if SHEET_SUFFIX.search(entry.name):
        return "a table; to use it as the sample sheet, give its path in place of the folder's"
    if not entry.is_file() and not entry.is_symlink():
        return "not a regular file"
    if not UNSUPPORTED_SUFFIX.search(entry.name) and not is_readable(entry.path):
        return "not an image"
    return object_in(entry.path)


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
