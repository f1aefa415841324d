"""The built-in tables and the readers against real files."""

import csv
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import fake_sources
from scans import pixels_of
from subband.cohorts.table import read_records
from subband.datasets import stare, sunnybrook
from subband.datasets.registry import dataset, dataset_of, load
from subband.files import RESOURCES
from subband.images.decoding import decode, read_image
from subband.images.preparation import prepared_picture


@pytest.mark.parametrize(
    ("cohort", "patients", "counts"),
    [
        ("mias", 161, {"normal": 207, "benign": 63, "malignant": 52}),
        ("ddsm", 300, {"normal": 150, "cancer": 150}),
        ("aanlib", 7, {"normal": 64, "alzheimer": 90, "herpes": 14, "carcinoma": 11}),
        ("emphysema_slices", 39, {"NT": 61, "CLE": 21, "PSE": 27, "PLE": 6}),
        ("emphysema_patches", 25, {"NT": 59, "CLE": 50, "PSE": 59}),
    ],
)
def test_counts(real_data, caplog, cohort, patients, counts):
    name = dataset_of(cohort)
    samples = load(name, real_data(name).parent, offline=True)[0][cohort]
    assert Counter(s.label for s in samples) == counts
    assert len({s.image for s in samples}) == len(samples)
    assert len({s.patient for s in samples}) == patients
    assert not caplog.text


def test_mias_regions_lie_in_tissue(real_data):
    cohorts, _ = load("mias", real_data("mias").parent, offline=True)
    assert Counter(s.label for s in cohorts["mias_regions"]) == {"normal": 207, "benign": 66, "malignant": 51}
    assert Counter(s.label for s in cohorts["mias_positions"]) == {"centre": 207, "lesion_site": 207}
    for sample in cohorts["mias_regions"] + cohorts["mias_positions"]:
        if sample.label not in ("normal", "centre"):
            assert read_image(sample.path)[sample.region.y, sample.region.x] > 0.07, sample.image


def test_stare_diagnoses_pick_the_stand_ins_images(real_data):
    diagnoses = stare.parse_diagnoses((real_data("stare-originals") / "all-mg-codes.txt").read_bytes(), "")
    images = [row["image"] for row in read_records(RESOURCES / "cohorts/stare.csv")]
    sheet = {Path(row["image"]).stem: row["label"] for row in read_records(real_data("stare") / "samples.csv")}
    assert (len(diagnoses), len(images), len(sheet)) == (402, 397, 133)
    assert {image: diagnoses[image].label for image in images if diagnoses[image].label} == sheet


def test_stare_originals(real_data, mirror):
    originals = real_data("stare-originals")
    pictures = {path.name: path.read_bytes() for path in sorted(originals.glob("*.ppm"))}
    (mirror.site.root / "stare/all-images.zip").write_bytes(fake_sources.pack(".zip", pictures))
    shutil.copy(originals / "all-mg-codes.txt", mirror.site.root / "stare")
    (mirror.tables / "cohorts/stare.csv").write_bytes(fake_sources.text(["image", *(name[:6] for name in pictures)]))
    samples = {s.image: s for s in mirror.load("stare")["stare_diagnoses"]}
    labels = [samples[f"im{number:04}.ppm"].label for number in (1, 3, 81)]
    assert labels == ["diabetic_retinopathy", "drusen", "normal"]
    assert {pixels_of(decode(s.path)).shape for s in samples.values()} == {(605, 700, 3)}


def test_sunnybrook_originals_give_the_stand_ins_frames(real_data, mirror):
    stand_in, originals = real_data("sunnybrook"), real_data("sunnybrook-originals")
    with (stand_in / "samples.csv").open() as stream:
        frames = {f"{r['patient']}/IM-0001-{int(r['instance']):04}.dcm": r for r in csv.DictReader(stream)}
    built_in = RESOURCES / "cohorts/sunnybrook.csv"
    assert {(r["patient"], r["class"], n) for r in read_records(built_in) for n in r["instances"].split()} == {
        (r["patient"], r["label"], r["instance"]) for r in frames.values()
    }
    assert {r["atlas_id"]: r["patient"] for r in frames.values()} == sunnybrook.ATLAS_SUBJECTS
    shutil.copytree(originals, mirror.data / "sunnybrook")
    (mirror.tables / "cohorts/sunnybrook.csv").write_bytes(fake_sources.text(built_in.read_text().splitlines()[:6]))
    samples = mirror.load("sunnybrook")["sunnybrook"]
    assert (len(samples), len(mirror.site.requests)) == (20, 0)
    for sample in samples:
        image = prepared_picture(sample, dataset("sunnybrook").cohorts["sunnybrook"])
        converted = read_image(stand_in / frames[sample.image]["image"])
        assert np.abs(image - converted).max() <= 1 / 255
