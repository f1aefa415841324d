"""Which methods meet on which cohorts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from subband.cohorts.cohort import Cohort
from subband.datasets.registry import DATASETS
from subband.evaluation.experiment import MAJORITY, Design, Experiment, Plan, Task, leak_free
from subband.features.registry import configured, find
from subband.papers.declaration import Planner, preparation
from subband.settings import Settings
from subband.step import Step, step
from subband.studies.study import pipeline_of

DESIGN, UNTOUCHED, UNSCORED = "design", "untouched", "unranked"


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

    name = folder = "comparison"
    datasets = DATASETS
    modules = (__name__, *(f"subband.datasets.{name}" for name in DATASETS))

    def by_cohort(self, cohorts: Mapping[str, Cohort]) -> list[CohortExperiments]:
        """Of the cohorts that have two patients of each class."""
        planner = Planner(self.settings, cohorts)
        held: dict[str, CohortExperiments] = {}  # by checksum: one own sheet stands in for all of a data set's cohorts
        for compared in COMPARED:
            task = planner.task(compared.title, compared.cohort, compared.labels or planner.labels(compared.cohort))
            patients = cohorts[compared.cohort].groups_by_label if compared.cohort in cohorts else {}
            if len(task.classes) > 1 and all(patients.get(label, 0) > 1 for label in task.class_of):
                named = replace(compared, title=compared.title + planner.mark(compared.cohort))
                held.setdefault(cohorts[compared.cohort].checksum, self._experiments(named, task))
        return list(held.values())

    def plan(self, cohorts: Mapping[str, Cohort]) -> Plan:
        return self._plan(self.by_cohort(cohorts))

    def outline(self, images: int = 0) -> Plan:
        return self._plan([self._experiments(each, Task(each.title, each.cohort, ())) for each in COMPARED])

    def _plan(self, by_cohort: list[CohortExperiments]) -> Plan:
        plan = Plan(tuple(e for each in by_cohort for e in (*each.entries.values(), each.shuffled)), self.settings.seed)
        return replace(plan, timed=tuple(plan.extractions))

    def _experiments(self, compared: ComparedCohort, task: Task) -> CohortExperiments:
        settings, pipelines = self.settings, []
        for method in self.methods:
            pipelines.append(pipeline_of(method, preparation(compared.cohort), step("logistic")))
            if pipelines[-1].method in PAPERS_CLASSIFIERS:
                classifier, scaled = PAPERS_CLASSIFIERS[pipelines[-1].method]
                pipelines.append(replace(pipelines[-1], classifier=classifier, scaled=scaled))
        design = Design(task, leak_free(settings.folds, settings.repeats))
        entries = {(each.method, each.classifier.name): Experiment(design, each) for each in (*pipelines, MAJORITY)}
        shuffled = Design(task, replace(leak_free(settings.folds, settings.shuffles), shuffle=True))
        return CohortExperiments(compared, entries, Experiment(shuffled, pipelines[0]))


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
