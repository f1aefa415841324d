"""The mini-MIAS mammograms: whole films, lesion regions, and a control for the regions' position."""

import random
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image

from subband.arrays import Array
from subband.cohorts.table import read_records
from subband.datasets.checks import File, bad_line, label_lines, require_labels
from subband.datasets.dataset import Dataset
from subband.datasets.folder import Folder
from subband.datasets.mammogram import THRESHOLD, stages
from subband.images.decoding import decode
from subband.images.preparation import Preparation
from subband.sample import Region, Sample

REGION_SIZE = 128
CENTRE_OUTSIDE_BREAST = {"mdb212.pgm", "mdb214.pgm"}
LABELS = {None: "normal", "B": "benign", "M": "malignant"}
ROW = re.compile(
    r"(?P<film>mdb\d{3}) [FGD] "
    r"(NORM|(CALC|CIRC|SPIC|MISC|ARCH|ASYM) (?P<severity>[BM])( (?P<x>\d+) (?P<y>\d+) \d+| \*NOTE \d\*)?)"
)


class Entry(NamedTuple):
    label: str
    centre: tuple[int, int] | None  # (x, y) from the bottom left


def parse_info(content: bytes, origin: object) -> dict[str, list[Entry]]:
    """The rows of Info.txt by film. The prose around them is skipped."""
    films: dict[str, list[Entry]] = {}
    for number, line in label_lines(content):
        if line.lower().startswith("mdb"):
            if not (row := ROW.fullmatch(" ".join(line.split()))):
                raise bad_line(origin, number, line, "a row like 'mdb001 G CIRC B 535 425 197'")
            centre = (int(row["x"]), int(row["y"])) if row["x"] else None
            films.setdefault(f"{row['film']}.pgm", []).append(Entry(LABELS[row["severity"]], centre))
    return films


def read(folder: Folder, tables: Path) -> dict[str, list[Sample]]:
    files = [File(row["file"], row.get("sha256", "")) for row in read_records(tables / "mias.csv", "file")]
    paths = folder.unpacked(files, "all-mias.tar.gz")
    info = paths.pop("Info.txt")
    entries = parse_info(info.read_bytes(), info)
    require_labels(info, paths, entries)
    films = [
        Sample(name, str(path), _gravest(entries[name]), f"patient{(_number(name) + 1) // 2:03}")
        for name, path in paths.items()
    ]
    regions = [region for film in films for region in _regions(film, entries[film.image])]
    return {"mias": films, "mias_regions": regions, "mias_positions": _positions(regions)}


def _number(film: str) -> int:
    return int(film[3:6])


def _gravest(entries: list[Entry]) -> str:
    return max((entry.label for entry in entries), key=list(LABELS.values()).index)


def _regions(film: Sample, entries: list[Entry]) -> list[Sample]:
    with PIL.Image.open(film.path) as header:
        width, height = header.size
    if film.label == "normal":
        return [replace(film, region=Region(width // 2, height // 2, REGION_SIZE))]
    return [
        _moved(film, label, Region(centre[0], height - 1 - centre[1], REGION_SIZE))
        for label, centre in entries
        if centre and film.image not in CENTRE_OUTSIDE_BREAST
    ]


def _moved(film: Sample, label: str, region: Region) -> Sample:
    return replace(film, image=f"{film.image}@{region.x},{region.y}", label=label, region=region)


def _positions(regions: list[Sample]) -> list[Sample]:
    """Each normal film at its centre, and where another film of the same side has a lesion."""
    lesions = [(_number(lesion.image) % 2, lesion.region) for lesion in regions if lesion.label != "normal"]
    samples = []
    for film in (sample for sample in regions if sample.label == "normal"):
        tissue = _tissue(film.path)
        sites = [site for side, site in lesions if site and side == _number(film.image) % 2 and tissue[site.y, site.x]]
        if sites:
            # Of the generator's methods, only random() is the same in every version of Python.
            site = sites[int(random.Random(film.image).random() * len(sites))]
            samples += [replace(film, label="centre"), _moved(film, "lesion_site", site)]
    return samples


def _tissue(path: str) -> Array:
    """The largest region that is brighter than bare film, muscle included."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats((decode(path).grey() > THRESHOLD).astype(np.uint8))
    return parts == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()


def count_surviving_lesions(cohorts: dict[str, list[Sample]]) -> str:
    lesions = [(each.path, each.region) for each in cohorts["mias_regions"] if each.label != "normal"]
    kept = sum(stages(decode(path).grey()).keeps(region.x, region.y) for path, region in lesions if region)
    return f"{kept} of {len(lesions)} lesion centres survive the removal of labels and pectoral muscle."


DATASET = Dataset(
    name="mias",
    title="mini-MIAS mammograms",
    caveat="",
    by_hand="Get all-mias.tar.gz from http://peipa.essex.ac.uk/pix/mias/ and put it into the folder.",
    cohorts={
        "mias": Preparation(cleanup="subband.datasets.mammogram:breast_profile", resize=(1024, 1024)),
        "mias_regions": Preparation(region_size=REGION_SIZE),
        "mias_positions": Preparation(region_size=REGION_SIZE),
    },
    images=330,
    read=read,
    check=count_surviving_lesions,
)
