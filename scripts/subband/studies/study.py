"""A study's options, and the experiments that they ask for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from subband.cohorts.cohort import FILE, OWN_UNITS, Cohort
from subband.cohorts.labels import healthy_label
from subband.errors import InputError, refuse
from subband.evaluation.experiment import (
    MAJORITY,
    Design,
    Experiment,
    Pipeline,
    Plan,
    Protocol,
    Task,
    each_alone,
    leak_free,
)
from subband.evaluation.splits import KFold
from subband.features.names import METHODS
from subband.features.registry import configured, find
from subband.features.sources import ImageFeatures, TableColumns
from subband.images.preparation import Preparation
from subband.settings import Settings
from subband.step import Step, plugin_file, step, with_absolute_plugin

USER_CLASSIFIERS = {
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
# From this many images on, the defaults are one linear classifier and one repeat, so time grows linearly.
LARGE = 2000
# Facts of the files that should tell nothing about a class.
SHORTCUTS = (
    TableColumns("file_size", (FILE + "bytes",)),
    TableColumns("image_size", (FILE + "width", FILE + "height", FILE + "aspect")),
    TableColumns("mask_or_region_size", (FILE + "selected",)),
    TableColumns("file_format", (FILE + "format",)),
    TableColumns("bit_depth", (FILE + "depth",)),
    TableColumns("border", prefix=FILE + "border_"),
)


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
    channel: str = "luma"
    patient_pattern: str = ""
    audit: bool = True
    repeats: int | None = None
    synthetic: bool = False

    @property
    def listing_options(self) -> dict[str, Any]:
        return {"masks": self.masks, "patient_pattern": self.patient_pattern, "region_size": self.region_size}

    def preparation(self, cohort: Cohort) -> Preparation:
        # Hounsfield units and fractions of 255 have no common scale but each image's own range.
        mixed_units = (cohort.table[FILE + "scale"] == OWN_UNITS).nunique() > 1
        window = self.window or ("image" if mixed_units else None)
        return Preparation(self.channel, window, region_size=self.region_size, resize=self.resize)

    def pipelines(self, preparation: Preparation, images: int) -> list[Pipeline]:
        return [
            pipeline_of(methods, preparation, step(classifier))
            for methods in self.features or default_methods()
            for classifier in self.classifiers or (("logistic",) if images >= LARGE else ("logistic", "svm"))
        ]

    def positive_of(self, labels: Sequence[str]) -> str:
        likely = [label for label in labels if label != healthy_label(labels)]
        return self.positive or (likely[0] if len(labels) == 2 else "")


def read_study(name: str, config: Mapping[str, Any]) -> Study:
    """From a config that passed the schema. Paths become absolute. Raises InputError for options that cannot work."""
    options = config["studies"][name]
    fields: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in options.items()}
    fields["images"] = Path(options["images"]).expanduser().absolute()
    fields["features"] = tuple(_joined_methods(each, config) for each in options.get("features", ()))
    _check_options(study := Study(name, **fields))
    return study


def default_methods() -> list[tuple[Step, ...]]:
    return [(step(name),) for name in METHODS if not find(name).is_optional]


def pipeline_of(methods: Sequence[Step], preparation: Preparation, classifier: Step) -> Pipeline:
    sources = tuple(ImageFeatures(method, preparation) for method in methods)
    return Pipeline(sources, classifier, find(methods[0].name).reduction, balanced=True)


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
        if plugin_file(method.name) and method.short_name in (*METHODS, "best", "majority", "table"):
            problems.append(f"{method.name}: the name {method.short_name!r} is taken; rename the function")
    refuse(problems)


@dataclass(frozen=True)
class StudyPlan:
    candidates: list[Experiment]
    by_image: list[Experiment]  # the candidates again, under a split that ignores patients
    shortcuts: list[Experiment]
    majority: Experiment
    seed: int

    @property
    def design(self) -> Design:
        return self.majority.design

    @property
    def plan(self) -> Plan:
        return Plan((*self.candidates, *self.by_image, *self.shortcuts, self.majority), self.seed)


@dataclass(frozen=True)
class StudyAnalysis:
    study: Study
    settings: Settings

    datasets = ()
    modules = (__name__,)

    @property
    def name(self) -> str:
        return self.study.name

    @property
    def folder(self) -> str:
        return f"studies/{self.name}"

    def plan(self, cohorts: Mapping[str, Cohort]) -> Plan:
        return self.study_plan(cohorts[self.name]).plan

    def outline(self, images: int = 0) -> Plan:
        return self.plan_of(self.study.pipelines(Preparation(), images), [], images, can_inflate=True).plan

    def study_plan(self, cohort: Cohort) -> StudyPlan:
        pipelines = self.study.pipelines(self.study.preparation(cohort), len(cohort))
        shortcuts = [
            each for each in SHORTCUTS if each.name != "mask_or_region_size" or cohort.table[FILE + "selected"].any()
        ]
        labels, can_inflate = list(cohort.images_by_label), cohort.group_count < len(cohort)
        return self.plan_of(pipelines, labels, len(cohort), can_inflate, shortcuts)

    def plan_of(
        self,
        pipelines: Sequence[Pipeline],
        labels: Sequence[str],
        images: int,
        can_inflate: bool,
        shortcuts: Sequence[TableColumns] = SHORTCUTS,
    ) -> StudyPlan:
        study, settings = self.study, self.settings
        repeats = study.repeats or (1 if images >= LARGE else settings.repeats)
        task = Task(study.name, study.name, each_alone(*labels), study.positive_of(labels))
        sound = Design(task, leak_free(settings.folds, repeats))
        unsound = Design(task, Protocol("split_by_image", KFold(settings.folds, by_patient=False), repeats))
        trees = [Pipeline((source,), step("tree"), scaled=False, balanced=True) for source in shortcuts]
        return StudyPlan(
            [Experiment(sound, pipeline) for pipeline in pipelines],
            [Experiment(unsound, pipeline) for pipeline in pipelines if study.audit and can_inflate],
            [Experiment(sound, pipeline) for pipeline in trees if study.audit],
            Experiment(sound, MAJORITY),
            settings.seed,
        )
