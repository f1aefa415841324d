"""A saved model: what it holds, and saving and loading it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from subband import __version__
from subband.arrays import Array
from subband.errors import InputError
from subband.features.registry import probe_for
from subband.features.sources import ImageFeatures
from subband.images.preparation import Preparation
from subband.models.stored import read_stored, write_stored
from subband.step import Step, plugin_file, step
from subband.studies.familiarity import Familiar, Spread
from subband.studies.seen import Seen


@dataclass(frozen=True)
class Model:
    classes: list[str]
    preparation: Preparation
    features: tuple[Step, ...]
    estimator: Any
    # What the training images were like, so that new ones can be held to the same. None means some of each.
    masked: bool | None
    with_regions: bool | None
    scales: list[str]
    sides: list[int]  # the least and the greatest of the images' longer sides
    # The features of a fixed image: they show whether a method still computes what it did.
    probe: Array
    # Since format 2:
    format: int = 1
    familiar: Familiar | None = None
    seen: Seen | None = None
    verdict: str = ""
    explained_by: list[str] = field(default_factory=list)  # as phrases
    score: list[float] = field(default_factory=list)  # its study's balanced accuracy, with the interval
    of_volumes: bool = False
    options: dict[str, Any] = field(default_factory=dict)  # those of its study that say how to read a cohort
    table_columns: list[str] = field(default_factory=list)  # the features, if they were a table's

    @property
    def sources(self) -> list[ImageFeatures]:
        return [ImageFeatures(method, self.preparation, by_key=self.format > 1) for method in self.features]

    @property
    def likeness(self) -> ImageFeatures:
        return ImageFeatures(step("texture"), self.preparation)


def save_model(path: str | Path, model: Model) -> None:
    plain = {
        "familiar": model.familiar and asdict(model.familiar),
        "seen": model.seen and asdict(model.seen),
        "subband": __version__,
        "preparation": {key: value for key, value in asdict(model.preparation).items() if key != "cleanup"},
        "features": [[each.short_name, bool(plugin_file(each.name)), each.parameters] for each in model.features],
    }
    write_stored(path, vars(model) | plain)


def load_model(path: Path, plugin: Path | None = None) -> Model:
    """The file names a user's method but never runs it: the code comes from `plugin`, which the caller gives."""
    stored = read_stored(path)
    fields = {name: stored[name] for name in Model.__annotations__ if name in stored}
    fields["preparation"] = Preparation(**{"corrected": False} | stored["preparation"] | {"cleanup": ""})
    if familiar := stored.get("familiar"):
        fields["familiar"] = Familiar(**familiar | {"spread": Spread(**familiar["spread"])})
    if seen := stored.get("seen"):
        fields["seen"] = Seen(**seen)
    fields["features"] = tuple(_feature_step(plugin, *each) for each in stored["features"])
    model = Model(**fields)
    now = probe(model.sources)
    if now.shape != model.probe.shape or np.linalg.norm(now - model.probe) > 0.01 * np.linalg.norm(model.probe):
        raise InputError(f"{path}: its feature method has changed since it was trained. Run the study again.")
    return model


def _feature_step(plugin: Path | None, name: str, is_users: bool, parameters: dict[str, Any]) -> Step:
    if not name.isidentifier():
        raise InputError(f"the model names the feature method {name!r}, which cannot be one")
    if is_users and not plugin:
        raise InputError(f"the model uses your own method {name!r}: add --plugin with the file that defines it")
    return step(f"{plugin}:{name}" if is_users else name, **parameters)


def probe(sources: Sequence[ImageFeatures]) -> Array:
    return np.concatenate(
        [np.empty(0, np.float32), *(source.extract(probe_for(source.method.name)) for source in sources)]
    )
