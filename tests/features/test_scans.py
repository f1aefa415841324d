"""A method that takes one grey picture is lifted over channels, slices and masks."""

from dataclasses import replace

import numpy as np
import pytest

from subband import extract, feature_names
from subband.features import cache, registry
from subband.features.method import Takes, Weights
from subband.features.sources import ImageFeatures
from subband.images.preparation import Preparation, cropped
from subband.images.scan import RGB, Scan
from subband.step import step

VALUES = np.random.default_rng(0).integers(256, size=(3, 2, 24, 32), dtype=np.uint8)


def test_colour_is_reduced_to_luma_and_slices_are_averaged():
    scan = Scan(VALUES, RGB, full_scale=255)
    expected = np.average([extract("hh", plane / 255) for plane in scan.levels()], axis=0)
    assert extract("hh", scan) == pytest.approx(expected, rel=0.02)
    assert feature_names("hh", scan) == ["entropy", "uniformity"]


@pytest.mark.parametrize("thick", [0, 1, 2])
def test_slices_run_across_the_thick_axis_and_hold_the_mask(thick):
    values, mask = np.zeros((30, 16, 16)), np.zeros((30, 16, 16), bool)
    values[20], values[21], mask[20, 2:14, 2:14], mask[21, 8, 8] = 0.25, 0.75, True, True
    spacing = tuple(np.roll([5.0, 1, 1], thick))
    scan = Scan(np.moveaxis(values, 0, thick)[None], mask=np.moveaxis(mask, 0, thick), spacing=spacing, units="HU")
    assert extract(lambda image: [image.mean(), *image.shape], scan).tolist() == [0.25, 12, 12]


def test_a_method_that_takes_no_mask_sees_only_what_is_inside():
    mask = np.pad(np.ones((1, 8, 12), bool), ((1, 0), (8, 8), (10, 10)))
    scan = Scan(VALUES[:1], mask=mask, full_scale=255)
    assert extract("histogram", scan) == pytest.approx(extract("histogram", VALUES[0, 1, 8:16, 10:22]))


def test_a_crop_keeps_its_place_in_the_patient():
    scan = Scan(VALUES, RGB, spacing=(3, 0.5, 0.25), origin=(10, 20, 30))
    assert cropped(scan, np.s_[1:, 4:, 8:]).origin == (12, 22, 33)


def test_the_cache_key_follows_a_methods_weights_and_libraries(monkeypatch):
    def key(revision, libraries):
        weights = Weights(print, lambda: revision)
        method = replace(registry.find("hh"), weights=weights, takes=Takes(libraries=libraries))
        monkeypatch.setattr(cache, "find", lambda name: method)
        return cache.cache_key.__wrapped__(ImageFeatures(step("hh"), Preparation()))

    assert len({key("one", ()), key("one", ()), key("two", ()), key("one", ("pytest",))}) == 3
