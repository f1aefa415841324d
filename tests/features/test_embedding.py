import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from subband.errors import InputError
from subband.features import embedding
from subband.features.registry import extract, feature_names, find, probe_image

needs_torch = pytest.mark.skipif(not find("embedding").is_installed, reason="the embedding extra is not installed")
MEAN, DEVIATION = [0.4, 0.5, 0.6], [0.2, 0.3, 0.4]


def saved(folder, config, **sizes):
    import transformers

    transformers.set_seed(0)
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    settings = {"image_mean": MEAN, "image_std": DEVIATION, **sizes}
    (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    return model


@pytest.fixture(scope="module")
def vit(tmp_path_factory):
    from transformers import Dinov2Config

    folder = tmp_path_factory.mktemp("vit")
    config = Dinov2Config(hidden_size=8, num_hidden_layers=1, num_attention_heads=2, image_size=28)
    crop = {"do_center_crop": True, "crop_size": {"height": 28, "width": 28}}
    return str(folder), saved(folder, config, size={"shortest_edge": 32}, **crop)


def in_new_process(code, **environment):
    """The hub's client reads its settings when it is imported."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    environment = inherited | {"PYTHONPATH": os.pathsep.join(sys.path), "no_proxy": "*"} | environment
    code = f"from subband.features import embedding; {code}"
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=60)


@pytest.fixture
def dead_hub(tmp_path):
    """Settings for an empty cache, and a hub at a loopback port that we hold and that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{held.getsockname()[1]}"}


@needs_torch
def test_gives_the_first_token_and_the_mean_of_the_rest(vit):
    import torch

    folder, model = vit
    image = probe_image()[:28, :28]
    pixels = np.stack([(image - mean) / deviation for mean, deviation in zip(MEAN, DEVIATION, strict=True)])
    tokens = model(torch.tensor(pixels[None])).last_hidden_state[0].detach().numpy()
    expected = [*tokens[0], *tokens[1:].mean(0)]
    np.testing.assert_allclose(extract("embedding", image, backbone=folder), expected, atol=1e-5)
    assert len(set(feature_names("embedding", backbone=folder))) == 16


@needs_torch
def test_a_convolutional_backbone_gives_one_value_per_channel(tmp_path):
    from transformers import ResNetConfig

    saved(tmp_path, ResNetConfig(embedding_size=4, hidden_sizes=[8, 12], depths=[1, 1]), size=32)
    for image in (probe_image(), np.zeros((1, 1)), np.full((3, 500), -1000.0)):
        assert extract("embedding", image, backbone=str(tmp_path)).shape == (12,)


@needs_torch
@pytest.mark.parametrize(("gain", "offset"), [(4095 / 65535, 0), (255, 0), (2000, -1024)])
def test_other_scales_are_stretched_to_the_usual_one(vit, gain, offset):
    image = (probe_image() - probe_image().min()) / np.ptp(probe_image())
    usual, scaled = (extract("embedding", x, backbone=vit[0]) for x in (image, gain * image + offset))
    np.testing.assert_allclose(scaled, usual, atol=1e-4)


@needs_torch
def test_the_edge_of_a_long_image_counts(vit):
    image = np.full((40, 200), 0.5, np.float32)
    before = extract("embedding", image, backbone=vit[0])
    image[:, :8] = 1
    assert np.abs(extract("embedding", image, backbone=vit[0]) - before).max() > 1e-3


@needs_torch
def test_a_folder_without_safetensors_and_a_wrong_path_are_refused(tmp_path):
    for name in ("config.json", "preprocessor_config.json", "pytorch_model.bin"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"lacks model\.safetensors"):
        embedding.obtain(str(tmp_path), offline=True)
    with pytest.raises(InputError, match="is no folder"):
        embedding.obtain(str(tmp_path / "typo"), offline=True)


@needs_torch
@pytest.mark.parametrize(
    ("offline", "variable", "cause"), [(True, "0", "offline"), (False, "1", "offline"), (False, "0", "cannot download")]
)
def test_weights_that_cannot_be_had_are_unavailable(dead_hub, offline, variable, cause):
    run = in_new_process(f"embedding.obtain('some/model', {offline})", HF_HUB_OFFLINE=variable, **dead_hub)
    last = run.stderr.splitlines()[-1]
    assert last.startswith("subband.errors.Unavailable")
    assert cause in last


@needs_torch
def test_cached_weights_need_neither_the_hub_nor_torch_to_be_found(dead_hub, tmp_path):
    model = tmp_path / "hub" / "models--some--model"
    for path in (model / "refs" / "main", *(model / "snapshots" / "abc" / file for file in embedding.FILES)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("abc")
    code = "import sys; embedding.obtain('some/model', False); print('torch' in sys.modules)"
    assert in_new_process(code, **dead_hub).stdout == "False\n"


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[embedding\]"'):
        extract("embedding", probe_image(), backbone="some/model")
