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


def test_channels_go_side_by_side_and_slices_are_averaged():
    scan = Scan(VALUES, RGB, full_scale=255)
    expected = [np.mean([extract("hh", plane) for plane in channel], axis=0) for channel in VALUES]
    assert extract("hh", scan) == pytest.approx(np.ravel(expected))
    assert feature_names("hh", scan)[1:3] == ["red_uniformity", "green_entropy"]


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
