"""Find the image files below a folder, and account for every other file."""

import os
from collections.abc import Iterator
from pathlib import Path

from subband.cohorts.entries import Listing
from subband.files import OUTPUT_MARKER
from subband.images import formats
from subband.images.parts import files_of


def scans_below(root: Path, notes: Listing) -> list[str]:
    """Sorted relative names of all that looks like a scan, readable or not. The rest goes into `notes`."""
    above = frozenset(str(folder) for folder in (root, *root.parents))
    names = list(_walk(str(root), "", above, notes))
    headers = filter(formats.DETACHED_SUFFIX.search, names)
    voxels = {os.path.normpath(part) for name in headers for part in files_of(root / name)[1:]}
    return [name for name in names if f"{root}/{name}" not in voxels]


def is_readable(path: str) -> bool:
    """Whether the name, or else the first bytes, promise an image that `decode` reads."""
    if formats.IMAGE_SUFFIX.search(path):
        return True
    if formats.DOCUMENT_SUFFIX.search(path) or formats.SHEET_SUFFIX.search(path):
        return False
    with Path(path).open("rb") as stream:
        return formats.is_image(stream.read(formats.HEAD))


def object_in(path: str) -> str:
    """What a DICOM file is, if it is no scan."""
    if not formats.may_be_dicom(path.rpartition("/")[2]):
        return ""
    with Path(path).open("rb", buffering=0) as stream:
        return formats.dicom_object(stream.read(formats.CLASS_WITHIN))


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
    if entry.name.startswith(".") or entry.name.lower() in formats.SYSTEM_NAMES:
        return "hidden, or made by the system"
    if entry.is_symlink() and os.path.realpath(entry.path) in (*above, entry.path):
        return "a link that leads in a circle"
    if entry.is_dir():
        return "an earlier output folder" if Path(entry.path, OUTPUT_MARKER).exists() else ""
    if formats.SHEET_SUFFIX.search(entry.name):
        return "a table; to use it as the sample sheet, give its path in place of the folder's"
    if not entry.is_file() and not entry.is_symlink():
        return "not a regular file"
    if entry.is_symlink():
        entry.stat()  # raises if it is broken
    return "" if is_readable(entry.path) or formats.UNSUPPORTED_SUFFIX.search(entry.name) else "not an image"


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
