import shutil
from dataclasses import replace

import cv2
import nibabel
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from subband.cohorts.cohort import load_cohorts, save_cohorts
from subband.cohorts.entries import Listing
from subband.cohorts.from_listing import check_listing, require_classes
from subband.cohorts.grouping import grouped
from subband.cohorts.inspection import inspect
from subband.cohorts.listing import list_samples
from subband.errors import InputError
from subband.images.preparation import Preparation, prepared_picture
from subband.sample import Region, Sample


def check_samples(samples, problems=(), threads=1):
    listed, findings = check_listing(Listing(samples, problems=list(problems)), threads)
    result = grouped(listed)
    return result.cohort.kept, result.findings + findings


@pytest.fixture
def sample(put):
    def make(name, content=None, label="a", **fields):
        return Sample(name, str(put(name, content)), label, **fields)

    return make


def found(findings):
    return [finding[:3] for finding in findings]


def square(level=255, shape=(40, 48)):
    mask = np.zeros(shape, np.uint8)
    mask[5:15, 10:30] = level
    return mask


def test_all_problems_come_in_one_message(sample, put):
    samples = [
        sample("1.png", b""),
        sample("2.png", mask=str(put("small.png", square(shape=(20, 48))))),
        sample("3.png", mask=str(put("empty.png", square(0)))),
        sample("4.png", mask=str(put("far.png", square())), region=Region(40, 30, 8)),
        sample("5.png", region=Region(48, 0, 8)),
        sample("6.png", region=Region(47, 39, 8)),
    ]
    with pytest.raises(InputError) as caught:
        check_samples(samples, problems=["row 9: earlier"], threads=2)
    causes = ["6 problems", "row 9", "1.png: the file is empty", "small.png: the mask has 48 x 20"]
    causes += [
        "empty.png: the mask is empty",
        "far.png: the mask is empty in the region",
        "5.png: the region's",
    ]
    for line, cause in zip(str(caught.value).splitlines(), causes, strict=True):
        assert cause in line


@pytest.mark.parametrize(("name", "level"), [("m.png", 1), ("m.png", 255), ("m.jpg", 255)])
def test_masks_are_honoured(sample, put, texture, name, level):
    pixels = texture()
    (masked,) = check_samples([sample("1.png", pixels, mask=str(put(name, square(level))))])[0].samples
    assert_array_equal(prepared_picture(masked, Preparation()), pixels[5:15, 10:30] / np.float32(255))


def test_facts(sample, dicom):
    framed = np.zeros((100, 200), np.uint8)
    framed[:3] = 255
    samples = [sample("2.pgm", framed), sample("1.dcm", dicom(np.int16([[-5, 5]])))]
    picture, scan = (each.facts for each in inspect(samples))
    assert (picture.width, picture.height, picture.bytes) == (200, 100, 20_015)
    assert (picture.depth, picture.format, picture.scale) == ("8-bit", "PGM", "8-bit")
    assert (scan.depth, scan.format, scan.scale) == ("signed 16-bit", "DICOM", "own units")
    border = inspect(samples, audit=True)[0].statistics
    assert [border[f"border_{side}"] for side in ("top", "bottom", "left")] == pytest.approx([1, 0, 0.03])


def test_content_follows_what_preparation_reads(sample, put, texture):
    pixels = texture()
    plain, other = sample("1.png", pixels), str(put("other.png", square()))
    changed = [replace(plain, **change) for change in ({"mask": other}, {"donor": other}, {"region": Region(1, 1, 4)})]
    first, renamed, *rest = inspect([plain, sample("2.png", pixels, label="b"), sample("3.png"), *changed])
    assert first.content == renamed.content
    assert len({facts.content for facts in [first, *rest]}) == 5


def test_order_place_and_threads_do_not_matter_and_files_stay_untouched(put, tmp_path):
    paths = [put(f"here/{name}.png") for name in ("a/p/1", "a/q/2", "b/p/3")]
    before = [path.stat().st_ctime_ns for path in paths]
    shutil.copytree(tmp_path / "here", tmp_path / "there")
    here, _ = check_samples(list_samples(tmp_path / "here").samples)
    there, _ = check_samples(list_samples(tmp_path / "there").samples[::-1], threads=3)
    assert_frame_equal(here.table.drop(columns="path"), there.table.drop(columns="path"))
    assert here.groups.tolist() == [0, 1, 0]
    assert [path.stat().st_ctime_ns for path in paths] == before


def test_patients_and_copies_are_joined_transitively(sample, texture):
    first, second = texture(128, 128), texture(128, 128)
    cohort, findings = check_samples(
        [
            sample("1.png", first, patient="p"),
            sample("2.png"),
            sample("3.bmp", np.dstack([first] * 3), patient="q"),
            sample("4.png", second, patient="q"),
            sample("5.jpg", cv2.resize(second, (90, 90)), label="b"),
            sample("6.png"),
        ]
    )
    assert cohort.groups.tolist() == [0, 1, 0, 0, 0, 2]
    assert [sample.patient for sample in cohort.samples] == ["p", "", "q", "q", "", ""]
    assert found(findings) == [
        ("duplicate", "3.bmp", "1.png"),
        ("near_duplicate", "5.jpg", "4.png"),
        ("conflicting_labels", "5.jpg", "4.png"),
    ]


def test_findings_grow_linearly(sample, texture):
    pixels = texture()
    _, findings = check_samples([sample(f"{n:02}.png", pixels) for n in range(50)])
    assert found(findings) == [("duplicate", f"{n:02}.png", "00.png") for n in range(1, 50)]


