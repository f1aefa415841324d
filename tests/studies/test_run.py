"""`subband run` and `subband predict`, from the command line to the files."""

import json
import re
import shlex
import shutil
import sys

import numpy as np
import pytest
import yaml

from commands import QUICK, call, extracted, headline, picture, rows, save, subband, write_sheet, write_study
from subband import extract, feature_names, read_image
from subband.files import STUDY_FILES, WORKFLOW, folder_state
from subband.launcher.cli import build_parser
from subband.launcher.configuration import build_config

AWKWARD = "a b [1] {x} 'q' \"d\" $HOME é 肺"
pytestmark = pytest.mark.xdist_group("run")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A run with every default, in folders whose names a shell or a pattern would trip on."""
    root = tmp_path_factory.mktemp("study") / AWKWARD
    listed = write_study(root / "scans", patients=10)
    (root / "scans/notes.txt").write_text("not a scan")
    before = folder_state(root / "scans")
    said = subband("run", "scans", "--out", f"out {AWKWARD}", cwd=root)
    assert folder_state(root / "scans") == before
    return root, root / f"out {AWKWARD}", listed, said


def test_the_terminal_shows_what_was_understood_and_then_the_answer(study):
    said = study[3]
    assert said.index("coarse (20)") < said.index("Extracting") < said.index("can be told apart")
    assert "48 x 48 (40)" in said
    assert "notes.txt" in said
    assert not re.search("jobid|localrule|Traceback|Warning", said)


def test_the_tables_have_the_documented_columns(study):
    _, out, listed, _ = study
    assert all((out / name).stat().st_size for name in STUDY_FILES)
    answer = json.loads((out / "answer.json").read_text())
    assert [answer[key] for key in ("verdict", "explained_by", "grouped_by")] == ["signal", [], "the patient folders"]
    assert answer["p"] < 0.01
    assert headline(out) > 0.9
    assert headline(out, metric="patient_balanced_accuracy") > 0.9
    assert list(rows(out / "scores.csv")[0])[:10] == [
        "task",
        "features",
        "classifier",
        "protocol",
        "metric",
        "value",
        "low",
        "high",
        "n_images",
        "n_patients",
    ]
    assert (out / "audit.csv").read_text().startswith("check,image,other,detail\n")
    understood = [{column: row[column] for column in listed[0]} for row in rows(out / "samples.csv")]
    assert understood == sorted(listed, key=lambda row: row["image"])


def test_run_yaml_gives_the_same_study_again_and_all_methods_share_its_folds(study, tmp_path):
    record = yaml.safe_load((study[1] / "run.yaml").read_text())
    assert shlex.split(record["command"]) == ["subband", "run", "scans", "--out", f"out {AWKWARD}"]
    assert {"date", "seed", "folds"} <= set(record)
    subband("run", "--configfile", study[1] / "run.yaml", "--out", tmp_path, "--features", "all")
    predictions = rows(tmp_path / "predictions.csv")
    assert [row for row in predictions if row["features"] == "texture"] == rows(study[1] / "predictions.csv")
    assert (len(predictions), len(rows(tmp_path / "differences.csv"))) == (40 * 3 * 12, 12 * 11 / 2)
    assert len({(row["repeat"], row["patient"], row["fold"]) for row in predictions}) == 3 * 20


def test_the_feature_table_holds_what_extract_gives(study):
    row = rows(study[1] / "features.csv")[0]
    stored = [float(row[f"texture_{name}"]) for name in feature_names("texture")]
    assert stored == pytest.approx(extract("texture", read_image(study[0] / "scans" / row["image"])), rel=1e-6)


def test_the_report_can_be_forwarded(study):
    report, images = ((study[1] / name).read_text() for name in ("report.html", "images.html"))
    assert "not a medical device" in report
    assert not re.search(r"person0|view0|image/jpeg|/tmp|pytest", re.sub(r"base64,[^\"]*", "", report))
    assert all(address.startswith("data:") for address in re.findall(r'src="([^"]*)', report))
    assert "person0x0x0/view0.png" in images


def test_predict_labels_new_images_and_overwrites_only_its_own_file(study, tmp_path):
    listed = write_study(tmp_path / "new", patients=3, seed=1)
    shutil.copy(study[1] / "model.skops", tmp_path)
    for _ in range(2):
        subband("predict", tmp_path, tmp_path / "new", "--out", tmp_path / "labels.csv")
    predicted = rows(tmp_path / "labels.csv")
    numbers = ["score_coarse", "score_fine", "probability_coarse", "probability_fine"]
    assert list(predicted[0]) == ["image", "predicted", *numbers, "reason"]
    assert {row["image"]: row["predicted"] for row in predicted} == {row["image"]: row["label"] for row in listed}
    subband(
        "predict",
        tmp_path,
        write_sheet(tmp_path / "new/ids.csv", listed),
        "--out",
        tmp_path / "labels.csv",
        "--per-patient",
    )
    by_patient = {(row["patient"], row["predicted"], row["n_images"]) for row in rows(tmp_path / "labels.csv")}
    assert by_patient == {(row["patient"], row["label"], "2") for row in listed}
    sheet = write_sheet(tmp_path / "new/sheet.csv", [row | {"my review": "agreed"} for row in predicted])
    assert "holds more than earlier predictions" in subband("predict", tmp_path, sheet, "--out", sheet, code=1)


def test_a_new_image_extracts_one_and_a_fixed_label_none(tmp_path):
    listed, out = write_study(tmp_path / "scans"), tmp_path / "out"

    def rerun(listed):
        subband("run", write_sheet(tmp_path / "scans/sheet.csv", listed), "--out", out, *QUICK)
        return extracted(out / ".subband")

    assert rerun(listed[1:]) == 23
    assert rerun(listed) == 1
    assert rerun([listed[0] | {"label": "coarse"}, *listed[1:]]) == 0
    assert rows(out / "samples.csv", image=listed[0]["image"])[0]["label"] == "coarse"
    again = subband("run", tmp_path / "scans/sheet.csv", "--out", out, *QUICK)
    assert "..." not in again
    assert "Images:" in again


def test_a_messy_cohort_is_audited_and_its_labels_stay_text(tmp_path):
    labels = ["<b>", "$x^$", "a_b & 5%", "=1+1"]
    rng, listed = np.random.default_rng(0), []
    for number in range(48):
        save(tmp_path / f"{number}.png", picture(rng, 1, side=64 + 8 * (number % 4)))
        listed.append({"image": f"{number}.png", "label": labels[number % 4]})
    shutil.copy(tmp_path / "0.png", tmp_path / "copy.png")
    save(tmp_path / "again.jpg", (read_image(tmp_path / "1.png") * 255).astype(np.uint8))
    listed += [{"image": "copy.png", "label": labels[1]}, {"image": "again.jpg", "label": labels[1]}]
    out = tmp_path / "out"
    said = subband("run", write_sheet(tmp_path / "sheet.csv", listed), "--out", out, *QUICK)

    found = {(row["check"], row["image"], row["other"]) for row in rows(out / "audit.csv")}
    assert found >= {("duplicate", "copy.png", "0.png"), ("near_duplicate", "again.jpg", "1.png")}
    assert found >= {
        ("conflicting_labels", "copy.png", "0.png"),
        ("shortcut", "", "image_size"),
        ("shortcut", "", "file_size"),
    }
    fold = {row["image"]: row["fold"] for row in rows(out / "predictions.csv")}
    assert (fold["copy.png"], fold["again.jpg"]) == (fold["0.png"], fold["1.png"])
    report = (out / "report.html").read_text()
    assert report.index("Nothing names the patients") < report.index("Copies and leaks")
    assert "Shortcut" in said or "confounded by the image size" in said
    for page in (report, (out / "images.html").read_text(), (out / "roc.svg").read_text()):
        assert "<b>" not in page
        assert "&lt;b&gt;" in page
        assert "$x^$" in page
    assert {row["label"] for row in rows(out / "samples.csv")} == {*labels[:3], "'=1+1"}


def test_meaningless_and_lopsided_labels_beat_nothing(tmp_path):
    write_study(tmp_path / "scans", [("common", 1)], patients=95, views=1)
    write_study(tmp_path / "scans", [("rare", 1)], patients=5, views=1, seed=1)
    said = subband("run", tmp_path / "scans", "--out", tmp_path / "out", *QUICK)
    assert "Nothing beats chance: balanced accuracy" in said
    assert "Nothing beats chance" in (tmp_path / "out/report.html").read_text()
    assert rows(tmp_path / "out/scores.csv", features="majority", metric="accuracy")[0]["value"] == "0.95"


def test_a_given_test_split_chooses_nothing_and_its_looks_are_counted(tmp_path):
    write_study(tmp_path / "scans/train")
    write_study(tmp_path / "scans/test", [("coarse", 0.5), ("fine", 1.5)], patients=5, seed=1)  # swapped on purpose
    for number, folder in enumerate(sorted(tmp_path.glob("scans/*/*/*"))):
        folder.rename(folder.with_name(f"P{number * 7 % 23}"))
    out = tmp_path / "out"
    said = subband("run", tmp_path / "scans", "--out", out, *QUICK, "--positive", "coarse")
    assert "does not carry over: balanced accuracy on the test images" in said
    assert "labelled alike" in " ".join(said.split())
    assert "scored them once" in " ".join(said.split())
    assert headline(out) > 0.9
    assert headline(out, "held_out") < 0.1
    tested = [row for row in rows(out / "predictions.csv") if row["image"].startswith("test/")]
    assert [row["protocol"] for row in tested] == ["held_out"] * 20
    shutil.rmtree(out / ".subband")
    subband("run", tmp_path / "scans", "--out", out, *QUICK, "--seed", "1")
    assert json.loads((out / "answer.json").read_text())["test_looks"] == 2
    assert "scored them 2 times" in (report := (out / "report.html").read_text())
    assert not re.search("scored( them)? once", report)


def test_a_users_method_and_preparation_reach_predict(tmp_path):
    example = re.search(r"```python\n(# my_methods\.py.*?)```", (WORKFLOW / "docs/python.md").read_text(), re.DOTALL)[1]
    (tmp_path / "my_methods.py").write_text(example)
    write_study(tmp_path / "scans/train")
    write_study(tmp_path / "scans/test", patients=2, seed=1)
    options = [
        "--features",
        "my_methods.py:edges",
        "--classifiers",
        "svm",
        "--window",
        "-10",
        "200",
        "--resize",
        "40",
        "30",
    ]
    subband("run", "scans", "--out", "out", *options, "--region-size", "36", cwd=tmp_path)
    assert "--plugin" in subband("predict", "out", "scans/test", "--out", "new.csv", cwd=tmp_path, code=1)
    subband("predict", "out", "scans/test", "--out", "new.csv", "--plugin", "my_methods.py", cwd=tmp_path)
    held_out = [float(row["score_fine"]) for row in rows(tmp_path / "out/predictions.csv", protocol="held_out")]
    assert [float(row["score_fine"]) for row in rows(tmp_path / "new.csv")] == pytest.approx(held_out, abs=1e-5)


def test_a_config_files_study_gives_its_options(tmp_path):
    (tmp_path / "config.yaml").write_text("seed: 3\nstudies: {thyroid: {images: old, positive: ill, channel: red}}")
    arguments = ["run", "/scans", "--out", "out", "--configfile", str(tmp_path / "config.yaml"), "--channel", "green"]
    study = {"images": "/scans", "positive": "ill", "channel": "green"}
    assert build_config(build_parser().parse_args(arguments)) == {"seed": 3, "studies": {"study": study}}


def test_all_bad_files_are_named_in_one_message(tmp_path):
    listed = write_study(tmp_path / "scans")
    (tmp_path / "scans" / listed[0]["image"]).write_bytes(b"")
    (tmp_path / "scans" / listed[5]["image"]).unlink()
    said = subband("run", write_sheet(tmp_path / "scans/sheet.csv", listed), "--out", tmp_path / "out", code=1)
    assert "2 problems" in said
    assert all(listed[row]["image"] in said for row in (0, 5))
    assert not re.search("Traceback|jobid|Extracting", said)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--features", "gabbor"], "unknown feature method 'gabbor'"),
        (["--classifiers", "xgboost"], "unknown classifier 'xgboost'"),
        (["--window", "5", "1"], "from low to high"),
        (["--window", "0", "1"], "would blank the images"),
        (["--resize", "0"], "--resize: 0 is less"),
        (["--positive", "ill"], "'coarse', 'fine'"),
        (["--features", "broken.py:method"], "broken.py, line 2): ZeroDivisionError"),
    ],
)
def test_a_bad_option_is_explained(tmp_path, options, cause):
    write_study(tmp_path / "scans")
    (tmp_path / "broken.py").write_text("def method(image):\n    return [1 / 0]\n")
    said = subband("run", "scans", "--out", "out", *options, cwd=tmp_path, code=1)
    assert cause in said
    assert "jobid" not in said


def test_the_heart_frames_show_the_inflation_of_a_split_by_image(real_data, tmp_path):
    said = subband("run", real_data("sunnybrook") / "samples.csv", "--out", tmp_path, "--features", "texture,dct_dpa")
    assert headline(tmp_path) < 0.6
    assert headline(tmp_path, "split_by_image") > 0.85
    assert "inflation" in said


def test_the_tutorials_volumes_are_studied_shown_and_predicted(tmp_path):
    example = re.search(r"```python\n(.*?)```", (WORKFLOW / "docs/tutorial.md").read_text(), re.DOTALL)[1]
    call([sys.executable, "-c", example], tmp_path)
    subband("run", "ct", "--masks", "--out", "nodules", cwd=tmp_path)
    answer = json.loads((tmp_path / "nodules/answer.json").read_text())
    assert (answer["verdict"], answer["explained_by"], answer["n_patients"]) == ("signal", [], 30)
    assert {"texture", "surroundings", "shape"} <= {row["features"] for row in rows(tmp_path / "nodules/scores.csv")}
    assert re.search(r'style="width: [3-5]\d\dpx"', (tmp_path / "nodules/images.html").read_text())  # three planes
    subband("predict", "nodules", "ct", "--out", "labels.csv", cwd=tmp_path)
    assert [row["image"].partition("/")[0] == row["predicted"] for row in rows(tmp_path / "labels.csv")] == [True] * 30
