"""The chosen pipeline, refitted and saved in a file that runs no code when loaded; and labelling with it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from subband import __version__
from subband.arrays import Array
from subband.cohorts.cohort import FILE
from subband.errors import InputError
from subband.evaluation.experiment import Experiment
from subband.evaluation.extraction import Features
from subband.evaluation.training import fit_experiment
from subband.features.registry import extract, probe_image
from subband.files import atomic
from subband.images.preparation import Preparation
from subband.step import Step, plugin_file, step

FORMAT = 1
# All that a model file may hold beyond what skops trusts by itself. These names are part of the format.
TRUSTED = [
    "sklearn.tree._tree.Tree",  # see `_is_sound`
    "subband.models.classifiers.ClassCore",
    "subband.models.classifiers.EqualPriors",
    "subband.models.classifiers.KernelSVM",
    "subband.models.discriminant_power.DiscriminantPower",
    "subband.models.intensity_bins.IntensityBins",
    "subband.models.standardiser.Standardiser",
]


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


def fit_model(winner: Experiment, features: Features, seed: int) -> Model:
    task, sources = winner.design.task, winner.pipeline.image_features
    cohort, methods = features.cohorts[task.cohort], tuple(source.method for source in sources)
    facts = cohort.with_role(FILE)
    longer_sides = facts[["width", "height"]].max(axis=1)
    return Model(
        task.class_names,
        sources[0].preparation,
        methods,
        fit_experiment(winner, features, seed),
        _all_or_none([bool(sample.mask) for sample in cohort.samples]),
        _all_or_none([bool(sample.region) for sample in cohort.samples]),
        sorted(set(facts["scale"])),
        [int(longer_sides.min()), int(longer_sides.max())],
        _probe(methods),
    )


def _all_or_none(flags: list[bool]) -> bool | None:
    return flags[0] if len(set(flags)) == 1 else None


def save_model(path: str | Path, model: Model) -> None:
    import skops.io  # slow to import

    stored = vars(model) | {
        "format": FORMAT,
        "subband": __version__,
        "preparation": {key: value for key, value in asdict(model.preparation).items() if key != "cleanup"},
        "features": [[each.short_name, bool(plugin_file(each.name)), each.parameters] for each in model.features],
    }
    with atomic(path) as scratch:
        skops.io.dump(stored, scratch)


def load_model(path: Path, plugin: Path | None = None) -> Model:
    """The file names a user's method but never runs it: the code comes from `plugin`, which the caller gives."""
    import skops.io

    if not path.is_file():
        raise InputError(f"{path}: no saved model. Give the folder that `subband run --out` wrote.")
    try:
        stored = skops.io.load(path, trusted=TRUSTED)
        version = stored["format"]
    except Exception as error:  # skops raises many kinds for a damaged or foreign file
        raise InputError(f"{path}: not a Subband model, or damaged ({error}). Run the study again.") from error
    if version != FORMAT:
        raise InputError(f"{path} has format {version}, and this Subband reads {FORMAT}. Upgrade Subband.")
    fields = {name: stored[name] for name in Model.__annotations__}
    fields["preparation"] = Preparation(**stored["preparation"] | {"cleanup": ""})
    fields["features"] = tuple(_feature_step(plugin, *each) for each in stored["features"])
    model = Model(**fields)
    forest = model.estimator[-1]
    if not all(_is_sound(each.tree_, forest.n_features_in_) for each in getattr(forest, "estimators_", ())):
        raise InputError(f"{path}: its forest is damaged. Run the study again.")
    now = _probe(model.features)
    if now.shape != model.probe.shape or np.linalg.norm(now - model.probe) > 0.01 * np.linalg.norm(model.probe):
        raise InputError(f"{path}: its feature method has changed since it was trained. Run the study again.")
    return model


def _is_sound(tree: Any, features: int) -> bool:
    """scikit-learn follows a tree's indices without checking them."""
    forks = np.flatnonzero(tree.children_left != -1)
    children, columns = np.array([tree.children_left, tree.children_right])[:, forks], tree.feature[forks]
    return bool(((children > forks) & (children < tree.node_count) & (columns >= 0) & (columns < features)).all())


def _feature_step(plugin: Path | None, name: str, is_users: bool, parameters: dict[str, Any]) -> Step:
    if not name.isidentifier():
        raise InputError(f"the model names the feature method {name!r}, which cannot be one")
    if is_users and not plugin:
        raise InputError(f"the model uses your own method {name!r}: add --plugin with the file that defines it")
    return step(f"{plugin}:{name}" if is_users else name, **parameters)


def _probe(features: Sequence[Step]) -> Array:
    return np.concatenate([extract(each.name, probe_image(), **each.parameters) for each in features])
