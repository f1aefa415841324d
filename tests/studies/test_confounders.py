"""Something other than the tissue tells the class; or it does not, and the signal stands."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from commands import save, write_sheet
from pictures import LABELS, SIDE, save_dicom, tissue
from subband.studies.explanation import Explanation
from subband.studies.gallery import gallery
from subband.studies.methods_text import methods_paragraph
from whole_study import study_of

FEW_METHODS = {"features": ["texture", "hh"]}


def cohort(root, picture, count=32, suffix=".bmp", **columns):
    """`picture` and each column are functions of the row's number, whose parity is its class."""
    listed = []
    for n in range(count):
        save(root / f"{n}{suffix}", picture(n))
        row = {"image": f"{n}{suffix}", "label": LABELS[n % 2], "patient": f"id{n}"}
        listed.append(row | {name: cell(n) for name, cell in columns.items()})
    return write_sheet(root / "sheet.csv", listed)


def hospital(n):
    return n % 2 if n % 16 < 14 else 1 - n % 2


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_site_that_the_label_follows_confounds(tmp_path, rng):
    sheet = cohort(tmp_path, lambda n: tissue(rng, [(1.2, 0.9)[hospital(n)]] * 2), 64, hospital=hospital)
    studied = study_of(sheet, tmp_path)
    assert (studied.answer.verdict, studied.answer.explained_by) == ("confounded", ["site"])
    assert studied.answer.text.startswith("The score is confounded by the site")
    assert "confounded by the site" in methods_paragraph(studied.outcome, Explanation())
    by_protocol = studied.scores.groupby("protocol")["value"].first()
    assert by_protocol["within_sites"] < 0.75 > by_protocol["leave_one_site_out"]
    assert studied.model().verdict == "confounded"


def test_a_real_signal_stands_beside_a_site(tmp_path, rng):
    def picture(n):
        return tissue(rng, [(1.2, 1.1)[hospital(n)]] * 2, contrast=(16, 30)[n % 2])

    studied = study_of(cohort(tmp_path, picture, 64, centre=hospital), tmp_path, **FEW_METHODS)
    assert (studied.answer.verdict, studied.answer.explained_by) == ("signal", [])
    assert "Within sites, the AUC is" in studied.said
    assert studied.scores.set_index("protocol")["low"]["within_sites"] > 0.6


def test_two_spacings_from_two_makers_never_give_a_signal(tmp_path, rng):
    for n in range(32):
        mm = (0.6, 0.9)[n % 2]
        tags = {"PatientID": f"id{n}", "PixelSpacing": [mm, mm], "Manufacturer": ("Ace", "Bee")[n % 2]}
        save_dicom(tmp_path / "scans" / LABELS[n % 2] / f"{n}.dcm", tissue(rng, [1.2 / mm] * 2), **tags)
    answer = study_of(tmp_path / "scans", tmp_path).answer
    assert (answer.verdict, answer.explained_by) == ("confounded", ["scanner", "spacing"])


def letter(draw, rng):
    draw.text((35, 32), "R", fill=255)


def calipers(draw, rng):
    x, y = rng.integers(14, 24, 2)
    for centre in (x, x + 11):
        draw.line((centre - 3, y, centre + 3, y), fill=255)
        draw.line((centre, y - 3, centre, y + 3), fill=255)


@pytest.mark.parametrize(("mark", "place"), [(letter, "bottom right"), (calipers, "centre")])
def test_burnt_in_marks_confound_and_their_place_is_shown(tmp_path, rng, mark, place):
    def picture(n):
        drawn = Image.fromarray(tissue(rng, (1.3, 1.3), 18))
        if n % 2:
            mark(ImageDraw.Draw(drawn), rng)
        return np.array(drawn)

    studied = study_of(cohort(tmp_path, picture), tmp_path)
    assert (studied.answer.verdict, studied.answer.explained_by) == ("confounded", ["burnt_in_marks"])
    heading, tiles = next(gallery(studied.outcome))
    assert place in heading
    assert {tile.remark for tile in tiles} == {"ill"}


