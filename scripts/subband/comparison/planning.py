"""Which methods meet on which cohorts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from subband.cohorts.cohort import FILE, Cohort
from subband.datasets.registry import DATASETS, dataset
from subband.errors import refuse
from subband.evaluation.experiment import MAJORITY, RIDGE, Design, Experiment, Pipeline, Plan, Task, leak_free
from subband.features.registry import configured, find
from subband.images.preparation import Preparation
from subband.papers.declaration import Planner, preparation
from subband.settings import Settings
from subband.step import Step, step
from subband.studies.options import Study
from subband.studies.preparation import all_have_masks, channels_of, default_methods, preparation_for
from subband.studies.study import calibrated, pipeline_of

DESIGN, UNTOUCHED, UNSCORED, ADDED = "design", "untouched", "unranked", "added"
DEFAULT = "default"  # the features that a study joins unless it is told otherwise


@dataclass(frozen=True)
class ComparedCohort:
    title: str
    cohort: str
    # `texture` was designed on the DESIGN cohorts, and frozen before it met the UNTOUCHED ones.
    role: str
    labels: tuple[str, ...] = ()  # all that there are, if empty


COMPARED = (
    ComparedCohort("STARE", "stare_diagnoses", DESIGN),
    ComparedCohort("DDSM", "ddsm", DESIGN),
    ComparedCohort("emphysema patches", "emphysema_patches", DESIGN),
    ComparedCohort("Sunnybrook", "sunnybrook", UNTOUCHED),
    ComparedCohort("MIAS lesions", "mias_regions", UNTOUCHED, ("benign", "malignant")),
    ComparedCohort("emphysema slices", "emphysema_slices", UNTOUCHED),
    # Two normal brains are too few to rank methods by, and its other classes have one patient each.
    ComparedCohort("AANLIB", "aanlib", UNSCORED, ("normal", "alzheimer")),
)
# Each method meets logistic regression, and a paper's method also the paper's classifier, as (name, scaled).
PAPERS_CLASSIFIERS = {
    "dwt_gabor": (step("svm_poly"), True),
    "dwt_dwt": (step("svm_poly"), True),
    "dwt_swt": (step("class_core"), False),
    "wavelet_histogram": (step("knn", k=1), False),
    "dct_dpa": (step("svm_linear"), True),
    "hh": (step("svm_poly"), True),
    "gabor": (step("svm_poly"), True),
    "el_dahshan": (step("knn", k=1), False),
    "saritha": (step("knn", k=1), False),
    "sorensen": (step("knn_intersection"), False),
}


@dataclass(frozen=True)
class CohortExperiments:
    compared: ComparedCohort
    entries: Mapping[tuple[str, str], Experiment]  # by (features, classifier)
    shuffled: Experiment  # `texture` on shuffled labels


@dataclass(frozen=True)
class Comparison:
    settings: Settings
    methods: tuple[tuple[Step, ...], ...]  # each as the features that it joins; `texture` is the first
    added: tuple[Study, ...] = ()  # their cohorts are compared too, as those studies prepare and group them

    name = folder = "comparison"
    datasets = DATASETS
    modules = (__name__, *(f"subband.datasets.{name}" for name in DATASETS))

    def by_cohort(self, cohorts: Mapping[str, Cohort]) -> list[CohortExperiments]:
        """Of the cohorts that have two patients of each class."""
        planner = Planner(self.settings, cohorts)
        held: dict[str, CohortExperiments] = {}  # by checksum: one own sheet stands in for all of a data set's cohorts
        for compared in self._compared:
            task = planner.task(compared.title, compared.cohort, compared.labels or planner.labels(compared.cohort))
            patients = cohorts[compared.cohort].groups_by_label if compared.cohort in cohorts else {}
            if len(task.classes) > 1 and all(patients.get(label, 0) > 1 for label in task.class_of):
                named = replace(compared, title=compared.title + planner.mark(compared.cohort))
                cohort = cohorts[compared.cohort]
                held.setdefault(cohort.checksum, self._experiments(named, task, cohort))
        return list(held.values())

    def plan(self, cohorts: Mapping[str, Cohort]) -> Plan:
        return self._plan(self.by_cohort(cohorts))

    def outline(self, images: int = 0) -> Plan:
        return self._plan([self._experiments(each, Task(each.title, each.cohort, ())) for each in self._compared])

    @property
    def _compared(self) -> list[ComparedCohort]:
        return [*COMPARED, *(ComparedCohort(each.name, each.name, ADDED) for each in self.added)]

    def _plan(self, by_cohort: list[CohortExperiments]) -> Plan:
        plan = Plan(tuple(e for each in by_cohort for e in (*each.entries.values(), each.shuffled)), self.settings.seed)
        return replace(plan, timed=tuple(plan.extractions))

    def _experiments(self, compared: ComparedCohort, task: Task, cohort: Cohort | None = None) -> CohortExperiments:
        settings, (plain, in_colour) = self.settings, self._preparations(compared, cohort)
        ours = default_methods(all_have_masks(cohort) if cohort else compared.role == ADDED)
        rivals = [method for method in self.methods if len(method) == 1 and find(method[0].name).is_optional]
        with_ridge = {DEFAULT: ours} | {each[0].name: each for each in rivals}
        with_ridge |= {f"{DEFAULT}+{each[0].name}": ours + each for each in rivals}
        pipelines: dict[tuple[str, str], Pipeline] = {
            (name, RIDGE.name): calibrated(pipeline_of(method, in_colour, RIDGE)) for name, method in with_ridge.items()
        }
        for method in self.methods:
            pipeline = pipeline_of(method, plain, step("logistic"))
            pipelines[pipeline.method, "logistic"] = pipeline
            if pipeline.method in PAPERS_CLASSIFIERS:
                classifier, scaled = PAPERS_CLASSIFIERS[pipeline.method]
                pipelines[pipeline.method, classifier.name] = replace(pipeline, classifier=classifier, scaled=scaled)
        design, pipelines["majority", "majority"] = Design(task, leak_free(settings.folds, settings.repeats)), MAJORITY
        entries = {entry: Experiment(design, pipeline) for entry, pipeline in pipelines.items()}
        shuffled = Design(task, replace(leak_free(settings.folds, settings.shuffles), shuffle=True))
        return CohortExperiments(compared, entries, Experiment(shuffled, pipelines["texture", "logistic"]))

    def _preparations(self, compared: ComparedCohort, cohort: Cohort | None) -> tuple[Preparation, Preparation]:
        """For the papers' methods; and for the ridge, which keeps the colour."""
        if compared.role != ADDED:
            plain = preparation(compared.cohort)
            return plain, replace(plain, channels=channels_of(cohort.with_role(FILE))) if cohort else plain
        study = next(each for each in self.added if each.name == compared.cohort)
        refuse(
            [f"compare: {study.name} is a feature table. Name studies of images."] * bool(cohort and cohort.is_table)
        )
        own = preparation_for(study, cohort) if cohort else Preparation()
        return own, own


def added_studies(config: Mapping[str, Any], studies: Mapping[str, Study]) -> tuple[Study, ...]:
    """Those that the key `compare` names."""
    names = config.get("compare", ())
    public = {cohort for name in DATASETS for cohort in dataset(name).cohorts} if names else set()
    refuse([f"compare: no study is called {name!r}. Add it under `studies`." for name in names if name not in studies])
    refuse([f"compare: {name!r} is also a public cohort's name. Rename the study." for name in names if name in public])
    return tuple(studies[name] for name in names)


def compared_methods(config: Mapping[str, Any]) -> tuple[tuple[Step, ...], ...]:
    """`embedding`, if it is installed and configured, comes in alone, and joined to `texture`."""
    ours, others = step("texture"), [(step(name),) for name in (*PAPERS_CLASSIFIERS, "histogram")]
    usable = [name for name in ("embedding",) if not why_left_out(name, config)]
    optional = [configured(name, config) for name in usable]
    return (ours,), *(joined for each in optional for joined in ((each,), (ours, each))), *others


def why_left_out(method: str, config: Mapping[str, Any]) -> str:
    if not find(method).is_installed:
        return "the optional extra is not installed"
    return next((f"no {key} is configured" for key in find(method).takes.settings if not config[key]), "")
