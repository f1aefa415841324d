import os

import numpy as np
import pytest

from subband.cohorts.listing import list_samples, listing_digest
from subband.files import OUTPUT_MARKER
from subband.images.decoding import decode


@pytest.fixture
def listed(tmp_path, put):
    def run(*names, **options):
        for name in names:
            put(name)
        return list_samples(tmp_path, **options)

    return run


def fields(listing, *names):
    assert listing.problems == []
    return [tuple(getattr(sample, name) for name in names) for sample in listing.samples]


def ignored(listing):
    return {line.partition(": ")[0] for line in listing.ignored}


def test_labels_and_patients_come_from_folders(listed):
    listing = listed("a/1.PNG", "b/01/1.jpg", "b/001/visit/1.tif", "c/01/1.png")
    assert fields(listing, "image", "label", "patient") == [
        ("a/1.PNG", "a", ""),
        ("b/001/visit/1.tif", "b", "001"),
        ("b/01/1.jpg", "b", "01"),
        ("c/01/1.png", "c", "01"),
    ]


@pytest.mark.parametrize("layout", ["{split}/a/p{n}/1.png", "a/{split}/p{n}/1.png", "images/{split}/a/p{n}/1.png"])
def test_splits_are_no_classes_and_validation_is_training(listed, layout):
    listing = listed(*(layout.format(split=split, n=n) for n, split in enumerate(["Testing", "train", "val"])))
    expected = [("a", "p0", "test"), ("a", "p1", "train"), ("a", "p2", "train")]
    assert fields(listing, "label", "patient", "split") == expected


def test_without_a_test_folder_nothing_is_held_out(listed):
    assert fields(listed("train/a/1.png", "valid/b/1.png"), "label", "split") == [("a", ""), ("b", "")]


@pytest.mark.parametrize(
    ("names", "problem"),
    [
        ([], "no images found"),
        (["1.png", "2.png"], "no image is in a class folder"),
        (["train/a/1.png", "test/1.png"], "test/1.png: in no class folder"),
        (["train/a/1.png", "test/a/1.png", "extra/a/1.png"], "extra: has images in neither"),
        (["Benign/1.png", "benign /1.png"], "differ only in case"),
        (["a/P1/1.png", "b/p1/1.png"], "differ only in case"),
    ],
)
def test_unclear_layouts_are_problems(listed, names, problem):
    (found,) = listed(*names).problems
    assert problem in found


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("a/x.png", "a/x_mask.png"),
        ("a/x (1).jpg", "a/x (1)-MASK.png"),
        ("a/x.png", "a/x_seg.png"),
        ("a/x.png", "a/mask_x.png"),
        ("a/images/x.png", "a/masks/x.png"),
        ("images/a/x.png", "masks/a/x_mask.png"),
    ],
)
def test_a_mask_is_no_image_and_is_used_only_if_asked(listed, tmp_path, image, mask):
    unasked = listed(image, mask)
    assert fields(unasked, "image", "label", "patient", "mask") == [(image, "a", "", "")]
    assert ignored(unasked) == {mask}
    assert fields(listed(masks=True), "image", "mask") == [(image, str(tmp_path / mask))]


def test_names_that_only_resemble_a_mask(listed):
    assert fields(listed("a/damask.png", "a/x_seg.png", "a/y_mask.png"), "image") == [
        ("a/damask.png",),
        ("a/x_seg.png",),
    ]


def test_asked_masks_must_be_there_once(listed):
    problems = listed("a/x.png", "a/y.png", "a/y_mask.png", "a/y_mask_1.png", masks=True).problems
    assert [problem.partition(". ")[0] for problem in problems] == ["a/x.png: no mask", "a/y.png: 2 masks"]


def test_clutter_is_ignored_by_name(listed, put):
    clutter = [".DS_Store", "a/Thumbs.db", "a/._1.png", "a/notes.txt", "a/README", "list.csv", "model.h5"]
    for name in [*clutter, f"out/{OUTPUT_MARKER}/state"]:
        put(name, b"text")
    listing = listed("a/1.png", "__MACOSX/a/1.png", "out/figures/roc.png", "overview.png")
    assert fields(listing, "image") == [("a/1.png",)]
    assert ignored(listing) == {*clutter, "__MACOSX", "out", "overview.png"}