def test_a_bright_lesion_is_no_mark_and_file_size_never_decides(tmp_path, rng):
    def picture(n):
        y, x = np.indices((SIDE, SIDE)) - rng.uniform(8, 40, (2, 1, 1))
        lesion = 150 * np.exp(-(x**2 + y**2) / 18) + rng.normal(0, 8, x.shape)
        return (tissue(rng, (2, 2), 12) + n % 2 * lesion).clip(0, 255).astype(np.uint8)

    studied = study_of(cohort(tmp_path, picture, suffix=".png"), tmp_path, **FEW_METHODS)
    assert (studied.answer.verdict, studied.answer.explained_by) == ("signal", [])
    assert "Shortcut: the class can be told by the file size" in studied.said


@pytest.mark.parametrize("name", ["image_size", "file_format"])
def test_size_or_format_alone_confounds(tmp_path, rng, name):
    for n in range(32):
        side = SIDE + (n % 2 * 30 + n % 5 if name == "image_size" else 0)
        suffix = ".jpg" if n % 2 and name == "file_format" else ".bmp"
        pixels = cv2.resize(tissue(rng, (2, 2), 6), (side, side))
        save(tmp_path / "scans" / LABELS[n % 2] / f"id{n}" / f"scan{suffix}", pixels)
    answer = study_of(tmp_path / "scans", tmp_path, **FEW_METHODS).answer
    assert (answer.verdict, answer.explained_by) == ("confounded", [name])


def test_an_outline_that_tells_the_class_is_named_and_texture_is_not(tmp_path, rng):
    def mask(n):
        y, x = np.abs(np.indices((SIDE, SIDE)) - 24) / rng.uniform(11, 17)
        save(tmp_path / f"mask{n}.png", (np.maximum(x, y) < 0.89 if n % 2 else np.hypot(x, y) < 1).astype(np.uint8))
        return f"mask{n}.png"

    studied = study_of(cohort(tmp_path, lambda n: tissue(rng, (0.2, 0.2)), 40, mask=mask), tmp_path)
    assert studied.answer.explained_by == ["shape"]
    assert "the mask's outline alone accounts for it" in studied.answer.text
    assert max(each.score.value for each in studied.outcome.conclusion.ranking if each.features == "texture") < 0.72


def test_a_difference_in_colour_alone_is_found(tmp_path, rng):
    def picture(n):
        luma, blue = tissue(rng, contrast=12).astype(float), (-35, 35)[n % 2]
        return np.dstack([luma + blue, luma - blue * 0.114 / 0.587, luma]).round().astype(np.uint8)

    answer = study_of(cohort(tmp_path, picture), tmp_path).answer
    assert (answer.verdict, answer.explained_by) == ("signal", [])


def test_a_clinical_column_is_named_but_confounds_nothing_and_a_second_label_is_set_aside(tmp_path, rng):
    ages = [round(rng.normal((45, 65)[n % 2], 8)) for n in range(80)]
    columns = {"age": ages.__getitem__, "code": lambda n: "NP"[n % 2]}
    sheet = cohort(tmp_path, lambda n: tissue(rng, contrast=ages[n] / 3), 80, **columns)
    studied = study_of(sheet, tmp_path, **FEW_METHODS)
    assert (studied.answer.verdict, studied.answer.explained_by) == ("signal", ["age"])
    assert "The images are not shown to add to that" in studied.said
    assert "The column code gives the label away" in studied.said


def test_a_collapse_on_the_test_split_is_said_with_what_differs(tmp_path, rng):
    def picture(n):
        return tissue(rng, contrast=(14, 22)[n % 2]) if n < 32 else cv2.resize(tissue(rng, contrast=45), (70, 70))

    sheet = cohort(tmp_path, picture, 52, split=lambda n: "train" if n < 32 else "test")
    studied = study_of(sheet, tmp_path, **FEW_METHODS)
    assert studied.answer.verdict == "no_signal"
    assert studied.answer.text.startswith("What was learnt does not carry over")
    assert "the width in pixels (median 70, against 48 in training)" in studied.said


def test_each_class_has_its_recall_and_sensitivity_its_class(tmp_path, rng):
    scores = study_of(cohort(tmp_path, lambda n: tissue(rng), 12), tmp_path, features=["hh"]).scores
    best = scores[scores["features"] == "best"].set_index(["metric", "of_class"])["value"]
    assert best["sensitivity", "ill"] == best["recall", "ill"]
    assert best["specificity", "healthy"] == best["recall", "healthy"]
    assert scores["chance"].notna().all()
