import csv

import cv2
import numpy as np
import PIL.Image
import pytest

from subband.datasets.outlines import borrowed_outline, breast, breast_only, outline, with_donors, without_outlines
from subband.images.decoding import decode
from subband.sample import Sample


def film(reach=140):
    """A breast on the left, a label at the top right, and a bright edge along the bottom."""
    shape = cv2.ellipse(np.zeros((360, 200), np.uint8), (0, 180), (reach, 150), 0, 0, 360, 1, -1)
    grey = shape * np.random.default_rng(0).integers(120, 137, shape.shape, np.uint8)
    grey[20:34, 140:185] = grey[-6:] = 255
    return np.dstack([grey] * 3)


def outlined(pixels, colour=(255, 0, 0)):
    line = cv2.circle(np.zeros(pixels.shape[:2], np.uint8), (90, 200), 20, 1)
    pixels[cv2.dilate(line, np.ones((3, 3))) > 0] = colour
    pixels[line > 0] = 0
    return pixels


def saved(path, pixels, label="cancer", donor=""):
    PIL.Image.fromarray(pixels).save(path)
    return Sample(path.name, str(path), label, donor=donor)


def cleaned(cleanup, sample):
    scan = decode(sample.path)
    return cleanup(scan.grey(), scan, sample)


@pytest.mark.parametrize("colour", [(255, 0, 0), (0, 255, 0)])
def test_the_outline_goes_with_its_black_core_and_nothing_else_changes(tmp_path, colour):
    sample = saved(tmp_path / "cancer.png", outlined(film(), colour))
    error = np.abs(255 * cleaned(without_outlines, sample) - film()[..., 0])
    assert error.max() <= 17
    assert error[~outline(decode(sample.path))].max() < 1e-3


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_normal_gets_a_like_trace_in_the_like_place(tmp_path, mirrored):
    donor = saved(tmp_path / "cancer.png", outlined(film()))
    turn = np.s_[:, :: -1 if mirrored else 1]
    normal = saved(tmp_path / "normal.png", film(110)[turn], "normal", donor.path)
    changed = (cleaned(without_outlines, normal) != decode(normal.path).grey())[turn]
    assert film(110)[changed].min() >= 120
    assert np.argwhere(changed).mean(0) == pytest.approx((200, 90 * 110 / 140), abs=4)
    assert changed.sum() == pytest.approx(outline(decode(donor.path)).sum(), rel=0.2)


def test_the_label_and_the_films_edge_go_and_the_breast_stays(tmp_path):
    image = cleaned(breast_only, saved(tmp_path / "cancer.png", outlined(film())))
    assert image.max() < 0.6
    assert image[120:240, 10:120].min() > 0.4


@pytest.mark.parametrize("pixels", [np.zeros((50, 30), np.uint8), np.full((1, 1), 200, np.uint8)])
def test_a_blank_film_and_a_donor_without_an_outline_change_nothing(tmp_path, pixels):
    donor = saved(tmp_path / "donor.png", pixels)
    normal = saved(tmp_path / "normal.png", pixels, "normal", donor.path)
    np.testing.assert_allclose(cleaned(breast_only, normal), pixels / 255)


def test_donors_are_taken_in_turn_whatever_the_order():
    samples = [Sample(name, f"/{name}", "cancer" if name in "xy" else "normal") for name in "axbyc"]
    assert [sample.donor for sample in with_donors(samples)] == ["/x", "", "/y", "", "/x"]
    assert with_donors(samples[::-1]) == with_donors(samples)[::-1]
    assert with_donors(samples[:1]) == samples[:1]


def test_borrowed_outlines_match_real_ones_in_size_and_tissue(real_data):
    folder = real_data("ddsm")
    rows = list(csv.DictReader((folder / "index.csv").read_text().splitlines()))[::3]
    measured = {"normal": [], "cancer": []}
    for sample in with_donors([Sample(row["path"], str(folder / row["path"]), row["label"]) for row in rows]):
        tissue = breast(cleaned(without_outlines, sample))
        hole = borrowed_outline(decode(sample.donor), tissue) if sample.donor else outline(decode(sample.path))
        measured[sample.label].append((hole.sum(), tissue[hole].mean()))
    (size, share), (real_size, real_share) = (np.mean(values, axis=0) for values in measured.values())
    assert size == pytest.approx(real_size, rel=0.1)
    assert share == pytest.approx(real_share, abs=0.02)
