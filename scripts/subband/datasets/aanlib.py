"""Axial T2 brain slices from the Whole Brain Atlas."""

import re
from pathlib import Path, PurePosixPath

from subband.cohorts.table import read_records
from subband.datasets.checks import File
from subband.datasets.dataset import Dataset
from subband.datasets.folder import Folder
from subband.errors import InputError
from subband.images.preparation import Preparation
from subband.sample import Sample

FORMATS = (".gif", ".png")  # the atlas serves some series in one and some in the other


def identify(path: PurePosixPath) -> str:
    """Such as case3/mr1/008: every series numbers its slices alike."""
    return "/".join((*path.parts[-3:-1], path.stem)) if path.suffix in FORMATS else path.name


def read(folder: Folder, tables: Path) -> dict[str, list[Sample]]:
    table = tables / "aanlib.csv"
    cases: dict[str, dict[str, str]] = {}
    for row in read_records(table, "case", "series", "class", "slices"):
        origin = f"{table}, case {row['case']}"
        for number in _slices(row["slices"], origin):
            if cases.setdefault(f"case{row['case']}/{row['series']}/{number:03}", row) is not row:
                raise InputError(f"{origin}: slice {number} is in two rows. Keep it in one.")
    known = _checksums(tables / "aanlib_checksums.csv")
    files = {known.get(name, File(name)): [name + suffix for suffix in FORMATS] for name in cases}
    paths = folder.below("cases/", files)
    return {
        "aanlib": [
            Sample(name, str(paths[name]), row["class"].lower(), f"case{row['case']}") for name, row in cases.items()
        ]
    }


def _slices(text: str, origin: str) -> list[int]:
    """The numbers in ranges such as '5-15 18'."""
    numbers: list[int] = []
    for part in text.split():
        span = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", part)
        covered = range(int(span[1]), int(span[2] or span[1]) + 1) if span else ()
        if not covered:
            raise InputError(f"{origin}: {part!r} is no range of slices. Write them like '5-15 18'.")
        numbers += covered
    return numbers


def _checksums(table: Path) -> dict[str, File]:
    rows = read_records(table, "slice", "pixel_sha256", "confirmed") if table.exists() else []
    return {
        row["slice"]: File(row["slice"], row["pixel_sha256"], row["confirmed"] == "yes", of_pixels=True) for row in rows
    }


DATASET = Dataset(
    name="aanlib",
    title="Whole Brain Atlas (AANLIB) MR slices",
    caveat="The diagnoses and the lesion-bearing slices are model-labelled. The built-in cohort does not "
    "cover two of the paper's classes, glioma and multiple sclerosis. Each class is one to three people, "
    "so a split by slice mostly recognises the patient.",
    by_hand="Get the slices that resources/cohorts/aanlib.csv lists from "
    "https://www.med.harvard.edu/AANLIB/cases/ and put them into the folder, named like case3/mr1/008.gif.",
    cohorts={"aanlib": Preparation()},
    images=179,
    read=read,
    identify=identify,
)
