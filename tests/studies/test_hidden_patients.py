"""People who gave several images, under labels that mean nothing. No option is set."""

import cv2
import numpy as np
import pytest

from commands import save, write_sheet, write_study
from pictures import SIDE, save_dicom, views_of_people
from subband.errors import InputError
from whole_study import study_of


def scrambled(person, view):
    return f"{np.random.default_rng([person, view]).integers(2**44):011x}"


def in_name(root, person, label, view, pixels):
    save(root / label / f"case{person:02}-cut{view}.png", pixels)


def in_series_folders(root, person, label, view, pixels):
    save(root / label / f"Q{person:02}_series{view}" / f"{scrambled(person, view)}.png", pixels)


def in_ids_of_views(root, person, label, view, pixels):
    name = f"Calc_{400 + person}_{('L_CC', 'L_MLO', 'R_CC')[view]}"
    save_dicom(root / label / name / "1.dcm", pixels, PatientID=name)


def in_study_uid(root, person, label, view, pixels):
    tags = {"PatientID": "ANONYMOUS", "StudyInstanceUID": f"2.25.{person + 7}"}
    save_dicom(root / label / f"{scrambled(person, view)}.dcm", pixels, **tags)


def below_magnifications(root, person, label, view, pixels):
    save(root / label / ("10x", "20x", "40x")[view] / f"B-{3100 + person}-{view}.png", pixels)


def check_people_are_whole(studied, people):
    assert studied.answer.verdict == "no_signal"
    assert studied.outcome.cohort.group_count == studied.answer.n_patients == 20
    assert len(set(zip(people, studied.outcome.cohort.groups, strict=True))) == 20


@pytest.mark.parametrize(
    ("layout", "trace"),
    [
        (in_name, "file names"),
        (in_series_folders, "folder"),
        (in_ids_of_views, "a part of"),
        (in_study_uid, "Study UIDs"),
        (below_magnifications, "file names"),
    ],
)
def test_a_trace_of_the_person_groups_the_images(tmp_path, layout, trace):
    person_of = {}
    for person, label, view, pixels in views_of_people(0):
        layout(tmp_path / "scans", person, label, view, pixels)
        person_of |= {str(path): person for path in (tmp_path / "scans").rglob("*.*") if str(path) not in person_of}
    studied = study_of(tmp_path / "scans", tmp_path)
    check_people_are_whole(studied, [person_of[sample.path] for sample in studied.outcome.cohort.samples])
    assert trace in studied.answer.grouped_by


def test_a_column_that_repeats_like_an_id_groups_the_images_unless_the_ids_are_trusted(tmp_path):
    listed = []
    for person, label, view, pixels in views_of_people(1):
        save(tmp_path / (name := f"{scrambled(person, view)}.png"), pixels)
        listed.append({"image": name, "label": label, "patient": name, "block": f"K{person}"})
    sheet = write_sheet(tmp_path / "sheet.csv", listed)
    studied = study_of(sheet, tmp_path)
    check_people_are_whole(studied, studied.outcome.cohort.table["sheet:block"])
    assert "the column block" in studied.said
    assert study_of(sheet, tmp_path, trust_ids=True, features=["hh"]).answer.n_patients == 60


def test_without_any_trace_look_alikes_are_held_out_together_and_no_patients_are_claimed(tmp_path):
    for person, label, view, pixels in views_of_people(2, views=5):
        save(tmp_path / "scans" / label / f"{scrambled(person, view)}.png", pixels)
    studied = study_of(tmp_path / "scans", tmp_path)
    assert (studied.answer.verdict, studied.answer.grouped_by) == ("no_signal", "look-alikes")
    assert studied.outcome.conclusion.by_image.value > 0.8
    assert "unseen patients" not in studied.said
    assert studied.scores["n_patients"].isna().all()
    assert not studied.scores["metric"].str.startswith("patient_").any()


def test_mirrored_turned_and_cropped_copies_are_named_also_across_a_test_split(tmp_path):
    for person, label, _, pixels in views_of_people(3, people=24, views=1):
        copies = (pixels, pixels[::-1], np.rot90(pixels, 3), cv2.resize(pixels[2:-2, 3:-1], (SIDE, SIDE)))
        for view, copy in enumerate(copies):
            split = "test" if person < 14 and view == 2 else "train"
            save(tmp_path / "scans" / split / label / f"{scrambled(person, view)}.png", copy)
    studied = study_of(tmp_path / "scans", tmp_path)
    found = studied.outcome.conclusion.findings
    assert found["near_duplicate"] >= 68
    assert found["split_overlap"] >= 42
    assert {"a copy, mirrored", "a copy, turned"} <= {each.detail for each in studied.outcome.findings}
    assert studied.answer.balanced_accuracy < 0.8


def test_a_trace_that_leaves_a_class_one_patient_is_named_with_the_way_to_overrule_it(tmp_path):
    write_study(tmp_path / "scans/train")  # each class's folders begin alike, as `person0x1`
    write_study(tmp_path / "scans/test", [("coarse", 0.5), ("fine", 1.5)], patients=5, seed=1)
    with pytest.raises(InputError, match=r"by a part of the folder names.*--trust-ids"):
        study_of(tmp_path / "scans", tmp_path, features=["hh"], repeats=1)


def test_a_test_image_is_scored_without_its_look_alikes(tmp_path):
    for person, label, view, pixels in views_of_people(4, people=30, views=4):
        split = "test" if view == 0 else "train"
        save(tmp_path / "scans" / split / label / f"{scrambled(person, view)}.png", pixels)
    studied = study_of(tmp_path / "scans", tmp_path, features=["texture"], classifiers=["knn"])
    assert "split_overlap" not in studied.outcome.conclusion.findings
    trusting = study_of(tmp_path / "scans", tmp_path, features=["texture"], classifiers=["knn"], trust_ids=True)
    assert studied.answer.balanced_accuracy < trusting.answer.balanced_accuracy - 0.15
