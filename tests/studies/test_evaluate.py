"""A saved model on a later cohort."""

import json
import shutil
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from commands import headline, picture, rows, save, subband, write_study
from subband import InputError
from subband.files import STUDY_FILES
from subband.studies.cautions import cautions
from whole_study import labels_for, study_of

pytestmark = pytest.mark.xdist_group("evaluate")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    write_study(folder / "scans", patients=8)
    study_of(folder / "scans", folder, repeats=1).model()
    return folder


def evaluated(trained, folder, **options):
    return study_of(folder / "later", folder, model=trained / "model.skops", **options)


def test_the_command_leaves_out_what_the_training_had_and_scores_the_rest_as_predict_does(trained, tmp_path):
    write_study(later := tmp_path / "later", patients=6, seed=1)
    first = trained / "scans/fine/person0x0x0"
    (later / "fine/renamed").mkdir()
    shutil.copy(first / "view0.png", later / "fine/renamed/a.png")
    save(later / "fine/renamed/b.png", picture(np.random.default_rng(5), 0.5))
    save(later / "fine/mirror/a.png", cv2.imread(str(first / "view1.png"), 0)[:, ::-1])
    save(later / "fine/person0x0x3/new.png", picture(np.random.default_rng(6), 0.5))
    said = subband("evaluate", trained, later, "--out", out := tmp_path / "out")

    assert {row["image"]: row["detail"] for row in rows(out / "audit.csv", check="seen_in_training")} == {
        "fine/renamed/a.png": "left out: the same file",
        "fine/renamed/b.png": "left out: the patient of another such image",
        "fine/mirror/a.png": "left out: a copy, or a look-alike",
        "fine/person0x0x3/new.png": "left out: the same patient id",
    }
    answer = json.loads((out / "answer.json").read_text())
    assert (answer["verdict"], answer["n_images"], headline(out, "held_out")) == ("signal", 24, 1)
    assert "training had 4 of these images" in " ".join(said.split())
    assert all((out / name).is_file() for name in STUDY_FILES)
    subband("predict", trained, later, "--out", tmp_path / "labels.csv")
    labelled = {row["image"]: row["probability_fine"] for row in rows(tmp_path / "labels.csv")}
    for row in rows(out / "predictions.csv"):
        assert float(row["probability_fine"]) == pytest.approx(float(labelled[row["image"]] or "nan"), abs=1e-4)
    assert "model's own study" in subband("evaluate", out, later, "--out", out, code=1)


def test_copies_that_were_saved_again_are_left_out_however_they_lie(trained, tmp_path):
    write_study(later := tmp_path / "later", patients=6, seed=1)
    changes = {
        "same": lambda pixels: pixels,
        "larger": lambda pixels: cv2.resize(pixels, (80, 72)),
        "turned": np.rot90,
        "mirrored": lambda pixels: cv2.resize(pixels, (40, 40), interpolation=cv2.INTER_AREA)[::-1],
    }
    for number, (name, change) in enumerate(changes.items()):
        original = cv2.imread(str(trained / f"scans/coarse/person0x1x{number}/view0.png"), 0)
        (later / "coarse" / name).mkdir()
        cv2.imwrite(str(later / "coarse" / name / "a.jpg"), change(original), [cv2.IMWRITE_JPEG_QUALITY, 40])
    findings = evaluated(trained, tmp_path).outcome.findings
    assert {each.image.split("/")[1] for each in findings if each.check == "seen_in_training"} == set(changes)


def test_the_model_holds_no_name_and_no_object_of_scikit_learn(trained):
    with zipfile.ZipFile(trained / "model.skops") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert [
        word for word in (b"person0", "person0".encode("utf-32-le"), b"view0", b"sklearn.") if word in content
    ] == []


def test_a_model_that_has_it_backwards_shows_no_signal(trained, tmp_path):
    write_study(tmp_path / "later", [("coarse", 0.5), ("fine", 1.5)], seed=1)
    answer = evaluated(trained, tmp_path).answer
    assert (answer.verdict, answer.balanced_accuracy, answer.p) == ("no_signal", 0, 1)


def test_foreign_images_are_scored_and_counted(trained, tmp_path):
    write_study(tmp_path / "later", seed=1)
    save(tmp_path / "later/fine/other/a.png", (np.indices((48, 48)).sum(axis=0) // 6 % 2 * 255).astype(np.uint8))
    studied = evaluated(trained, tmp_path)
    assert studied.answer.n_images == 25
    assert any("unlike the training set" in each for each in cautions(studied.outcome))


def test_ids_that_were_numbered_afresh_need_the_users_word(trained, tmp_path):
    write_study(tmp_path / "later", seed=1)
    for folder in tmp_path.glob("later/*/*"):
        folder.rename(folder.with_name(folder.name.replace("person1", "person0")))
    with pytest.raises(InputError, match="--new-patients"):
        evaluated(trained, tmp_path)
    assert evaluated(trained, tmp_path, new_patients=True).answer.n_images == 24


def test_an_unknown_class_is_refused(trained, tmp_path):
    write_study(tmp_path / "later", [("fine", 0.5), ("rough", 1.5)], seed=1)
    with pytest.raises(InputError, match="and not 'rough'"):
        evaluated(trained, tmp_path)


def test_a_cohort_may_lack_one_of_three_classes(tmp_path):
    classes = [("a", 0.5), ("b", 1), ("c", 2)]
    write_study(tmp_path / "scans", classes)
    study_of(tmp_path / "scans", tmp_path, repeats=1, audit=False).model()
    write_study(tmp_path / "later", classes[::2], seed=1)
    studied = evaluated(tmp_path, tmp_path)
    assert (studied.answer.verdict, studied.answer.chance) == ("signal", 0.5)
    assert "no case of b" in studied.said


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_model_of_each_format_is_scored(tmp_path, version):
    write_study(tmp_path / "later", seed=1)
    studied = study_of(tmp_path / "later", tmp_path, model=Path(__file__).parent / f"stored/format{version}.skops")
    assert studied.answer.verdict == "signal"
    assert ("cannot tell whether its training had" in studied.said) == (version == 1)
    assert ("probability_fine" in labels_for(studied.analysis.study.model.load(), tmp_path / "later")) == (version == 2)


def test_a_model_of_format_1_that_filled_its_masks_is_scored(tmp_path):
    for row in write_study(tmp_path / "later", views=1, seed=1):
        save(tmp_path / "later" / row["image"].replace(".png", "_mask.png"), np.pad(np.ones((30, 30), np.uint8), 9))
    studied = study_of(tmp_path / "later", tmp_path, model=Path(__file__).parent / "stored/format1_mask.skops")
    assert studied.answer.verdict == "signal"
