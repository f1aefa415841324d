import gzip
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from pydicom import uid

from subband.errors import InputError
from subband.images.decoding import decode, read_image, read_scan
from subband.images.parts import files_of
from volume_files import (
    BOX,
    CORE,
    CT,
    ORIGIN,
    SPACING,
    item,
    itk_image,
    position,
    save,
    write,
    write_frames,
    write_rtstruct,
    write_seg,
    write_series,
)


def assert_is_the_ct(scan):
    assert_array_equal(scan.values, CT[None])
    assert_allclose([scan.spacing, scan.origin, *scan.directions], [SPACING, ORIGIN, *np.eye(3)[::-1]], atol=1e-4)
    assert (scan.units, scan.full_scale, scan.values.flags.c_contiguous) == ("HU", 1, True)


@pytest.mark.parametrize("orientation", ["LPS", "RAS", "ASL", "IRP"])
@pytest.mark.parametrize("suffix", ["nii", "nii.gz", "nrrd", "nhdr", "mha", "mhd"])
def test_any_format_and_any_order_of_axes_give_one_volume(tmp_path, suffix, orientation):
    scan = read_scan(write(tmp_path / f"é a.{suffix}", CT, orientation), write(tmp_path / "m.nii.gz", BOX, "PIR"))
    assert_is_the_ct(scan)
    assert_array_equal(scan.mask, BOX)


def test_an_oblique_volume_is_turned_alike_from_any_order(tmp_path):
    image = itk_image(CT)
    image.SetDirection(SimpleITK.VersorTransform((0, 0, 1), np.pi / 4).GetMatrix())
    flipped = SimpleITK.PermuteAxes(image[::-1], (1, 2, 0))
    for name, each in (("a.nrrd", image), ("b.nrrd", flipped)):
        SimpleITK.WriteImage(each, str(tmp_path / name))
    assert_array_equal(decode(tmp_path / "a.nrrd").values, decode(tmp_path / "b.nrrd").values)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_scaled_big_endian_nifti_in_metres(tmp_path, kind):
    affine = nibabel.load(write(tmp_path / "a.nii", CT)).affine * [[0.001], [0.001], [0.001], [1]]
    header = kind.header_class(endianness=">")
    header.set_data_dtype(np.uint16)
    image = kind(np.uint16(2 * (CT.T + 1024))[..., None], affine, header)
    image.header.set_slope_inter(0.5, -1024)
    image.header.set_xyzt_units("meter")
    image.to_filename(tmp_path / "b.nii.gz")
    assert_is_the_ct(decode(tmp_path / "b.nii.gz"))


def test_fractions_in_a_late_slab_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("subband.images.volumes.SLAB", 400)
    values = np.float32(CT)
    values[-1, 0, 0] = 0.25
    assert_array_equal(decode(write(tmp_path / "a.nii", values)).values[0], values)


def test_only_plain_ct_has_units(tmp_path):
    noise = np.random.default_rng(0).normal(size=(20, 20, 20))
    for values in (abs(noise) * 500, noise, noise * 500, noise * 3000, np.uint8(abs(noise) * 50)):
        scan = decode(write(tmp_path / "a.nii", values))
        assert (scan.units, scan.full_scale) == ("", 1)


def test_a_single_slice_is_a_picture(tmp_path, put):
    assert_array_equal(decode(write(tmp_path / "a.nii", CT[:, :1], "RAS")).values[0, 0], CT[::-1, 0])
    mask = put("m.png", np.uint8(BOX[2, ::-1, ::-1]))
    assert_array_equal(read_scan(write(tmp_path / "b.nii", CT[:1], "RAS"), mask).mask[0], BOX[2])
    with pytest.raises(InputError, match=r"a volume.*read_scan"):
        read_image(write(tmp_path / "c.nii", CT))


def test_faulty_files(tmp_path, put):
    whole = write(tmp_path / "whole.nii", CT).read_bytes()
    huge = whole[:42] + np.int16([2000] * 3).tobytes() + whole[48:352]
    series = SimpleITK.JoinSeries([itk_image(CT)] * 3)
    for suffix in ("nii", "nrrd", "mha"):
        SimpleITK.WriteImage(series, str(tmp_path / f"4d.{suffix}"))
        put(f"cut.{suffix}", write(tmp_path / f"whole.{suffix}", CT).read_bytes()[:-100])
    write(tmp_path / "alone.mhd", CT)
    (tmp_path / "alone.raw").unlink()
    for path, cause in [
        *((tmp_path / f"4d.{suffix}", "a 4-D file with 3 volumes") for suffix in ("nii", "nrrd", "mha")),
        *((tmp_path / f"cut.{suffix}", "truncated") for suffix in ("nii", "nrrd", "mha")),
        (put("cut.nii.gz", gzip.compress(whole)[:-100]), "truncated"),
        (put("text.nii.gz", gzip.compress(b"text")), "not an image"),
        (put("huge.nii", huge), "past the limit"),
        (put("huge.mha", (tmp_path / "whole.mha").read_bytes().replace(b"14 12 6", b"999 999 999")), "past the limit"),
        (tmp_path / "alone.mhd", r"alone\.raw, which is missing"),
        (write(tmp_path / "nan.nii", np.where(CORE, np.nan, CT)), "NaN"),
    ]:
        with pytest.raises(InputError, match=f"{path.name}: .*{cause}"):
            decode(path)


