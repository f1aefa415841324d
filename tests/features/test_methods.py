"""The papers' methods and the baselines, against their plain versions and by hand."""

from itertools import groupby

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA

from feature_cases import READINGS, SELECTIONS, run, textured
from plain import PLAIN
from subband.features.names import METHODS, OF_MASKS
from subband.features.registry import extract, feature_names
from subband.features.wavelet_histogram import ppca_scores
from subband.step import step

TRANSFORMS = ("dwt_swt", "dct_dpa", "el_dahshan")


@pytest.mark.parametrize("method", READINGS, ids=str)
@pytest.mark.parametrize("shape", [(256, 256), (364, 171)])
def test_equals_the_plain_version(method, shape):
    image = textured(shape)
    expected = PLAIN[method.name](image.astype(float), **method.parameters)
    tolerance = 2e-6 * np.abs(expected).max() if method.name in TRANSFORMS else 1e-3
    assert_allclose(run(method, image), expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("method", SELECTIONS, ids=str)
def test_other_selections_equal_the_plain_version(method):
    image = textured((50, 70)) - 0.5
    ours, expected = run(method, image), PLAIN["dwt_swt"](image.astype(float), **method.parameters)
    assert_allclose(np.abs(ours), np.abs(expected), atol=1e-5)
    # Two coefficients of opposite sign may swap places, where their magnitudes differ only by rounding.
    assert_allclose(np.sort(ours), np.sort(expected), atol=1e-5)
    assert np.mean(np.sign(ours) == np.sign(expected)) > 0.995


@pytest.mark.parametrize("delta", ["deviation", "variance"])
def test_tiny_moments_keep_their_digits(delta):
    image = textured((150, 130))
    full, faint = (extract("dwt_dwt", image * scale, delta=delta) for scale in (1, 2**-12))
    assert full[:2] == pytest.approx(PLAIN["dwt_dwt"](image.astype(float), delta=delta)[:2], rel=1e-3, abs=0)
    power = 2 if delta == "deviation" else 4
    assert faint[:2] == pytest.approx(full[:2] * [2**-36, 2 ** (-12 * power)], rel=0.02, abs=0)


def test_deep_levels_keep_their_digits_in_hounsfield_units():
    for side in range(56, 66):
        image = np.round(textured((side, side)) * 300 - 1050)
        assert_allclose(extract("saritha", image), PLAIN["saritha"](image.astype(float)), atol=0.01)


def test_hh_by_hand():
    # Haar's HH of a 2 x 2 block is (a - b - c + d) / 2: here 0, 0, 1/2 and -3/2.
    image = np.float32([[1, 1, 2, 4, 1, 0, 0, 3], [1, 1, 2, 4, 0, 0, 0, 0]])
    assert_array_equal(extract("hh", image, wavelet="haar"), [1.5, 3 / 8])


@pytest.mark.parametrize(("delta", "smoothness"), [("deviation", 3 / 4), ("variance", 9 / 10)])
def test_dwt_dwt_by_hand(delta, smoothness):
    # HH2 is 4, 0, 0, 0: variance 3, third moment (27 - 3) / 4.
    image = np.zeros((8, 8), np.float32)
    image[0, 0] = 16
    entropy = 2 - 0.75 * np.log2(3)
    found = extract("dwt_dwt", image, depth=0, wavelet="haar", delta=delta)
    assert_allclose(found, [6, smoothness, 10 / 16, entropy], rtol=1e-5)


@pytest.mark.parametrize(
    ("coefficients", "first_level"),
    [("sorted", [-8, 6]), ("in_place", [0, -8, 6, 0]), ("all_bands", [-8, 6, 4, 2, 0, 0, 0, 0])],
)
def test_dwt_swt_by_hand(coefficients, first_level):
    image = np.kron([[1, -4], [3, 2]], np.ones((2, 2)))
    found = extract("dwt_swt", image, wavelet="haar", side=4, coefficients=coefficients)
    assert_allclose(found[: len(first_level)], first_level, atol=1e-5)


@pytest.mark.parametrize("method", [step("dwt_swt"), *SELECTIONS], ids=str)
def test_dwt_swt_names_run_level_by_level(method):
    prefixes = (name.partition("_")[0] for name in feature_names("dwt_swt", **method.parameters))
    assert [prefix for prefix, _ in groupby(prefixes)] == ["level1", "level2", "level3", "level4"]


def test_dct_by_hand_at_any_size():
    assert_allclose(extract("dct_dpa", [[3.0, 1.0]], corner=2), [2, 1, 0, 0], atol=1e-6)
    for height, width in [(20, 30), (301, 77)]:
        wave = np.cos(np.pi * (np.arange(width) + 0.5) / width) * np.ones((height, 1))
        assert_allclose(extract("dct_dpa", 5 + wave, corner=2), [5, 0.5**0.5, 0, 0], atol=1e-5)


def test_el_dahshan_by_hand():
    blocks = np.float32([[1, 2], [3, 4]])
    assert_allclose(extract("el_dahshan", np.kron(blocks, np.ones((8, 8))), side=16), [8, 16, 24, 32], 1e-6)


def test_histogram_by_hand():
    found = extract("histogram", [[-10.0, -10.0, 6.5, 22.0]])
    assert_array_equal(found, [0.5, *[0] * 15, 0.25, *[0] * 14, 0.25, -10, 22])


@pytest.mark.parametrize("scale", [1, 1 / 255, 1 / 65535])
def test_levels_on_a_bin_edge_go_to_the_upper_bin(scale):
    levels = np.arange(20, 20 + 225, dtype=np.float32)[None]
    assert_allclose(extract("histogram", levels * scale)[:32] * 225, [7] * 31 + [8], rtol=1e-6)


def test_ppca_is_pca_shrunk_by_the_noise():
    observations = np.random.default_rng(0).random((256, 5)) + np.linspace(0, 1, 256)[:, None]
    pca = PCA(1).fit(observations)
    expected = pca.transform(observations)[:, 0] * (1 - pca.noise_variance_ / pca.explained_variance_)
    assert_allclose(ppca_scores(observations), expected, atol=1e-12)
    assert_allclose(ppca_scores(observations[:, ::-1]), expected, atol=1e-12)


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("embedding", "radiomics", *OF_MASKS)])
def test_features_do_not_depend_on_where_arrays_lie_in_memory(method):
    image, clutter, vectors = np.random.default_rng(0).random((150, 133), np.float32), [], set()
    for offset in range(12):
        clutter.append(np.empty(4099 * offset + 1, np.uint8))
        moved = np.empty(image.size + offset, np.float32)[offset:].reshape(image.shape)
        moved[:] = image
        vectors.add(extract(method, moved).tobytes())
    assert len(vectors) == 1
