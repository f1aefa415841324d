import numpy as np
import pytest

from subband.cohorts.listing import list_samples, listing_digest
from subband.images.decoding import read_scan
from volume_files import BOX, CT, item, write, write_rtstruct, write_seg, write_series

PEOPLE = ("a/p1", "a/p2", "b/p3")


def written(path, is_mask):
    if path.suffix == ".dcm":
        return write_rtstruct(path, {"GTV": [BOX]}) if "rs" in path.name else write_seg(path, {"GTV": BOX})
    return write(path, BOX if is_mask else CT) if path.suffix else write_series(path)


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("{}.nii.gz", "{}_mask.nii.gz"),
        ("{}.mhd", "{}_lesion.mhd"),
        ("{}.nrrd", "{}.seg.nrrd"),
        ("{}/ct.nii.gz", "{}/segmentation.nii.gz"),
        ("imagesTr/{}_0000.nii.gz", "labelsTr/{}.nii.gz"),
        ("{}", "{}/rs.dcm"),
        ("{}", "{}/tumour.nii.gz"),
        ("{}", "{}_mask.nii.gz"),
        ("{}/CT/image", "{}/CT/mask/rs.dcm"),
        ("{}/study/3", "{}/study/300/1.dcm"),
        ("{}/dicom", "{}/mask.nrrd"),
    ],
)
def test_layouts(tmp_path, image, mask):
    pairs = [
        (written(tmp_path / image.format(each), False), written(tmp_path / mask.format(each), True)) for each in PEOPLE
    ]
    unasked, asked = list_samples(tmp_path), list_samples(tmp_path, masks=True)
    assert unasked.problems == asked.problems == []
    assert [(each.path, each.label) for each in unasked.samples] == [
        (str(a), c) for (a, _), c in zip(pairs, "aab", strict=True)
    ]
    assert [(each.path, each.mask) for each in asked.samples] == [(str(a), str(b)) for a, b in pairs]
    assert np.array_equal(read_scan(asked.samples[0].path, asked.samples[0].mask).mask, BOX)


def test_a_series_is_one_sample_and_the_user_is_told(tmp_path):
    for each in PEOPLE:
        write_series(tmp_path / each)
    listing = list_samples(tmp_path)
    assert [(each.image, each.patient) for each in listing.samples] == [(each, each[2:]) for each in PEOPLE]
    assert "read as one volume" in listing.notes[0]
    assert (
        len(list_samples(tmp_path, series=False).samples) == len(list_samples(tmp_path, labelled=False).samples) == 18
    )
    (alone,) = list_samples(tmp_path / "a/p1", labelled=False, series=True).samples
    assert (alone.image, alone.path) == ("p1", str(tmp_path / "a/p1"))


def test_picked_slices_stay_images(tmp_path):
    for each in PEOPLE:
        write_series(tmp_path / each, [0, 1, 5])
    listing = list_samples(tmp_path)
    assert (len(listing.samples), "an image of its own" in listing.notes[0]) == (9, True)


def test_slices_with_a_mask_each_stay_images(tmp_path, put):
    for each in PEOPLE:
        for path in list(write_series(tmp_path / each).iterdir()):
            put(f"{each}/{path.stem}_mask.png", BOX[2])
    assert len(list_samples(tmp_path, masks=True).samples) == 18


def test_a_structure_set_finds_its_series(tmp_path):
    for name, series in (("ct", "1.2.4"), ("pet", "1.2.44")):
        write_series(tmp_path / "a/p1" / name, SeriesInstanceUID=series)
        references = [item(SeriesInstanceUID=series)]
        write_rtstruct(tmp_path / f"a/p1/rs/{series}", {"GTV": [BOX]}, ReferencedSeriesSequence=references)
    listing = list_samples(tmp_path, mask_label="GTV")
    assert [(each.mask.rpartition("/")[2], each.mask_label) for each in listing.samples] == [
        ("1.2.4", "GTV"),
        ("1.2.44", "GTV"),
    ]


def test_the_digest_follows_every_file_of_a_scan(tmp_path, put):
    write_series(tmp_path / "s"), write(tmp_path / "a.mhd", CT)
    sheet = put("s.csv", b"image,label\ns,a\na.mhd,b")
    assert [each.path for each in list_samples(sheet).samples] == [f"{tmp_path}/s", f"{tmp_path}/a.mhd"]
    seen = {listing_digest(list_samples(sheet))}
    for name in ("s/0.dcm", "s/new.dcm", "a.raw"):
        put(name, b"other")
        seen.add(listing_digest(list_samples(sheet)))
    assert len(seen) == 4
