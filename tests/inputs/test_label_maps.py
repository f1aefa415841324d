import numpy as np
import pytest
from pydicom import uid

from subband.cohorts.listing import list_samples
from subband.errors import InputError
from subband.images import decoding

Y, X = np.mgrid[:40, :48]
DISC = np.uint8(np.hypot(Y - 20, X - 22) < 12)
CONTENTS = {"binary": DISC, "white": DISC * 255, "superpixels": np.uint8(Y // 10 * 5 + X // 10)}


def cohort(put, image, mask, content):
    pairs = [
        tuple(pattern.format(label=label, n=n) for pattern in (image, mask)) for label in "ab" for n in range(1, 4)
    ]
    for name, mask_name in pairs:
        put(name), put(mask_name, content)
    return pairs


@pytest.mark.parametrize(
    ("image", "mask", "content"),
    [
        ("{label}/{n}.png", "{label}/{n}_anno.png", "binary"),
        ("{label}/x_{n}.png", "{label}/x_{n}_superpixels.png", "superpixels"),
        ("{label}/x{n}.png", "{label}/x{n}_lung_area.jpg", "white"),
        ("{label}/x{n}.png", "{label}/roi-x{n}.png", "binary"),
        ("{label}/x{n}.bmp", "{label}/x{n}.png", "white"),
        ("{label}/x{n}_ct.png", "{label}/x{n}_tumor.png", "binary"),
        ("{label}/x{n}_image.png", "{label}/x{n}_mask.png", "binary"),
        ("{label}/{n}.png", "{label}/GT/{n}.png", "binary"),
        ("{label}/scans/{n}.png", "{label}/lung masks/{n}.png", "white"),
        ("{label}/scans/{n}.png", "{label}/masks/{n}.png", "white"),
        ("scans/{label}/{n}.png", "GT/{label}/{n}_anno.png", "binary"),
        ("{label}/{label}{n}.png", "GT/{label}{n}.png", "binary"),
    ],
)
def test_label_maps_are_neither_images_nor_patients(put, tmp_path, image, mask, content):
    pairs = cohort(put, image, mask, CONTENTS[content])
    unasked, asked = list_samples(tmp_path), list_samples(tmp_path, masks=True)
    assert unasked.problems == asked.problems == []
    assert [(each.label, each.patient) for each in unasked.samples] == [("a", "")] * 3 + [("b", "")] * 3
    assert {line.partition(": ")[0] for line in unasked.ignored} == {mask for _, mask in pairs}
    assert [(each.image, each.mask) for each in asked.samples] == [(a, str(tmp_path / b)) for a, b in pairs]


def test_one_scan_and_one_label_map_in_each_patients_folder(put, tmp_path):
    pairs = cohort(put, "{label}/p{n}/scan.png", "{label}/p{n}/truth.png", DISC)
    listing = list_samples(tmp_path, masks=True)
    assert [(each.image, each.mask) for each in listing.samples] == [(a, str(tmp_path / b)) for a, b in pairs]
    assert (listing.patients_from, listing.samples[0].patient) == ("folders", "p1")


def test_scans_that_share_a_stem_stay_images(put, tmp_path, texture):
    cohort(put, "{label}/{n}.png", "{label}/{n}_tumor.png", texture() * DISC)
    cohort(put, "{label}/{n}_flip.png", "{label}/blank{n}.png", 0 * DISC)
    assert len(list_samples(tmp_path).samples) == 24


def test_few_files_are_opened(put, tmp_path, monkeypatch):
    opened, decode = [], decoding.decode
    monkeypatch.setattr(decoding, "decode", lambda path: opened.append(path) or decode(path))
    for n in range(60):
        put(f"{'ab'[n % 2]}/scan_{n}.png")
    assert (len(list_samples(tmp_path).samples), opened) == (60, [])
    for n in range(60):
        put(f"{'ab'[n % 2]}/scan_{n}_anno.png", DISC)
    assert len(list_samples(tmp_path).samples) == 60
    assert 0 < len(opened) <= 12


@pytest.mark.parametrize("kind", [uid.RTStructureSetStorage, uid.SegmentationStorage, uid.RTDoseStorage])
def test_dicom_objects_are_no_scans(put, dicom, texture, tmp_path, kind):
    put("a/p1/ct.dcm", dicom(texture()))
    other = put("a/p1/other", dicom(texture(), SOPClassUID=kind))
    listing = list_samples(tmp_path)
    assert ([each.image for each in listing.samples], listing.problems) == (["a/p1/ct.dcm"], [])
    assert listing.ignored[0].startswith("a/p1/other: a")
    with pytest.raises(InputError, match="which is no scan"):
        decoding.decode(other)
