"""What a study learns from its files, so that all its images are described alike."""

import tracemalloc
from dataclasses import asdict, replace
from pathlib import Path

import nibabel
import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from subband import extract, feature_names
from subband.cohorts.from_listing import check_listing
from subband.cohorts.listing import list_samples
from subband.images.preparation import Preparation, prepare, prepared, prepared_picture, read_sample
from subband.images.scan import RGB, Scan
from subband.sample import Sample
from subband.studies.options import Study
from subband.studies.preparation import preparation_for, preparation_steps
from subband.studies.study import pipelines_for

BOX = np.pad(np.ones((4, 10, 10), np.uint8), ((2, 2), (7, 7), (7, 7)))


def noise(shape, blur=1.0, seed=0):
    values = gaussian_filter(np.random.default_rng(seed).normal(size=shape), blur)
    return (values / values.std()).astype(np.float32)


def studied(folder, images, masks=None, spacings=None, **options):
    """The cohort of these arrays, its preparation, and its prepared scans. Floats and volumes are saved as NIfTI."""

    def saved(name, array, spacing):
        if array.dtype == np.uint8 and spacing is None:
            Image.fromarray(array).save(folder / f"{name}.png")
            return f"{name}.png"
        nibabel.save(nibabel.Nifti1Image(array.T, np.diag([*spacing[::-1], 1])), folder / f"{name}.nii")
        return f"{name}.nii"

    rows = ["image,label" + ",mask" * bool(masks)]
    for n, (image, spacing) in enumerate(zip(images, spacings or [None] * len(images), strict=True)):
        rows.append(
            f"{saved(n, image, spacing)},{'ab'[n % 2]}" + (f",{saved(f'm{n}', masks[n], spacing)}" if masks else "")
        )
    (folder / "sheet.csv").write_text("\n".join(rows))
    study = Study("study", Path(), **options)
    cohort, _ = check_listing(list_samples(folder / "sheet.csv", **study.listing_options))
    preparation = preparation_for(study, cohort)
    return cohort, preparation, [prepare(read_sample(each), each, preparation) for each in cohort.samples]


def picture(seed, tint=0):
    grey = 128 + 15 * noise((40, 40), seed=seed)
    return np.dstack([grey + tint, grey - tint * 0.299 / 0.587, grey]).round().astype(np.uint8)


def column(method, scans, name):
    return [extract(method, scan)[feature_names(method, scan).index(name)] for scan in scans]


def test_colour_counts_and_grey_files_among_it_give_as_many_features(tmp_path):
    cohort, preparation, scans = studied(tmp_path, [picture(0, 20), picture(1, -20), picture(2)[..., 0]])
    assert preparation.channels == RGB
    assert column("texture", scans, "red_green_grey_whole_mean") == pytest.approx([0.118, -0.118, 0], abs=0.003)
    assert "colour was kept" in next(preparation_steps(Study("study", Path()), cohort))
    assert len(extract("dwt_gabor", scans[0])) == 24


def test_a_channel_that_is_given_is_the_only_one(tmp_path):
    _, _, scans = studied(tmp_path, [picture(0, 20), picture(1, -20)], channel="red")
    assert extract("texture", scans[0]).tolist() == extract("texture", picture(0, 20)[..., 0]).tolist()


def test_grey_pictures_with_coloured_marks_are_grey(tmp_path):
    images = [picture(seed) for seed in range(3)]
    for image in images:
        image[2:5, 2:12] = (255, 255, 0)
    assert studied(tmp_path, images)[1] == Preparation()


def test_pictures_are_described_in_millimetres(tmp_path):
    spacings = [(1, 0.5, 0.5), (1, 1, 1)] * 2
    tissue = [500 + 50 * noise((1, 96, 96), (0, 2 / mm, 2 / mm), seed) for seed, (*_, mm) in enumerate(spacings)]
    _, preparation, scans = studied(tmp_path, tissue, spacings=spacings)
    assert (preparation.pixel, [scan.shape[1] for scan in scans]) == (1, [48, 96, 48, 96])
    physical = column("texture", scans, "side128_curvedness")
    relative = column("texture", [replace(scan, pixel=0) for scan in scans], "side128_curvedness")
    assert np.ptp(physical) < 0.25 < 0.8 < np.ptp(relative)


