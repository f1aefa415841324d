"""What to evaluate, as plain values: papers, studies and the comparison all speak in these."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from subband.arrays import Array
from subband.cohorts.cohort import Cohort
from subband.evaluation.splits import KFold, Splitter
from subband.features.sources import FeatureSource, ImageFeatures, TableColumns
from subband.images.preparation import Preparation
from subband.step import Step, spelled, step

LEAK_FREE = "leak_free"
RIDGE = step("ridge")
SAVED = "saved"  # a classifier that is read from its parameter `file`, and not fitted


@dataclass(frozen=True)
class Task:
    """Which images of a cohort to tell apart."""

    name: str
    cohort: str
    # Each class with the labels that it pools.
    classes: tuple[tuple[str, tuple[str, ...]], ...]
    positive: str = ""  # of two classes; the second if empty
    # Each repeat draws at most this many images of a label.
    sizes: tuple[tuple[str, int], ...] = ()
    needs_every_class: bool = True

    @property
    def class_names(self) -> list[str]:
        return [name for name, _ in self.classes]

    @property
    def positive_class(self) -> int:
        return self.class_names.index(self.positive) if self.positive else 1

    @cached_property
    def class_of(self) -> dict[str, int]:
        return {label: number for number, (_, labels) in enumerate(self.classes) for label in labels}

    def rows(self, cohort: Cohort) -> Array:
        """The rows that cross-validation may see: never those of a given test split."""
        return np.flatnonzero(np.isin(cohort.labels, list(self.class_of)) & cohort.in_training)

    def classes_at(self, cohort: Cohort, rows: Array) -> Array:
        return np.array([self.class_of[label] for label in cohort.labels[rows].tolist()], int)

    def can_run(self, cohorts: Mapping[str, Cohort]) -> bool:
        present = cohorts[self.cohort].images_by_label.keys() if self.cohort in cohorts else set()
        return bool(present) and all(present & set(labels) for _, labels in self.classes if self.needs_every_class)


def each_alone(*labels: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """Classes that pool nothing."""
    return tuple((label, (label,)) for label in labels)


@dataclass(frozen=True)
class Protocol:
    name: str
    splitter: Splitter
    repeats: int
    # The rows that the reduction is fitted on; a number means that many of each class. Only "train" is sound.
    selection: Literal["train", "all"] | int = "train"
    shuffle: bool = False  # patients exchange their labels; see `shuffle_labels`
    by_site: bool = False  # the splitter takes each site for one patient

    def __post_init__(self) -> None:
        if self.name == LEAK_FREE and not (self.selection == "train" and self.splitter.by_patient):
            raise ValueError(f"{self} is not leak-free")

    @property
    def full_name(self) -> str:
        details = {name: value for name, value in vars(self).items() if name not in ("name", "splitter")}
        return spelled(self.name, vars(self.splitter) | details)


def leak_free(folds: int, repeats: int) -> Protocol:
    return Protocol(LEAK_FREE, KFold(folds, by_patient=True), repeats)


@dataclass(frozen=True)
class Pipeline:
    """Features (joined, if several), and then the fitted steps: reduction, scaling, classifier."""

    features: tuple[FeatureSource, ...]
    classifier: Step
    reduction: Step | None = None
    scaled: bool = True
    balanced: bool = False
    imputed: bool = False  # missing values are filled in first; not together with a reduction
    calibration: Step | None = None  # its parameters are those of `Calibrated`

    @property
    def method(self) -> str:
        return "+".join(source.name for source in self.features)

    @property
    def image_features(self) -> list[ImageFeatures]:
        return [source for source in self.features if isinstance(source, ImageFeatures)]

    @property
    def steps(self) -> tuple[Step, ...]:
        classifier = step(self.classifier.name, **self.classifier.parameters, balanced=self.balanced)
        return (
            *filter(None, [self.reduction]),
            *[step("impute")] * self.imputed,
            *[step("standardise")] * self.scaled,
            classifier,
        )


MAJORITY = Pipeline((TableColumns("majority"),), step("majority"), scaled=False)


@dataclass(frozen=True)
class Design:
    """Experiments of one design share their folds."""

    task: Task
    protocol: Protocol


@dataclass(frozen=True)
class Experiment:
    design: Design
    pipeline: Pipeline

    @property
    def folder(self) -> str:
        """Below predictions/."""
        return "+".join(source.name for source in self.pipeline.image_features) or "table"

    @property
    def name(self) -> str:
        """Within that folder's files."""
        task, pipeline = self.design.task, self.pipeline
        features = "+".join(
            Extraction(task.cohort, each).name if isinstance(each, ImageFeatures) else f"{task.cohort}/{each.name}"
            for each in pipeline.features
        )
        steps = "+".join(
            spelled(each.name, each.parameters) for each in (*pipeline.steps, pipeline.calibration) if each
        )
        return "/".join((features, task.name, self.design.protocol.full_name, steps))


class Extraction(NamedTuple):
    """One feature method on one cohort's images."""

    cohort: str
    source: ImageFeatures

    @property
    def folder(self) -> str:
        """Below features/."""
        return self.source.name

    @property
    def name(self) -> str:
        """Within that folder's files, such as `ddsm.gain-255/hh.level-2`."""
        method, preparation = self.source.method, self.source.preparation
        changed = {key: value for key, value in vars(preparation).items() if value != getattr(Preparation, key)}
        changed["cleanup"] = preparation.cleanup.partition(":")[2]
        return f"{spelled(self.cohort, changed)}/{spelled(method.short_name, method.parameters)}"


@dataclass(frozen=True)
class Plan:
    """All the work of one analysis."""

    experiments: tuple[Experiment, ...]
    seed: int
    timed: tuple[Extraction, ...] = ()
    also_extracted: tuple[Extraction, ...] = ()  # of all the images that the experiments use

    @cached_property
    def designs(self) -> list[Design]:
        return list(dict.fromkeys(experiment.design for experiment in self.experiments))

    @cached_property
    def cohorts(self) -> list[str]:
        return sorted({design.task.cohort for design in self.designs})

    @cached_property
    def extractions(self) -> dict[Extraction, set[str]]:
        """Each with the labels of the images that need it."""
        needed: dict[Extraction, set[str]] = defaultdict(set)
        for experiment in self.experiments:
            task = experiment.design.task
            for source in experiment.pipeline.image_features:
                needed[Extraction(task.cohort, source)].update(task.class_of)
        for extraction in self.also_extracted:
            needed[extraction].update(label for design in self.designs for label in design.task.class_of)
        return dict(needed)

    def as_far_as(self, cohorts: Mapping[str, Cohort], lacking: Collection[str] = ()) -> "Plan":
        """Without what has no data, or needs one of the `lacking` methods."""
        can_run = {design: design.task.can_run(cohorts) for design in self.designs}
        experiments = tuple(
            each
            for each in self.experiments
            if can_run[each.design] and not any(source.name in lacking for source in each.pipeline.features)
        )
        needed = Plan(experiments, self.seed).extractions
        return replace(self, experiments=experiments, timed=tuple(each for each in self.timed if each in needed))