def test_samples_of_one_file_share_a_group_and_are_no_copies(sample):
    one, other = (sample(name, region=Region(20, 20, 8)) for name in ("1.png", "2.png"))
    cohort, findings = check_samples([one, replace(one, label="b"), replace(one, region=Region(9, 9, 8)), other])
    assert (cohort.groups.tolist(), findings) == ([0, 0, 0, 1], [])


def test_regions_on_some_images_only_are_reported(sample):
    _, findings = check_samples([sample("1.png", region=Region(9, 9, 8)), sample("2.png", label="b")])
    assert found(findings) == [("partial_regions", "2.png", "1.png")]


def test_blank_images_are_reported_but_join_nobody(sample):
    cohort, findings = check_samples([sample(f"{n}.png", square(0), patient=str(n)) for n in range(2)])
    assert (cohort.groups.tolist(), found(findings)) == ([0, 1], [("flat", "0.png", ""), ("flat", "1.png", "")])


@pytest.mark.parametrize(
    ("header_ids", "given", "patients", "checks"),
    [
        (["7", "8", "7"], ["", "", ""], ["7", "8", "7"], []),
        (["7", "8", ""], ["p", "", ""], ["p", "8", ""], []),
        (["X1", "X1", "X1"], ["", "", ""], ["", "", ""], ["patient_id"]),
        (["X1", "X1", "X1"], ["p", "q", "r"], ["p", "q", "r"], []),
        (["Anonymous", "Anonymous", "8"], ["", "", ""], ["", "", "8"], ["patient_id"]),
        (["7", "7", "8"], ["p", "q", "r"], ["person 1", "person 1", "r"], ["patient_id"]),
    ],
)
def test_patients_from_dicom_headers(sample, dicom, texture, header_ids, given, patients, checks):
    cohort, findings = check_samples(
        [
            sample(f"{n}.dcm", dicom(texture(), PatientID=header_ids[n]), label=label, patient=given[n])
            for n, label in enumerate("aab")
        ]
    )
    assert [sample.patient for sample in cohort.samples] == patients
    assert [finding.check for finding in findings] == checks
    assert (cohort.groups[0] == cohort.groups[1]) == (header_ids[:2] == ["7", "7"])


def test_what_would_give_a_test_image_away_is_left_out_of_training(sample, texture):
    pixels = texture()
    cohort, findings = check_samples(
        [
            sample("1.png", pixels, split="train"),
            sample("2.png", patient="p", split="train"),
            sample("3.png", split="train"),
            sample("4.png", pixels, split="test"),
            sample("5.png", patient="p", split="test"),
        ]
    )
    assert [sample.image for sample in cohort.samples] == ["3.png", "4.png", "5.png"]
    assert (cohort.groups.tolist(), cohort.table["content"].tolist()) == (
        [0, 1, 2],
        [each.content for each in inspect(cohort.samples)],
    )
    assert found(findings)[:2] == [("split_overlap", "1.png", "4.png"), ("split_overlap", "2.png", "5.png")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a1 a2 b1 b2", None),
        ("a1 a2 b3 b4 a5* b6*", None),
        ("a1 a2 b3 b4 a5*", "test split has only the class"),
        ("a1 a2", "only one class, 'a'"),
        ("a1 a2 b3 b3", "class 'b' .* only one patient"),
        ("a1 a2 b3 b4*", "class 'b' .* only one patient"),
        ("a1 a2 b3 b4 c5*", "class 'c' .* only test images"),
        ("a1 a2 b3 b4 b4*", "Split by patient"),
    ],
)
def test_required_classes(sample, rows, message):
    """Each row is a label and a patient, with a star for the test split."""
    cohort, findings = check_samples(
        [
            sample(f"{n}.png", label=row[0], patient=row[1], split="test" if "*" in row else "train")
            for n, row in enumerate(rows.split())
        ]
    )
    if message is None:
        assert require_classes(cohort, findings) is None
    else:
        with pytest.raises(InputError, match=message):
            require_classes(cohort, findings)


def test_a_saved_cohort_comes_back_with_its_text_as_text(sample, tmp_path):
    others = (("age, years", "007"), ("note", ""))
    samples = [sample("1.png", label="NA", patient="01", others=others), sample("2.png", region=Region(0, 0, 4))]
    cohort = check_samples(samples)[0]
    save_cohorts(tmp_path / "cohort.csv", {"001": cohort})
    assert_frame_equal(load_cohorts(tmp_path / "cohort.csv")["001"].table, cohort.table)
    assert cohort.with_role("sheet:").to_dict("list") == {"age, years": ["007", ""], "note": ["", ""]}
    save_cohorts(tmp_path / "cohort.csv", {})
    assert load_cohorts(tmp_path / "cohort.csv") == {}


def test_a_mask_that_misses_the_central_region_is_refused_and_a_full_one_reported(sample, put):
    corner = sample("1.png", mask=str(put("corner.png", np.pad(np.ones((4, 4), np.uint8), ((0, 36), (0, 44))))))
    with pytest.raises(InputError, match="empty in the region"):
        check_listing(Listing([corner]), region_size=16)
    full = sample("2.png", mask=str(put("full.png", np.ones((40, 48), np.uint8))))
    assert found(check_samples([corner, full])[1]) == [("full_mask", "2.png", "")]


def test_pictures_and_volumes_do_not_mix(sample, tmp_path):
    nibabel.save(nibabel.Nifti1Image(np.ones((8, 8, 8), np.int16), np.eye(4)), tmp_path / "2.nii")
    with pytest.raises(InputError, match="Keep to one kind"):
        check_samples([sample("1.png"), Sample("2.nii", str(tmp_path / "2.nii"), "b")])
