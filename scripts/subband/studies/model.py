"""The chosen pipeline, refitted and saved in a file that runs no code when loaded; and labelling with it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from subband import __version__
from subband.arrays import Array
from subband.cohorts.cohort import FEATURE, FILE
from subband.errors import InputError
from subband.evaluation.extraction import Features
from subband.evaluation.training import fit_experiment
from subband.features.registry import probe_for
from subband.features.sources import ImageFeatures
from subband.files import atomic
from subband.images.preparation import Preparation
from subband.step import Step, plugin_file, step
from subband.studies.audit import explaining
from subband.studies.conclusion import Conclusion
from subband.studies.familiarity import Familiar, Spread
from subband.studies.preparation import preparation_for
from subband.studies.study import StudyAnalysis

FORMAT = 2
# All that a model file may hold beyond what skops trusts by itself. These names are part of the format.
TRUSTED = [
    "sklearn.tree._tree.Tree",  # see `_is_sound`
    "subband.models.classifiers.ClassCore",
    "subband.models.classifiers.EqualPriors",
    "subband.models.classifiers.KernelSVM",
    "subband.models.discriminant_power.DiscriminantPower",
    "subband.models.intensity_bins.IntensityBins",
    "subband.models.standardiser.MeanImputer",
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
    # Since format 2:
    format: int = 1
    familiar: Familiar | None = None
    verdict: str = ""
    explained_by: list[str] = field(default_factory=list)  # as phrases
    of_volumes: bool = False
    mask_label: int | str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # the header of each role that the study named
    table_columns: list[str] = field(default_factory=list)  # the features, if they were a table's

    @property
    def sources(self) -> list[ImageFeatures]:
        return [ImageFeatures(method, self.preparation, by_key=self.format > 1) for method in self.features]

    @property
    def likeness(self) -> ImageFeatures:
        return ImageFeatures(step("texture"), self.preparation)


def fit_model(analysis: StudyAnalysis, conclusion: Conclusion, features: Features) -> Model:
    study, cohort = analysis.study, features.cohorts[analysis.name]
    plan, facts = analysis.study_plan(cohort), cohort.with_role(FILE)
    winner, preparation = plan.candidates[conclusion.winner], preparation_for(study, cohort)
    likeness = features.matrix(analysis.name, [plan.likeness], np.flatnonzero(cohort.in_training))
    longer_sides, sources = facts[["width", "height"]].max(axis=1), winner.pipeline.image_features
    return Model(
        plan.design.task.class_names,
        preparation,
        tuple(source.method for source in sources),
        fit_experiment(winner, features, plan.seed),
        _all_or_none([bool(sample.mask) for sample in cohort.samples]),
        _all_or_none([bool(sample.region) for sample in cohort.samples]),
        sorted(set(facts["scale"])),
        [int(longer_sides.min()), int(longer_sides.max())],
        _probe(sources),
        FORMAT,
        Familiar.of(cohort, likeness, preparation.ignores_gain),
        conclusion.verdict,
        [each.title for each in explaining(conclusion.checks)],
        bool((facts["slices"] > 1).any()),
        study.mask_label,
        dict(study.columns),
        list(cohort.with_role(FEATURE)),
    )


def _all_or_none(flags: list[bool]) -> bool | None:
    return flags[0] if len(set(flags)) == 1 else None


def save_model(path: str | Path, model: Model) -> None:
    import skops.io  # slow to import

    stored = vars(model) | {
        "familiar": model.familiar and asdict(model.familiar),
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
    if version not in range(1, FORMAT + 1):
        raise InputError(f"{path} has format {version}, and this Subband reads up to {FORMAT}. Upgrade Subband.")
    fields = {name: stored[name] for name in Model.__annotations__ if name in stored}
    fields["preparation"] = Preparation(**{"corrected": False} | stored["preparation"] | {"cleanup": ""})
    if familiar := stored.get("familiar"):
        fields["familiar"] = Familiar(**familiar | {"spread": Spread(**familiar["spread"])})
    fields["features"] = tuple(_feature_step(plugin, *each) for each in stored["features"])
    model = Model(**fields)
    forest = model.estimator[-1]
    if not all(_is_sound(each.tree_, forest.n_features_in_) for each in getattr(forest, "estimators_", ())):
        raise InputError(f"{path}: its forest is damaged. Run the study again.")
    now = _probe(model.sources)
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


def _probe(sources: Sequence[ImageFeatures]) -> Array:
    return np.concatenate(
        [np.empty(0, np.float32), *(source.extract(probe_for(source.method.name)) for source in sources)]
    )