@pytest.mark.parametrize(
    ("levels", "pixel", "units"),
    [([(-400, 300), (60, 10), (80, 10)], 1, "HU"), ([(20, 45)] * 3, 1, "HU"), ([(400, 50)] * 3, 1, "")],
    ids=["one shows lung", "fat", "MR"],
)
def test_units_are_decided_for_the_whole_cohort(tmp_path, levels, pixel, units):
    images = [
        (mean + spread * noise(BOX.shape, seed=seed)).astype(np.int16) for seed, (mean, spread) in enumerate(levels)
    ]
    cohort, preparation, scans = studied(tmp_path, images, [BOX] * 3, [(3, pixel, pixel)] * 3)
    assert (preparation.units, preparation.ignores_gain) == (units, not units)
    expected = [image[BOX > 0].mean() if units else 0.5 for image in images]
    assert column("texture", scans, "grey_mean") == pytest.approx(expected, abs=0.05)
    assert (
        Preparation(**{key: list(v) if isinstance(v, tuple) else v for key, v in asdict(preparation).items()})
        == preparation
    )
    assert prepared_picture(cohort.samples[0], preparation).ndim == 2
    assert prepared(cohort.samples[0], preparation).mask.sum() == BOX.sum()


def test_pet_keeps_its_uptake(tmp_path):
    images = [0.3 * np.exp(noise(BOX.shape, seed=seed)) + 8 * BOX for seed in range(2)]
    assert studied(tmp_path, images, [BOX] * 2, [(3, 4, 4)] * 2)[1].units == "PET"


@pytest.mark.parametrize("depth", [1, 8])
def test_the_gain_of_mr_does_not_matter(tmp_path, depth):
    image = 400 + 50 * noise((depth, 24, 24))
    _, _, (plain, brighter) = studied(tmp_path, [image, 3 * image], spacings=[(3, 1, 1)] * 2)
    for method in ("texture", "dct_dpa"):
        assert extract(method, brighter) == pytest.approx(extract(method, plain), abs=0.02)


def test_labels_are_matched_by_name_and_may_be_missing(tmp_path):
    both = BOX.copy()
    both[3:5, 9:13, 9:13] = 2
    images = [(100 * (both == 2) - 900 + noise(BOX.shape, seed=seed)).astype(np.int16) for seed in range(3)]
    masks, spacings = [both, BOX, 2 * (both == 2).astype(np.uint8)], [(2, 1, 1)] * 3
    cohort, preparation, scans = studied(tmp_path, images, masks, spacings)
    assert preparation.parts == ("1", "2")
    assert column("shape", scans, "label_2_share") == pytest.approx([32 / 400, 0, 1])
    assert column("texture", scans[::2], "label_2_grey_mean") == pytest.approx([-800, -800], abs=2)
    for method in ("texture", "surroundings", "shape"):
        assert len({len(extract(method, scan)) for scan in scans}) == 1
    assert [each.method for each in pipelines_for(Study("study", Path()), cohort)] == ["texture+surroundings+shape"]
    assert studied(tmp_path, images[::2], masks[::2], spacings[::2], mask_label=2)[1].parts == ()


def test_methods_of_masks_are_defaults_only_with_masks(tmp_path):
    cohort, _, _ = studied(tmp_path, [picture(0), picture(1)])
    study = Study("study", Path(), every_method=True)
    anywhere, here = ({each.method for each in pipelines_for(study, given)} for given in (None, cohort))
    assert anywhere - here == {
        "surroundings",
        "shape",
        "texture+surroundings+shape",
    }


def test_a_resized_mask_gets_that_size(tmp_path):
    _, _, scans = studied(tmp_path, [picture(0), picture(1)], [np.pad(BOX[3], 8)] * 2, resize=(30, 20))
    assert extract(lambda image: image.shape, scans[0]).tolist() == [20, 30]
    assert np.isfinite(extract("surroundings", scans[0])).all()


def test_a_large_volume_is_never_converted_whole():
    scan = Scan(np.zeros((1, 300, 512, 512), np.int16), spacing=(1, 0.7, 0.7), units="HU")
    preparation = Preparation(spacing=scan.spacing, pixel=2.2, extent=340, units="HU")
    tracemalloc.start()
    extract("texture", prepare(scan, Sample("", "", ""), preparation))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * scan.values.size