def test_files_without_a_known_extension_are_sniffed(listed, put, dicom, texture):
    for name in ("a/1.2.840.113619.2", "a/IM0001", "a/scan.img", "a/DICOMDIR"):
        put(name, dicom(texture()))
    put("a/picture", format="PNG")
    assert fields(listed(), "image") == [
        ("a/1.2.840.113619.2",),
        ("a/IM0001",),
        ("a/picture",),
        ("a/scan.img",),
    ]


@pytest.mark.parametrize("name", ["a/x.mgz", "a/x.HDR", "a/x.raw", "a/x.svs", "a/x.dcm.gz", "a/x.heic"])
def test_a_scan_in_another_format_is_never_dropped(listed, put, name):
    put(name, b"volume")
    (problem,) = listed("a/1.png").problems
    assert problem.startswith(f"{name}: not an image in a format that can be read")


def test_odd_characters(put, tmp_path):
    odd = "a [b] {c} 'd' \"e\" $f *é 画像"
    put(f"{odd}/{odd}/{odd}/{odd}.png")
    (sample,) = list_samples(tmp_path / odd).samples
    assert decode(sample.path).shape == (1, 40, 48)
    assert (sample.image, sample.label, sample.patient) == (f"{odd}/{odd}/{odd}.png", odd, odd)


def test_links_are_followed_but_not_in_circles(put, tmp_path):
    root = put("study/a/1.png").parents[1]
    (root / "a/2.png").symlink_to(put("store/file.png"))
    (root / "b").symlink_to(put("store/folder/3.png").parent)
    for name, target in [("a/up", root), ("a/above", tmp_path), ("b/back", root / "b"), ("a/self", "self")]:
        (root / name).symlink_to(target)
    listing = list_samples(root)
    assert fields(listing, "image", "label") == [("a/1.png", "a"), ("a/2.png", "a"), ("b/3.png", "b")]
    assert ignored(listing) == {"a/up", "a/above", "b/back", "a/self"}
    (root / "c").symlink_to(tmp_path / "unplugged")
    assert list_samples(root).problems[0].startswith("c: a broken link")


@pytest.mark.parametrize("pattern", [r"^([^_]+)_", r"P\d+", r"(?P<patient>P\d+)_(L|R)", r"^./(P\d+)"])
def test_patient_pattern(listed, pattern):
    listing = listed("a/P01_L.png", "b/P01_R.png", "b/P1_R.png", patient_pattern=pattern)
    assert fields(listing, "patient") == [("P01",), ("P01",), ("P1",)]
    assert (listing.patients_from, listed().patients_from) == ("pattern", "")


def test_patient_pattern_problems(listed):
    assert listed("a/P1.png", "a/x.png", patient_pattern=r"P\d").problems[0].startswith("a/x.png: the patient")
    assert "no regular expression" in listed(patient_pattern="(").problems[0]


def test_prediction_takes_any_nesting_or_one_image(listed, tmp_path):
    listing = listed("1.png", "1_mask.png", "test/deep/er/2.png", labelled=False)
    assert fields(listing, "image", "label", "split") == [("1.png", "", ""), ("test/deep/er/2.png", "", "")]
    alone = list_samples(tmp_path / "1.png", labelled=False, masks=True)
    assert fields(alone, "image", "mask") == [("1.png", str(tmp_path / "1_mask.png"))]
    assert "no study" in list_samples(tmp_path / "1.png").problems[0]


def test_the_digest_follows_the_samples_and_nothing_else(put, tmp_path):
    image, mask = put("a/1.pgm"), put("a/1_mask.pgm")
    seen = [listing_digest(list_samples(tmp_path, masks=True))]
    put(f"out/{OUTPUT_MARKER}/state", b"")
    assert listing_digest(list_samples(tmp_path, masks=True)) == seen[0]
    for path in (image, mask):
        before = path.stat()
        while path.stat().st_ctime_ns == before.st_ctime_ns:  # the file system's clock is coarse
            put(path, np.ones((40, 48), np.uint8))
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        seen.append(listing_digest(list_samples(tmp_path, masks=True)))
    seen += [listing_digest(list_samples(path)) for path in (tmp_path / "absent", image, put("s.xlsx", b"PK\3\4"))]
    assert len(set(seen)) == 6
