"""The experiments that a study asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from subband.cohorts.cohort import FEATURE, Cohort
from subband.evaluation.experiment import (
    MAJORITY,
    Design,
    Experiment,
    Extraction,
    Pipeline,
    Plan,
    Protocol,
    Task,
    each_alone,
    leak_free,
)
from subband.evaluation.splits import KFold
from subband.features.registry import find
from subband.features.sources import FeatureSource, ImageFeatures, TableColumns
from subband.images.preparation import Preparation
from subband.settings import Settings
from subband.step import Step, step
from subband.studies.options import Study
from subband.studies.preparation import default_methods, preparation_for
from subband.studies.suspects import Suspect, outline_suspect, suspects_in

# From this many images on, the defaults are one linear classifier and one repeat, so time grows linearly.
LARGE = 2000
TABLE = TableColumns("table", prefix=FEATURE)


def pipeline_of(methods: Sequence[Step], preparation: Preparation, classifier: Step) -> Pipeline:
    sources = tuple(ImageFeatures(method, preparation) for method in methods)
    return Pipeline(sources, classifier, find(methods[0].name).reduction, balanced=True)


def pipelines_for(study: Study, cohort: Cohort | None, images: int) -> list[Pipeline]:
    """With no cohort: one for every method that any cohort may get."""
    classifiers = list(map(step, study.classifiers or (("logistic",) if images >= LARGE else ("logistic", "svm"))))
    if cohort and cohort.is_table:
        return [Pipeline((TABLE,), classifier, imputed=True, balanced=True) for classifier in classifiers]
    preparation = preparation_for(study, cohort) if cohort else Preparation()
    methods = study.features or default_methods(cohort)
    return [pipeline_of(joined, preparation, classifier) for joined in methods for classifier in classifiers]


def likeness_of(study: Study, cohort: Cohort | None) -> FeatureSource:
    """What tells whether two images are alike: in the search for patients, and when new ones are to be labelled."""
    if cohort and cohort.is_table:
        return TABLE
    return ImageFeatures(step("texture"), preparation_for(study, cohort) if cohort else Preparation())


@dataclass(frozen=True)
class StudyPlan:
    candidates: list[Experiment]
    by_image: list[Experiment]  # the candidates again, under a split that ignores patients
    suspects: dict[Suspect, list[Experiment]]  # each alone
    majority: Experiment
    seed: int
    likeness: FeatureSource

    @property
    def design(self) -> Design:
        return self.majority.design

    @property
    def plan(self) -> Plan:
        alone = (experiment for experiments in self.suspects.values() for experiment in experiments)
        experiments = tuple(dict.fromkeys((*self.candidates, *self.by_image, *alone, self.majority)))
        also = (Extraction(self.design.task.cohort, self.likeness),) if isinstance(self.likeness, ImageFeatures) else ()
        return Plan(experiments, self.seed, also_extracted=also)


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
        pipelines, suspects = pipelines_for(self.study, None, images), [outline_suspect(Preparation())]
        return self.plan_of(pipelines, [], images, likeness_of(self.study, None), suspects, can_inflate=True).plan

    def study_plan(self, cohort: Cohort) -> StudyPlan:
        study, kept = self.study, cohort.kept
        return self.plan_of(
            pipelines_for(study, cohort, len(cohort)),
            list(kept.images_by_label),
            len(cohort),
            likeness_of(study, cohort),
            suspects_in(cohort, preparation_for(study, cohort)) if study.audit else (),
            can_inflate=kept.group_count < len(kept),
        )

    def plan_of(
        self,
        pipelines: Sequence[Pipeline],
        labels: Sequence[str],
        images: int,
        likeness: FeatureSource = TABLE,
        suspects: Sequence[Suspect] = (),
        can_inflate: bool = False,
    ) -> StudyPlan:
        study, settings = self.study, self.settings
        repeats = study.repeats or (1 if images >= LARGE else settings.repeats)
        task = Task(study.name, study.name, each_alone(*labels), study.positive_of(labels))
        sound = Design(task, leak_free(settings.folds, repeats))
        unsound = Design(task, Protocol("split_by_image", KFold(settings.folds, by_patient=False), repeats))
        return StudyPlan(
            [Experiment(sound, pipeline) for pipeline in pipelines],
            [Experiment(unsound, pipeline) for pipeline in pipelines if study.audit and can_inflate],
            {suspect: [Experiment(sound, pipeline) for pipeline in suspect.pipelines] for suspect in suspects},
            Experiment(sound, MAJORITY),
            settings.seed,
            likeness,
        )
