"""A pretrained network's summary of the image. Needs the optional extra `embedding`."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from subband.arrays import Array, Image, Vector
from subband.errors import InputError, Unavailable
from subband.features.method import Takes, Weights
from subband.files import folder_state
from subband.transforms.resampling import resampled

SUMMARY = "the pooled last layer of a frozen, pretrained vision network (by default DINOv2-small)"
CITATION = (
    "Oquab M et al. DINOv2: learning robust visual features without supervision. "
    "Transactions on Machine Learning Research, 2024. arXiv:2304.07193"
)

TAKES = Takes(colour=True, settings=("backbone",), libraries=("torch", "transformers"))

DEFAULT_BACKBONE = "facebook/dinov2-small"
FILES = ("config.json", "preprocessor_config.json", "model.safetensors")
HUB_TIMEOUT = 5  # seconds
# The brightest level of a 12-bit image in a 16-bit file: as it stands, it would look black to the network.
DIM = 1 / 16


class Network(NamedTuple):
    model: Any
    side: int  # of the square input, in pixels
    mean: Array  # per channel, axes (channel, 1, 1)
    deviation: Array


def describe(image: Image, backbone: str = DEFAULT_BACKBONE) -> Vector:
    """A transformer's first token and the mean of its others, or a convolutional network's mean map."""
    network = _load(backbone)
    import torch

    pixels = (_picture(image, network.side) - network.mean) / network.deviation
    with torch.inference_mode():
        last = network.model(pixel_values=torch.from_numpy(pixels[None])).last_hidden_state[0].numpy()
    return last.mean((1, 2)) if last.ndim == 3 else np.concatenate([last[0], last[1:].mean(0)])


def names(backbone: str = DEFAULT_BACKBONE) -> list[str]:
    return [f"unit{index}" for index in range(len(describe(np.zeros((1, 1), np.float32), backbone)))]


def revision(backbone: str = DEFAULT_BACKBONE) -> str:
    """The hub's commit, which names its snapshot's folder; or the state of a folder of the user's."""
    folder = _folder(backbone)
    return "" if not folder else folder_state(folder) if Path(backbone).expanduser().is_dir() else folder.name


def obtain(backbone: str, offline: bool) -> None:
    """Download the backbone to the hub's cache, unless it is there already or is a folder."""
    if _folder(backbone):
        return
    from huggingface_hub import constants, hf_hub_download, model_info
    from huggingface_hub.utils import httpx

    remedy = f"name as the backbone a folder that holds {', '.join(FILES)}"
    if offline or constants.HF_HUB_OFFLINE:
        raise Unavailable(f"{backbone} is not downloaded, and this run is offline: go online, or {remedy}")
    try:
        # One try with a short limit, since the download itself waits and retries for minutes.
        model_info(backbone, timeout=HUB_TIMEOUT)
        for file in FILES:
            hf_hub_download(backbone, file)
    except (OSError, httpx.HTTPError) as error:
        cause = str(error).partition("\n")[0]
        raise Unavailable(f"cannot download {backbone} ({cause}): check the name, or {remedy}") from error


WEIGHTS = Weights(obtain, revision)


def _folder(backbone: str) -> Path | None:
    """Where the backbone's files are on this machine, if they are. Makes no network call."""
    if not all(map(find_spec, TAKES.libraries)):
        raise InputError('the `embedding` method needs torch and transformers: pip install ".[embedding]"')
    if (folder := Path(backbone).expanduser()).is_dir():
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            raise InputError(f"{folder} lacks {', '.join(missing)}: save the model and its image processor there")
        return folder
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(backbone, file) for file in FILES]
    except ValueError as error:
        raise InputError(f"the backbone {backbone} is no folder, and no name like {DEFAULT_BACKBONE}") from error
    return Path(str(cached[0])).parent if all(isinstance(path, str) for path in cached) else None


@cache
def _load(backbone: str) -> Network:
    obtain(backbone, offline=False)
    folder = _folder(backbone)
    assert folder
    from transformers import AutoModel, logging

    # A classifier's checkpoint has a head that goes unused, which is no cause for a warning.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model = AutoModel.from_pretrained(
        folder, local_files_only=True, use_safetensors=True, trust_remote_code=False, dtype="float32"
    )
    settings = json.loads((folder / "preprocessor_config.json").read_bytes())
    size = (settings.get("do_center_crop") and settings.get("crop_size")) or settings["size"]
    side = size if isinstance(size, int) else size.get("height") or size["shortest_edge"]
    mean, deviation = (np.array(settings[key], np.float32)[:, None, None] for key in ("image_mean", "image_std"))
    return Network(model.eval(), side, mean, deviation)


def _picture(image: Image, side: int) -> Image:
    """The whole image as a square of levels in 0..1, stretched to that range unless it suits it already."""
    low, high = float(image.min()), float(image.max())
    if low >= 0 and DIM < high <= 1:
        low, high = 0, 1
    planes = np.stack([resampled(plane, side, side) for plane in image.reshape(-1, *image.shape[-2:])])
    return np.clip((planes - low) / ((high - low) or np.inf), 0, 1)