def test_the_files_of_a_scan(tmp_path, put):
    for suffix in ("mhd", "nhdr"):
        assert files_of(write(tmp_path / f"a.{suffix}", CT)) == [f"{tmp_path}/a.{suffix}", f"{tmp_path}/a.raw"]
    put("s/notes.txt", b""), put("s/.hidden", b"")
    assert files_of(write_series(tmp_path / "s")) == [f"{tmp_path}/s/{n}.dcm" for n in range(6)]
    assert files_of(path := put("a.png")) == [str(path)]


def test_a_series_is_ordered_by_position_whatever_else_is_in_its_folder(tmp_path, put):
    folder = write_series(tmp_path / "s")
    write_rtstruct(folder / "rs.dcm", {"a": [BOX]})
    write_series(folder, [0], "scout", ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"], SeriesInstanceUID="1.9")
    put("s/VERSION", b"1"), put("s/0 (copy).dcm", (folder / "0.dcm").read_bytes())
    assert_is_the_ct(scan := decode(folder))
    assert (scan.values.dtype, scan.header.tags["Modality"], scan.header.depth) == (np.int16, "CT", "16-bit")


def test_a_sagittal_series(tmp_path):
    for x in range(14):
        place = {"ImagePositionPatient": position(5, 0, x), "ImageOrientationPatient": [0, 1, 0, 0, 0, -1]}
        pixels = np.ascontiguousarray(CT[::-1, :, x])
        save(tmp_path / f"s/{x}", uid.CTImageStorage, pixels, Modality="CT", PixelSpacing=list(SPACING[:2]), **place)
    assert_is_the_ct(scan := read_scan(tmp_path / "s", write_rtstruct(tmp_path / "rs", {"a": [BOX]})))
    assert_array_equal(scan.mask, BOX)


@pytest.mark.parametrize(
    ("slices", "more", "cause"),
    [
        ([0, 1, 2, 4, 5], None, r"a gap of 5 mm between 4\.dcm and 2\.dcm"),
        (range(6), {"SeriesInstanceUID": "1.9"}, r"2 series in one folder: 6 files with 0\.dcm and 6 files with b0"),
        (range(6), {}, "at one position, as in a 4-D series"),
        (range(6), {"ImagePositionPatient": None}, "has no position"),
        (range(6), {"ImageOrientationPatient": [0, 1, 0, 0, 0, -1]}, "differ in orientation"),
        (range(6), {"Rows": 8000, "Columns": 8000}, "differ in size"),
    ],
)
def test_a_folder_that_is_not_one_volume(tmp_path, slices, more, cause):
    write_series(tmp_path, slices)
    if more is not None:
        write_series(tmp_path, prefix="b", **more)
    with pytest.raises(InputError, match=cause):
        decode(tmp_path)


def test_a_damaged_or_too_large_series(tmp_path, put):
    with pytest.raises(InputError, match="past the limit"):
        decode(write_series(tmp_path, Rows=8000, Columns=8000))
    whole = (write_series(tmp_path) / "0.dcm").read_bytes()
    for content in (whole[:-50], b""):
        put("0.dcm", content)
        with pytest.raises(InputError, match=r"0\.dcm"):
            decode(tmp_path)


def test_frames_are_ordered_and_rescaled_one_by_one(tmp_path):
    order = [3, 0, 5, 1, 4, 2]

    def rescale(index):
        return {"PixelValueTransformationSequence": [item(RescaleSlope=1, RescaleIntercept=-index)]}

    frames = np.int16([CT[z] + index for index, z in enumerate(order)])
    path = write_frames(tmp_path / "a.dcm", uid.EnhancedCTImageStorage, frames, order, rescale, Modality="CT")
    assert_is_the_ct(decode(path))


def test_frames_without_positions_are_a_stack_unless_they_are_a_film(put, dicom):
    scan = decode(put("a.dcm", dicom(CT, PixelSpacing=[0.8, 0.7], SpacingBetweenSlices=2.5, SliceThickness=5)))
    assert (scan.spacing, scan.values[0].tolist()) == (SPACING, CT.tolist())
    with pytest.raises(InputError, match="a film of 6 frames"):
        decode(put("a.dcm", dicom(CT, FrameTime=40)))


def test_tiff_stacks(tmp_path):
    path, notes = tmp_path / "a.tif", {"axes": "ZYX", "spacing": 2.5, "unit": "mm"}
    tifffile.imwrite(tmp_path / "m.tif", np.uint8(BOX))
    tifffile.imwrite(path, CT, imagej=True, truncate=True, resolution=(1 / 0.7, 1 / 0.8), metadata=notes)
    scan = read_scan(path, tmp_path / "m.tif")
    assert_array_equal([scan.values[0], scan.mask], [CT, BOX])
    assert scan.spacing == pytest.approx(SPACING)
    for z, plane in enumerate(CT):
        tifffile.imwrite(path, plane, append=z > 0)
    assert_array_equal(decode(path).values[0], CT)
    tifffile.imwrite(path, np.stack([CT, -CT], axis=1), ome=True, metadata={"axes": "ZCYX"})
    assert_array_equal(decode(path).values, [CT, -CT])
    tifffile.imwrite(path, CT, ome=True, metadata={"axes": "TYX"})
    with pytest.raises(InputError, match="a film or a 4-D file"):
        decode(path)


def test_masks_on_other_grids(tmp_path):
    image = write(tmp_path / "a.nii", CT)
    finer = BOX.repeat(3, axis=0).repeat(2, axis=2)
    for mask, place in [
        (BOX[1:5, 2:, 3:], {"origin": position(1, 2, 3)}),
        (np.pad(BOX, 2), {"origin": position(-2, -2, -2)}),
        (np.roll(BOX, 1, axis=2), {"origin": position(0, 0, -1)}),
        (finer, {"spacing": (2.5 / 3, 0.8, 0.35), "origin": position(-1 / 3, 0, -0.25)}),
        (np.where(BOX, 0.9, 0.1), {}),
    ]:
        assert_array_equal(read_scan(image, write(tmp_path / "m.nrrd", mask, "ASL", **place)).mask, BOX)


def test_masks_that_do_not_fit(tmp_path, put):
    image = write_series(tmp_path / "s")
    for mask, cause in [
        (write(tmp_path / "far.nii", BOX, origin=position(50)), "does not overlap"),
        (write(tmp_path / "bare.nii", BOX, origin=(0, 0, 0), spacing=(1, 1, 1)), "lost its position"),
        (write(tmp_path / "empty.nii", BOX & False), "empty"),
        (put("flat.png", np.uint8(BOX[2])), "no position"),
        (write_rtstruct(tmp_path / "other.dcm", {"a": [BOX]}, FrameOfReferenceUID="1.9"), "another frame of reference"),
        (write_rtstruct(tmp_path / "none.dcm", {"a": []}), "no closed contour"),
    ]:
        with pytest.raises(InputError, match=f"{mask.name}: .*{cause}"):
            read_scan(image, mask)


@pytest.mark.parametrize("kind", ["rtstruct", "seg"])
def test_structures_are_described_apart_or_picked(tmp_path, kind):
    image, mask = write_series(tmp_path / "s"), tmp_path / "m/1.dcm"
    if kind == "seg":
        write_seg(mask, {"GTV_core": CORE, "Liver": BOX})
    else:
        write_rtstruct(mask, {"GTV_core": [CORE], "Liver": [BOX]})
    both = read_scan(image, mask.parent)
    assert (both.mask_values, both.mask_names) == ((1, 2), ("GTV_core", "Liver"))
    assert_array_equal([both.mask, both.labels], [BOX, 2 * BOX - CORE])
    for label, expected in [("liver", BOX), (1, CORE), ("GTV*", CORE), ("GTV_core+Liver", BOX)]:
        scan = read_scan(image, mask, label)
        assert (scan.mask.tolist(), scan.labels) == (expected.tolist(), None)
    with pytest.raises(InputError, match="no label Lung, only GTV_core, Liver"):
        read_scan(image, mask, "Lung")


def test_a_segmentation_of_a_picture_without_a_position(tmp_path, put, dicom):
    image = put("a.dcm", dicom(CT[2]))
    assert_array_equal(read_scan(image, write_seg(tmp_path / "m", {"a": CORE})).mask[0], CORE[2])
    with pytest.raises(InputError, match="has no position"):
        read_scan(image, write_seg(tmp_path / "m", {"a": BOX}))


def test_an_inner_contour_is_a_hole_and_empty_frames_stay_empty(tmp_path):
    image, ends = write(tmp_path / "a.nii", CT), BOX.copy()
    assert_array_equal(read_scan(image, write_rtstruct(tmp_path / "m", {"a": [BOX, CORE]})).mask, BOX & ~CORE)
    ends[2:4] = False
    assert_array_equal(read_scan(image, write_seg(tmp_path / "m", {"a": ends})).mask, ends)


def test_a_nifti_file_that_was_compressed_in_parts(tmp_path, put):
    whole = write(tmp_path / "a.nii", CT).read_bytes()
    for cut in (400, len(whole) // 2, len(whole)):
        assert_is_the_ct(decode(put("a.nii.gz", gzip.compress(whole[:cut]) + gzip.compress(whole[cut:]))))


@pytest.mark.parametrize("mark", [b",", b"x", b"\\"])
def test_a_contour_with_a_stray_character_is_refused(tmp_path, mark):
    write_series(tmp_path / "s")
    dataset = pydicom.dcmread(path := write_rtstruct(tmp_path / "rs", {"a": [BOX]}))
    numbers = dataset.ROIContourSequence[0].ContourSequence[0].get_item("ContourData").value
    Path(path).write_bytes(Path(path).read_bytes().replace(numbers, numbers.replace(b".", mark, 1)))
    with pytest.raises(InputError, match="damaged"):
        read_scan(tmp_path / "s", path)
