import numpy as np
import pytest

from subband import InputError, extract
from subband.features.cache import code_of
from subband.features.sources import ImageFeatures
from subband.images.preparation import Preparation
from subband.step import step

DARK, BRIGHT = np.full((8, 8), 0.1, np.float32), np.full((8, 8), 0.9, np.float32)


def test_a_dict_is_matched_by_its_keys():
    def method(image):
        values = {"b": 2, "a": 1}
        return dict(reversed(values.items())) if image.mean() > 0.8 else values

    assert extract(method, DARK).tolist() == extract(method, BRIGHT).tolist() == [2, 1]
    with pytest.raises(InputError, match="for some images only"):
        extract(lambda image: {"a" if image.mean() > 0.8 else "b": 1}, BRIGHT)


def test_an_edit_to_a_helper_changes_the_cache_key(tmp_path):
    keys = []
    for version in "12":  # in two folders, since a process reads each file once
        (folder := tmp_path / version).mkdir()
        (folder / "mine.py").write_text("def method(image):\n    import my_helper\n    return [my_helper.GAIN]\n")
        (folder / "my_helper.py").write_text(f"GAIN = {version}\n")
        keys.append(code_of(source := ImageFeatures(step(f"{folder}/mine.py:method"), Preparation())))
    assert keys[0] != keys[1]
    assert source.extract(DARK).tolist() in ([1], [2])
