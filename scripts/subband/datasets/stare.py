"""The STARE fundus photographs, by visible finding and by diagnosis."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from subband.cohorts.table import read_records
from subband.datasets.checks import File, bad_line, label_lines, require_labels
from subband.datasets.dataset import Dataset
from subband.datasets.folder import Folder
from subband.images.preparation import Preparation
from subband.sample import Sample

ANNOTATION = ".fea.mg.txt"
DIGITS = {"microaneurysm": 9, "circinate": 14, "exudate": 13, "drusen": 6}  # counted from 1
PRESENT = 2  # a lower digit is "unknown" or "absent"
NORMAL, BACKGROUND_DIABETIC_RETINOPATHY = 0, 7
ROW = re.compile(r"(?P<image>im\d{4})(?P<codes>( \d+)+) (?P<text>\D.*)")


class Diagnosis(NamedTuple):
    codes: tuple[int, ...]
    text: str

    @property
    def label(self) -> str:
        """Empty for another disease, a doubtful normal, or both drusen and diabetic retinopathy."""
        if self == ((NORMAL,), "Normal"):
            return "normal"
        # Drusen have no code. The capital leaves out the aside in "Normal?, possibly fine drusen".
        drusen, diabetic = "Drusen" in self.text, BACKGROUND_DIABETIC_RETINOPATHY in self.codes
        if drusen == diabetic:
            return ""
        return "drusen" if drusen else "diabetic_retinopathy"


def parse_diagnoses(content: bytes, origin: object, images: Iterable[str] = ()) -> dict[str, Diagnosis]:
    """The lines of all-mg-codes.txt by image id. Any white space parts the id, the codes and the text."""
    diagnoses: dict[str, Diagnosis] = {}
    for number, line in label_lines(content):
        row = ROW.fullmatch(" ".join(line.split()))
        if not row or row["image"] in diagnoses:
            raise bad_line(origin, number, line, "a new image id, its codes and a text, like 'im0032 0 Normal'")
        diagnoses[row["image"]] = Diagnosis(tuple(map(int, row["codes"].split())), row["text"])
    require_labels(origin, images, diagnoses)
    return diagnoses


def parse_findings(content: bytes, origin: object) -> list[str]:
    """The findings that one annotation file marks as present."""
    digits = " ".join(line for _, line in label_lines(content))
    if not re.fullmatch(r"\d{42,}", digits):
        raise bad_line(origin, 1, digits, "one line of at least 42 digits")
    return [finding for finding, place in DIGITS.items() if int(digits[place - 1]) >= PRESENT]


def read(folder: Folder, tables: Path) -> dict[str, list[Sample]]:
    images = [row["image"] for row in read_records(tables / "stare.csv", "image")]
    diagnoses = folder.parsed("all-mg-codes.txt", partial(parse_diagnoses, images=images))
    annotations = folder.contents("annotations.zip", ANNOTATION, parse_findings)
    findings = {name.removesuffix(ANNOTATION): found for name, found in annotations.items()}
    labelled = {
        "stare": [(image, label) for image in images for label in _labels(diagnoses[image], findings.get(image, []))],
        "stare_diagnoses": [(image, diagnoses[image].label) for image in images if diagnoses[image].label],
    }
    needed = sorted({File(f"{image}.ppm") for rows in labelled.values() for image, _ in rows})
    paths = folder.unpacked(needed, "all-images.zip")
    return {
        cohort: [Sample(f"{image}.ppm", str(paths[f"{image}.ppm"]), label, image) for image, label in rows]
        for cohort, rows in labelled.items()
    }


def _labels(diagnosis: Diagnosis, findings: list[str]) -> list[str]:
    """An image that is called normal and yet has a finding belongs to neither class."""
    if diagnosis.label == "normal":
        return [] if findings else ["normal"]
    return findings


DATASET = Dataset(
    name="stare",
    title="STARE retinal photographs",
    caveat="STARE gives no patient ids, so each image counts as one patient, "
    "and two images of one person may fall on both sides of a split.",
    by_hand="Get images/all-images.zip, diagnoses/all-mg-codes.txt and manifestations/annotations.zip from "
    "https://cecas.clemson.edu/~ahoover/stare/ and put them into the folder.",
    cohorts={"stare": Preparation(), "stare_diagnoses": Preparation(channel="green", resize=(350, 302))},
    images=133,
    read=read,
)
