"""The Computed Tomography Emphysema Database: whole slices and 61 x 61 patches, in Hounsfield units."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from subband.arrays import Image
from subband.cohorts.table import read_records
from subband.datasets.checks import Damaged, File, bad_line, label_lines, require_labels
from subband.datasets.dataset import Dataset
from subband.datasets.folder import Folder
from subband.images.preparation import Preparation, windowed
from subband.images.scan import Scan
from subband.sample import Sample

LABELS = {"1": "NT", "2": "CLE", "3": "PSE", "4": "PLE"}
LUNG_WINDOW = (-1050, -500)
IN_LUNG_WINDOW = Preparation(cleanup="subband.datasets.emphysema:lung_window")
SLICE_ROW = re.compile(r"(?P<slice>subject\d+_(top|middle|bottom)) (?P<label>[1-4])")


def _rows(content: bytes) -> Iterator[tuple[int, str]]:
    """Numbered lines with their values parted by one space, without quotes and empty cells."""
    for number, line in label_lines(content):
        if values := re.findall(r'[^\s,;"]+', line):
            yield number, " ".join(values)


def parse_slice_labels(content: bytes, origin: object, images: Iterable[str] = ()) -> dict[str, str]:
    """Each slice's class, by file name."""
    labels: dict[str, str] = {}
    for number, line in _rows(content):
        row = SLICE_ROW.fullmatch(line)
        if not row or f"{row['slice']}.tiff" in labels:
            raise bad_line(origin, number, line, "a new slice and a class from 1 to 4, like 'subject9_top,1'")
        labels[f"{row['slice']}.tiff"] = LABELS[row["label"]]
    require_labels(origin, images, labels)
    return labels


def parse_patch_column(content: bytes, origin: object, pattern: str) -> dict[str, str]:
    """Each patch's value, by file name: line N is about patchN.tiff."""
    values = {}
    for patch, (number, line) in enumerate(_rows(content), 1):
        if number != patch:
            raise Damaged(f"{origin}, line {patch} is blank, but line N must describe patch N")
        if not re.fullmatch(pattern, line):
            raise bad_line(origin, number, line, f"one value of the form {pattern}")
        values[f"patch{patch}.tiff"] = line
    return values


def read(folder: Folder, tables: Path) -> dict[str, list[Sample]]:
    rows = read_records(tables / "emphysema.csv", "file")
    files = [File(row["file"], row.get("sha256", ""), confirmed=False) for row in rows]
    patches = [file for file in files if file.name.startswith("patch")]
    return {
        "emphysema_slices": _slices(folder, [file for file in files if file not in patches]),
        "emphysema_patches": _patches(folder, patches),
    }


def _slices(folder: Folder, files: list[File]) -> list[Sample]:
    labels = folder.parsed("slice_labels.csv", partial(parse_slice_labels, images=[file.name for file in files]))
    paths = folder.unpacked(files, "slices.zip")
    return [Sample(name, str(path), labels[name], name.partition("_")[0]) for name, path in paths.items()]


def _patches(folder: Folder, files: list[File]) -> list[Sample]:
    labels = folder.parsed("patch_labels.csv", partial(_column, "[1-3]", files))
    subjects = folder.parsed("patch_subjects.csv", partial(_column, "subject[0-9]+", files))
    paths = folder.unpacked(files, "patches.zip")
    return [Sample(name, str(path), LABELS[labels[name]], subjects[name]) for name, path in paths.items()]


def _column(pattern: str, files: list[File], content: bytes, origin: str) -> dict[str, str]:
    values = parse_patch_column(content, origin, pattern)
    require_labels(origin, (file.name for file in files), values)
    if len(values) != len(files):  # one line too many would shift every label after it
        raise Damaged(f"{origin} has {len(values)} lines for {len(files)} patches")
    return values


def lung_window(image: Image, scan: Scan, sample: Sample) -> Image:
    """An own cohort may be exported pictures, which have no Hounsfield units to window."""
    return windowed(image, *LUNG_WINDOW) if scan.full_scale == 1 else image


DATASET = Dataset(
    name="emphysema",
    title="Computed Tomography Emphysema Database",
    caveat="The six slices of panlobular emphysema (PLE) come from only two subjects.",
    by_hand="Get slices.zip, slice_labels.csv, patches.zip, patch_labels.csv and patch_subjects.csv from "
    "https://lauge-soerensen.github.io/emphysema-database/ and put them into the folder.",
    cohorts={
        "emphysema_slices": IN_LUNG_WINDOW,
        "emphysema_patches": IN_LUNG_WINDOW,
    },
    images=168,
    read=read,
)
