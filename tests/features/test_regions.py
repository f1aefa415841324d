"""Volumes and masks: texture inside, surroundings and shape, each apart from the others."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from subband import FeatureExtractor, InputError, extract, feature_names
from subband.images.scan import RGB, Scan
from subband.transforms.regional import regional_statistics, statistic_names

GROUPS = ("texture", "surroundings", "shape")


def noise(shape, blur=1.0, seed=0):
    values = gaussian_filter(np.random.default_rng(seed).normal(size=shape), blur)
    return (values / values.std()).astype(np.float32)


def ball(shape, radius, spacing=(1, 1, 1)):
    offsets = (np.moveaxis(np.indices(shape), 0, -1) - np.subtract(shape, 1) / 2) * spacing
    return np.linalg.norm(offsets / radius, axis=-1) < 1


def lesion(shape=(10, 40, 36), spacing=(3, 0.8, 0.8)):
    mask = ball(shape, (9, 11, 8), spacing) & (noise(shape, 2, seed=1) > -0.7)
    return Scan((40 * noise(shape) + 100 * mask)[None], mask=mask, spacing=spacing, units="HU")


def named(method, scan):
    return dict(zip(feature_names(method, scan), extract(method, scan).tolist(), strict=True))


@pytest.mark.parametrize("method", GROUPS)
@pytest.mark.parametrize("scan", [lesion(), lesion((30, 96, 85), (1, 0.3, 0.3))], ids=["thick", "fine"])
def test_flipped_and_permuted_axes_give_the_same_features(method, scan):
    expected = extract(method, scan)
    for flipped, order in enumerate(permutations(range(3))):
        values, mask = (np.flip(each.transpose(order), flipped % 3) for each in (scan.values[0], scan.mask))
        turned = replace(scan, values=values[None], mask=mask, spacing=tuple(np.take(scan.spacing, order)))
        assert extract(method, turned) == pytest.approx(expected, rel=1e-3, abs=2e-3)


def test_the_filters_are_the_derivatives_of_a_gaussian_in_millimetres():
    spacing, sigma = np.array([1.5, 0.5, 1]), 3.0
    values = noise((30, 90, 45), 2 / spacing)
    places = [np.array([14, 16]), np.array([40, 47]), np.array([20, 24])]
    known, weights = np.ones(values.shape, bool), np.ones((2, 2, 2))
    found = regional_statistics([values], known, spacing, np.array([sigma]), places, weights)
    found = dict(zip(statistic_names(3), found.ravel(), strict=True))
    orders = np.eye(3, dtype=int)[:, None] + np.eye(3, dtype=int)
    hessian = [
        [gaussian_filter(values, sigma / spacing, order)[np.ix_(*places)] / (spacing**order).prod() for order in row]
        for row in orders
    ]
    curvatures = np.linalg.eigvalsh(np.reshape(hessian, (3, 3, -1)).T) * sigma**2
    usual = np.linalg.norm(curvatures, axis=1).mean()
    assert np.exp(found["mean_curvedness"]) == pytest.approx(usual, rel=0.06)
    assert np.exp(found["mean_dark_sheet"]) - 0.02 == pytest.approx(curvatures[:, 2].clip(0).mean() / usual, abs=0.03)
    assert np.exp(found["mean_bright_sheet"]) - 0.02 == pytest.approx(
        -curvatures[:, 0].clip(None, 0).mean() / usual, abs=0.03
    )


def test_one_tissue_on_two_grids_is_more_alike_than_two_tissues_on_one():
    def described(blur, steps):
        values = 50 * noise((72, 72, 72), 2 * blur)[:: steps[0], :: steps[1], :: steps[2]]
        scan = Scan(values[None], spacing=tuple(np.divide(steps, 2)), units="HU")
        return np.array([value for name, value in named("texture", scan).items() if name.startswith("scale")])

    usual = described(1.5, (2, 2, 2))
    assert np.linalg.norm(described(1.5, (4, 1, 1)) - usual) < np.linalg.norm(described(3, (2, 2, 2)) - usual) / 3


@pytest.mark.parametrize("depth", [1, 10])
def test_each_side_of_the_outline_is_described_without_the_other(depth):
    scan = lesion((depth, 40, 36))
    other = 300 * noise(scan.shape, 0, seed=2)
    outside, inside = (replace(scan, values=np.where(part, other, scan.values)) for part in (~scan.mask, scan.mask))
    assert extract("texture", outside) == pytest.approx(extract("texture", scan))
    assert extract("texture", inside) != pytest.approx(extract("texture", scan), abs=0.5)
    before, after, changed = (named("surroundings", each) for each in (scan, inside, outside))
    own = [name for name in before if name.startswith(("scale", "rim", "ring"))]
    assert [after[name] for name in own] == pytest.approx([before[name] for name in own])
    assert changed["scale1_mean_curvedness"] > before["scale1_mean_curvedness"] + 1
    assert extract("shape", inside).tolist() == extract("shape", scan).tolist()


def test_only_shape_tells_noise_in_discs_from_noise_in_squares():
    radii, is_square = np.random.default_rng(0).uniform(12, 20, 120), np.arange(120) % 2
    reach = np.abs(np.indices((1, 64, 64))[1:] - 31.5).max(0)
    masks = [reach < 0.886 * r if square else ball((1, 64, 64), r) for r, square in zip(radii, is_square, strict=True)]
    scans = [Scan(noise((1, 1, 64, 64), 0.5, seed), mask=mask) for seed, mask in enumerate(masks)]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    texture, surroundings, shape = (
        cross_val_score(model, FeatureExtractor(method).transform(scans), is_square).mean() for method in GROUPS
    )
    assert max(texture, surroundings) < 0.64  # three standard errors
    assert shape == 1


def test_shape_is_in_millimetres():
    spacing = (2, 0.5, 0.5)
    mask = ball((24, 70, 70), (15, 15, 15), spacing)
    found = named("shape", Scan(np.zeros((1, *mask.shape)), mask=mask, spacing=spacing))
    sizes = np.exp([found["log_volume"], found["log_surface"], found["log_diameter"]])
    assert sizes == pytest.approx([4 / 3 * np.pi * 15**3, 4 * np.pi * 15**2, 30], rel=0.07)
    ellipse = ball((1, 50, 90), (1, 10, 20), spacing)
    found = named("shape", Scan(np.zeros((1, *ellipse.shape)), mask=ellipse, spacing=spacing))
    sizes = np.exp([found["log_area"], found["log_axis_major"], found["log_axis_minor"]])
    assert sizes == pytest.approx([np.pi * 200, 40, 20], rel=0.02)


@pytest.mark.parametrize("method", ["surroundings", "shape"])
def test_a_missing_mask_is_named(method):
    with pytest.raises(InputError, match=f"`{method}` needs a mask"):
        extract(method, noise((8, 8)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", [*GROUPS, "dwt_gabor"])
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 3, 200), (2, 2, 2), (3, 70, 61), (50, 4, 45)])
def test_awkward_masks_give_finite_values_of_one_length(method, shape):
    one, corners, thread = np.zeros((3, *shape), bool)
    one[0, 0, 0] = corners[0, 0, 0] = corners[-1, -1, -1] = True
    thread[tuple(np.linspace(0, side - 1, 30).astype(int) for side in shape)] = True
    lengths = {
        len(extract(method, Scan(values[None], mask=mask, spacing=(5, 0.4, 0.4))))
        for mask in (one, corners, thread, ~one | one)
        for values in (np.zeros(shape), np.full(shape, -1000), np.random.default_rng(0).random(shape))
    }
    assert len(lengths) == 1


@pytest.mark.parametrize("mask", [None, lesion().mask])
def test_gain_matters_for_ct_alone(mask):
    ct = replace(lesion(), mask=mask)
    mr = replace(ct, values=ct.values + 500, units="")
    assert extract("texture", replace(mr, values=3 * mr.values)) == pytest.approx(extract("texture", mr), abs=2e-3)
    assert named("texture", replace(ct, values=ct.values + 70))["grey_mean"] == pytest.approx(
        named("texture", ct)["grey_mean"] + 70, abs=0.1
    )


def test_a_picture_in_colour_has_the_features_of_its_luma_and_more():
    scan = Scan(0.5 + 0.1 * noise((3, 1, 40, 50), (0, 0, 1, 1)), RGB)
    found = named("texture", scan)
    assert list(found.values())[:914] == extract("texture", scan.grey()).tolist()
    assert found["red_green_grey_whole_mean"] == pytest.approx((scan.values[0] - scan.values[1]).mean(), abs=1e-3)


def test_the_transformer_names_the_features_of_scans():
    extractor = FeatureExtractor("texture").set_output(transform="pandas")
    assert list(extractor.fit_transform([lesion()])) == feature_names("texture", lesion())
