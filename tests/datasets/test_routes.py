"""Each official route, from a loopback mirror or by hand, on generated files."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import fake_sources
from subband.datasets.registry import DATASETS, dataset, dataset_of, load
from subband.datasets.tables import read_sources
from subband.errors import InputError, Unavailable
from subband.files import RESOURCES, file_digest
from subband.images.decoding import decode
from subband.images.preparation import prepared_picture
from subband.sample import Region

COUNTS = {
    "mias": {"normal": 12, "benign": 12, "malignant": 12},
    "mias_regions": {"normal": 12, "benign": 13, "malignant": 11},
    "mias_positions": {"centre": 12, "lesion_site": 12},
    "ddsm": {"normal": 12, "cancer": 12},
    "stare": {"normal": 6, "microaneurysm": 12, "circinate": 6, "exudate": 12, "drusen": 6},
    "stare_diagnoses": {"normal": 6, "drusen": 6, "diabetic_retinopathy": 12},
    "aanlib": {"normal": 9, "alzheimer": 9, "herpes": 9, "carcinoma": 9},
    "emphysema_slices": {"NT": 9, "CLE": 9, "PSE": 9, "PLE": 9},
    "emphysema_patches": {"NT": 12, "CLE": 12, "PSE": 12},
    "sunnybrook": {"HF-I": 9, "HF-NI": 9, "HYP": 9, "N": 9},
}


def meaning(cohorts):
    """Everything but where the files lie."""
    return {
        name: [(s.image, s.label, s.patient, s.region, file_digest(s.path)) for s in samples]
        for name, samples in cohorts.items()
    }


def snapshot(root):
    return {path: path.stat().st_mtime_ns for path in (root, *root.rglob("*"))}


@pytest.mark.parametrize("name", DATASETS)
def test_a_download_gives_every_cohort_and_happens_once(mirror, name):
    cohorts = mirror.load(name)
    assert list(cohorts) == list(dataset(name).cohorts)
    for cohort, samples in cohorts.items():
        assert dataset_of(cohort) == name
        assert Counter(sample.label for sample in samples) == COUNTS[cohort]
        assert prepared_picture(samples[0], dataset(name).cohorts[cohort]).std() > 0.01
    assert set(Counter(mirror.site.requests).values()) == {1}
    mirror.site.requests.clear()
    before = snapshot(mirror.data)
    assert mirror.load(name) == cohorts
    assert not mirror.site.requests
    assert snapshot(mirror.data) == before


@pytest.mark.parametrize("name", DATASETS)
def test_files_placed_by_hand_give_the_same_cohorts(mirror, tmp_path, name):
    expected = meaning(mirror.load(name))
    dropped, unpacked = tmp_path / "dropped", tmp_path / "unpacked"
    shutil.copytree(mirror.site.root / name, dropped / name / "my downloads")
    shutil.copytree(fake_sources.write_data_dir(tmp_path / "ready") / name, unpacked / name / "a" / "b")
    before = snapshot(unpacked)
    for data_dir in (dropped, unpacked):
        cohorts, own = load(name, data_dir, True, tables=mirror.tables)
        assert (meaning(cohorts), own) == (expected, False)
    assert snapshot(unpacked) == before


@pytest.mark.parametrize("name", DATASETS)
def test_offline_asks_for_nothing_and_writes_nothing(mirror, name):
    with pytest.raises(Unavailable, match=f"offline.*{name}"):
        mirror.load(name, offline=True)
    assert not mirror.site.requests
    assert not mirror.data.exists()


@pytest.mark.parametrize(("name", "pattern"), [("ddsm", "A_1003*"), ("mias", "mdb007.pgm")])
def test_only_what_is_missing_is_fetched(mirror, name, pattern):
    cohorts = mirror.load(name)
    next(mirror.data.rglob(pattern)).unlink()
    mirror.site.requests.clear()
    assert mirror.load(name) == cohorts
    assert len(mirror.site.requests) == (name == "ddsm")


def test_a_sheet_replaces_every_cohort(mirror):
    for number in range(4):
        picture = fake_sources.encoded(fake_sources.grey(str(number), 40, 40), "PNG")
        fake_sources.write(mirror.data / "stare" / f"{number}.png", picture)
    (mirror.data / "stare/samples.csv").write_text("image,label\n0.png,a\n1.png,a\n2.png,b\n3.png,b\n")
    cohorts, own = load("stare", mirror.data, False, mirror.site.url, mirror.tables)
    assert own
    assert {name: [s.label for s in samples] for name, samples in cohorts.items()} == {
        "stare": list("aabb"),
        "stare_diagnoses": list("aabb"),
    }
    assert not mirror.site.requests


def test_ddsm_normals_borrow_outlines_in_an_own_cohort_too(mirror):
    samples = mirror.load("ddsm")["ddsm"]
    rows = [f"{Path(s.path).relative_to(mirror.data / 'ddsm')},{s.label}" for s in samples]
    (mirror.data / "ddsm/samples.csv").write_bytes(fake_sources.text(["image,label", *rows]))
    for cohort in (samples, mirror.load("ddsm")["ddsm"]):
        assert {(s.label, bool(s.donor)) for s in cohort} == {("normal", True), ("cancer", False)}


def test_mias_regions_count_rows_from_the_top(mirror):
    regions = {s.image: s for s in mirror.load("mias")["mias_regions"]}
    assert regions["mdb002.pgm@80,105"].region == Region(80, 255 - 150, 128)
    assert regions["mdb001.pgm"].region == Region(128, 128, 128)
    assert regions["mdb001.pgm"].patient == regions["mdb002.pgm@80,105"].patient != regions["mdb004.pgm"].patient


def test_mias_positions_are_borrowed_from_the_same_side(mirror):
    cohorts = mirror.load("mias")
    sites = {(int(s.image[3:6]) % 2, s.region) for s in cohorts["mias_regions"] if s.label != "normal"}
    borrowed = [s for s in cohorts["mias_positions"] if s.label == "lesion_site"]
    assert {(int(s.image[3:6]) % 2, s.region) for s in borrowed} <= sites
    assert {s.path for s in borrowed} == {s.path for s in cohorts["mias"] if s.label == "normal"}


def test_a_stare_image_called_normal_with_a_finding_is_in_neither_class(mirror):
    fake_sources.write_data_dir(mirror.data)
    (mirror.data / "stare/im0007.fea.mg.txt").write_text("2" * 42)
    labels = {(s.patient, s.label) for s in mirror.load("stare")["stare"] if s.patient < "im0008"}
    assert {label for image, label in labels if image == "im0003"} == {"microaneurysm", "exudate"}
    assert {image for image, _ in labels} == {"im0001", "im0002", "im0003", "im0004", "im0005"}


def test_one_row_adds_a_class_to_aanlib_and_checksums_are_optional(mirror):
    slice_ = fake_sources.encoded(fake_sources.grey("glioma", 96, 96), "GIF")
    fake_sources.write(mirror.site.root / "aanlib/cases/case20/mr2/030.gif", slice_)
    with (mirror.tables / "cohorts/aanlib.csv").open("a") as table:
        table.write("20, mr2, Glioma, 30\n")
    samples = mirror.load("aanlib")["aanlib"]
    assert (samples[-1].image, samples[-1].label, samples[-1].patient) == (
        "case20/mr2/030",
        "glioma",
        "case20",
    )
    (mirror.tables / "cohorts/aanlib_checksums.csv").unlink()
    assert mirror.load("aanlib")["aanlib"] == samples


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("20,mr1,glioma,9-3", "case 20: '9-3'"),
        ("20,mr1,glioma,3,5", "line 14"),
        ("20,mr1,glioma", "line 14"),
        ("1,mr1,glioma,9", "case 1: slice 9 is in two rows"),
    ],
)
def test_a_bad_row_of_a_cohort_table_is_named(mirror, row, message):
    with (mirror.tables / "cohorts/aanlib.csv").open("a") as table:
        table.write(row)
    with pytest.raises(InputError, match=f"aanlib.csv, {message}"):
        mirror.load("aanlib")


def test_sunnybrook_unpacks_only_the_cohorts_frames(mirror):
    samples = mirror.load("sunnybrook")["sunnybrook"]
    assert {str(path) for path in mirror.data.rglob("*.dcm")} == {s.path for s in samples}
    assert all(decode(s.path).header.tags["PatientID"] == s.patient for s in samples)


@pytest.mark.parametrize("packed", [False, True])
def test_sunnybrook_in_the_cardiac_atlas_layout(mirror, tmp_path, packed):
    (mirror.tables / "cohorts/sunnybrook.csv").write_text("patient,class,instances\nSC-HF-I-01,HF-I,88\nSC-N-03,N,100")
    expected, members = meaning(mirror.load("sunnybrook")), {}
    for subject, atlas, instance in (("SC-HF-I-01", "SCD0000101", 88), ("SC-N-03", "SCD0003801", 100)):
        members[f"SCD_IMAGES_01/{atlas}/CINELAX_301/IM-0004-{instance:04}.dcm"] = fake_sources.dicom("long axis", 1)
        members[f"SCD_IMAGES_01/{atlas}/CINESAX_300/IM-0003-{instance:04}.dcm"] = fake_sources.dicom(subject, instance)
    for name, content in ({"SCD_IMAGES_01.zip": fake_sources.pack(".zip", members)} if packed else members).items():
        fake_sources.write(tmp_path / "atlas/sunnybrook" / name, content)
    assert meaning(load("sunnybrook", tmp_path / "atlas", True, tables=mirror.tables)[0]) == expected


def test_only_a_sheet_of_the_cohorts_own_frames_is_a_copy(mirror):
    copies = [replace(s, path=f"{s.patient}_{Path(s.path).stem}.png") for s in mirror.load("sunnybrook")["sunnybrook"]]
    sheets = [
        copies,
        copies[1:],
        [replace(copies[0], label="N"), *copies[1:]],
        [replace(copies[0], path="0001.png"), *copies[1:]],
    ]
    assert [dataset("sunnybrook").is_copy(each, mirror.tables / "cohorts") for each in sheets] == [True] + [False] * 3


def test_the_config_may_skip_any_data_set():
    schema = json.loads((RESOURCES / "config.schema.json").read_text())
    assert tuple(schema["properties"]["skip"]["items"]["enum"]) == DATASETS


@pytest.mark.parametrize("name", DATASETS)
def test_each_data_set_is_described(name):
    described = dataset(name)
    assert all((described.title, described.citation, described.terms, described.by_hand))
    assert all(re.fullmatch(r"https?://\S+", source.url) for source in read_sources(RESOURCES, name).values())


def test_unknown_names_list_the_known():
    with pytest.raises(InputError, match="sunnybrook"):
        dataset("folder")
    with pytest.raises(InputError, match="mias_regions"):
        dataset_of("emphysema")


def test_planning_imports_no_slow_library():
    code = "import sys, subband.datasets.registry as r; r.dataset_of('mias'); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "subband.datasets.sunnybrook" in imported
    assert not {"requests", "tqdm", "pandas", "pydicom", "scipy", "sklearn"} & set(imported)
