"""A study's options, read from the config."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from subband.cohorts.labels import healthy_label
from subband.errors import InputError, refuse
from subband.features.names import METHODS
from subband.features.registry import configured, find
from subband.features.sources import ImageFeatures
from subband.files import file_digest, model_file
from subband.images.preparation import Preparation
from subband.step import Step, plugin_file, with_absolute_plugin
from subband.studies.model import Model, load_model

USER_CLASSIFIERS = {
    "ridge": "kernel ridge regression",
    "logistic": "L2-regularised logistic regression",
    "svm": "a support vector machine with a radial kernel",
    "svm_linear": "a linear support vector machine",
    "svm_poly": "a support vector machine with a quadratic kernel",
    "naive_bayes": "Gaussian naive Bayes",
    "knn": "five nearest neighbours",
    "ann": "a neural network with ten hidden units",
    "forest": "a random forest of 200 trees",
    "class_core": "the nearest class mean",
}
KEPT_WITH_MODEL = ("classes", "columns", "mask_label", "positive")
EVERY_METHOD = "all"
SETTLED_BY_MODEL = ("features", "classifiers", "window", "resize", "channel", "region_size", "sensitivity", "test_site")


@dataclass(frozen=True)
class Saved:
    """What planning needs of a saved model that is to be scored."""

    file: Path
    digest: str
    plugin: Path | None
    classes: tuple[str, ...]
    preparation: Preparation
    sources: tuple[ImageFeatures, ...]
    of_volumes: bool
    score: tuple[float, ...]

    def load(self) -> Model:
        return load_model(self.file, self.plugin)


@dataclass(frozen=True)
class Study:
    name: str
    images: Path
    features: tuple[tuple[Step, ...], ...] = ()  # each as the methods that it joins; empty for the default
    classifiers: tuple[str, ...] = ()
    positive: str = ""
    masks: bool = False
    region_size: int | None = None
    resize: tuple[int, int] | None = None
    window: tuple[float, float] | Literal["image"] | None = None
    channel: str = ""  # if none is given, colour counts
    patient_pattern: str = ""
    audit: bool = True
    repeats: int | None = None
    classes: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)  # the header of each role that is named
    mask_label: int | str | None = None
    slices: bool = False  # a folder of DICOM slices is no volume
    trust_ids: bool = False
    covariates: tuple[str, ...] = ()
    sensitivity: float = 0  # that the threshold should give; 0 for the best balanced accuracy
    test_site: str = ""
    every_method: bool = False  # each one that applies, alone, besides `features`
    model: Saved | None = None  # is scored, and nothing is trained
    new_patients: bool = False  # their ids say nothing of the model's training
    synthetic: bool = False

    @property
    def listing_options(self) -> dict[str, Any]:
        names = ("masks", "patient_pattern", "region_size", "classes", "columns", "mask_label")
        series = self.model.of_volumes if self.model else False if self.slices else None
        return {name: getattr(self, name) for name in names} | {"series": series}

    def positive_of(self, labels: Sequence[str]) -> str:
        likely = [label for label in labels if label != healthy_label(labels)]
        return self.positive or (likely[0] if len(labels) == 2 else "")


def read_study(name: str, config: Mapping[str, Any]) -> Study:
    """From a config that passed the schema. Paths become absolute. Raises InputError for options that cannot work."""
    options = config["studies"][name]
    fields: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in options.items()}
    fields["images"] = Path(options["images"]).expanduser().absolute()
    named = options.get("features", ())
    fields["features"] = tuple(_joined_methods(each, config) for each in named if each != EVERY_METHOD)
    fields["every_method"] = EVERY_METHOD in named
    if "model" in fields:
        fields = _with_model(fields)
    elif "plugin" in fields:
        raise InputError("`plugin` goes with a saved `model`. In `features`, write file.py:function.")
    _check_options(study := Study(name, **fields))
    return study


def _with_model(fields: dict[str, Any]) -> dict[str, Any]:
    """The model settles how images are described, and its study's options stand in for those that are not given."""
    if given := [name for name in SETTLED_BY_MODEL if fields.get(name)]:
        raise InputError(f"a saved model is scored as it is, so `{given[0]}` cannot apply. Leave it out.")
    file, plugin = (
        path and Path(path).expanduser().absolute() for path in (fields["model"], fields.pop("plugin", None))
    )
    model = load_model(file := model_file(file), plugin)
    described = (tuple(model.classes), model.preparation, tuple(model.sources), model.of_volumes, tuple(model.score))
    kept = {name: each for name, each in model.options.items() if name != "columns" or fields["images"].is_file()}
    kept["classes"] = tuple(kept.get("classes", ()))
    settled = {"masks": bool(model.masked), "region_size": model.preparation.region_size}
    return kept | fields | settled | {"model": Saved(file, file_digest(file), plugin, *described)}


def _joined_methods(written: str, config: Mapping[str, Any]) -> tuple[Step, ...]:
    """`a+b` joins the features of two."""
    names = [with_absolute_plugin(written)] if plugin_file(written) else written.split("+")
    if len(names) > 1 and any(find(name).reduction for name in names):
        raise InputError(
            f"{written}: one of these has a fitted step of its own, so it cannot be joined. List them apart."
        )
    return tuple(configured(name, config) for name in names)


def _check_options(study: Study) -> None:
    problems = [
        f"unknown classifier {name!r}: use {', '.join(USER_CLASSIFIERS)}"
        for name in study.classifiers
        if name not in USER_CLASSIFIERS
    ]
    if isinstance(study.window, tuple) and study.window[0] >= study.window[1]:
        problems.append(f"the window {list(study.window)} must run from low to high")
    for name, times in Counter("+".join(each.short_name for each in joined) for joined in study.features).items():
        if times > 1:
            problems.append(f"two feature methods are called {name!r}: rename one")
    for method in (method for joined in study.features for method in joined):
        if plugin_file(method.name) and method.short_name in (*METHODS, "best", "majority", "table", "clinical"):
            problems.append(f"{method.name}: the name {method.short_name!r} is taken; rename the function")
    refuse(problems)
