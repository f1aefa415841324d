"""The experiments that a study asks for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from subband.cohorts.cohort import FEATURE, Cohort
from subband.evaluation.experiment import (
    MAJORITY,
    RIDGE,
    SAVED,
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
from subband.evaluation.splits import Holdout, KFold
from subband.features.registry import find
from subband.features.sources import FeatureSource, ImageFeatures, TableColumns
from subband.images.preparation import Preparation
from subband.settings import Settings
from subband.step import Step, step
from subband.studies.covariates import covariate_columns
from subband.studies.options import Study
from subband.studies.preparation import all_have_masks, default_methods, every_method, preparation_for
from subband.studies.suspects import Suspect, outline_suspect, suspects_in

LARGE = 2000  # from this many images on, one repeat is enough
FEW_UNKNOWN = 0.1  # of the images, those whose patient may be unknown without harm to the test
TABLE = TableColumns("table", prefix=FEATURE)
HELD_OUT, LEAVE_SITE_OUT = "held_out", "leave_one_site_out"
MOST_SITE_FOLDS = 10


def pipeline_of(methods: Sequence[Step], preparation: Preparation, classifier: Step) -> Pipeline:
    sources = tuple(ImageFeatures(method, preparation) for method in methods)
    return Pipeline(sources, classifier, find(methods[0].name).reduction, balanced=True)


def calibrated(pipeline: Pipeline, sensitivity: float = 0, positive: int = 1) -> Pipeline:
    """As a study runs it. The ridge scales and imputes for itself."""
    calibration = step("calibrated", sensitivity=sensitivity, positive=positive)
    if pipeline.classifier == RIDGE:
        return replace(pipeline, scaled=False, imputed=False, calibration=calibration)
    return replace(pipeline, calibration=calibration)


def pipelines_for(study: Study, cohort: Cohort | None) -> list[Pipeline]:
    """The candidates, before calibration. With no cohort: one for every method that any cohort may get."""
    if saved := study.model:
        return [Pipeline(saved.sources or (TABLE,), step(SAVED, file=str(saved.file)), scaled=False)]
    classifiers = list(map(step, study.classifiers)) or [RIDGE]
    if cohort and cohort.is_table:
        return [Pipeline((TABLE,), classifier, imputed=True, balanced=True) for classifier in classifiers]
    preparation, methods = preparation_for(study, cohort) if cohort else Preparation(), list(study.features)
    for has_masks in [all_have_masks(cohort)] if cohort else [False, True]:
        methods += (
            every_method(has_masks) if study.every_method else [default_methods(has_masks)] * (not study.features)
        )
    return [pipeline_of(each, preparation, classifier) for each in dict.fromkeys(methods) for classifier in classifiers]


def likeness_of(study: Study, cohort: Cohort | None) -> FeatureSource:
    """What tells whether two images are alike: in the search for patients, and when new ones are to be labelled."""
    if cohort and cohort.is_table:
        return TABLE
    return ImageFeatures(step("texture"), preparation_for(study, cohort) if cohort else Preparation())


def at_other_sites(experiment: Experiment) -> Experiment:
    protocol = Protocol(LEAVE_SITE_OUT, KFold(MOST_SITE_FOLDS, by_patient=True), 1, by_site=True)
    return Experiment(Design(experiment.design.task, protocol), experiment.pipeline)


@dataclass(frozen=True)
class StudyPlan:
    candidates: list[Experiment]  # the best of these is the answer
    parts: list[Experiment]  # each method of the default, alone
    clinical: list[Experiment]
    with_clinical: list[Experiment]  # the candidates, joined to the clinical columns
    by_image: list[Experiment]  # the candidates again, under a split that ignores patients
    suspects: dict[Suspect, list[Experiment]]  # each alone
    majority: Experiment
    seed: int
    likeness: FeatureSource
    guesses_patients: bool  # look-alikes stand in for many of them

    @property
    def design(self) -> Design:
        return self.majority.design

    @property
    def is_external(self) -> bool:
        """A saved model is scored on all the rows."""
        return self.candidates[0].pipeline.classifier.name == SAVED

    @property
    def has_sites(self) -> bool:
        """And they are audited."""
        return any(each.name == "site" for each in self.suspects)

    @property
    def plan(self) -> Plan:
        # Only the winner is tried at other sites, so of several candidates that waits until it is known.
        is_decided = len(self.candidates) == 1 and not self.is_external
        groups = (
            self.candidates,
            self.parts,
            self.clinical,
            self.with_clinical,
            self.by_image,
            [at_other_sites(self.candidates[0])] * (self.has_sites and is_decided),
            *self.suspects.values(),
        )
        experiments = tuple(dict.fromkeys((*(each for group in groups for each in group), self.majority)))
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
        pipelines, suspects = pipelines_for(self.study, None), [outline_suspect(Preparation())]
        return self.plan_of(pipelines, [], images, likeness_of(self.study, None), suspects, can_inflate=True).plan

    def study_plan(self, cohort: Cohort) -> StudyPlan:
        study, kept = self.study, cohort.kept
        return self.plan_of(
            pipelines_for(study, cohort),
            list(kept.images_by_label),
            len(cohort),
            likeness_of(study, cohort),
            suspects_in(cohort, preparation_for(study, cohort)) if study.audit else (),
            covariate_columns(cohort, study.covariates),
            can_inflate=kept.group_count < len(kept),
            guesses_patients=not study.trust_ids and (kept.table["person"] < 0).mean() > FEW_UNKNOWN,
        )

    def plan_of(
        self,
        pipelines: Sequence[Pipeline],
        labels: Sequence[str],
        images: int,
        likeness: FeatureSource = TABLE,
        suspects: Sequence[Suspect] = (),
        covariates: tuple[str, ...] = (),
        can_inflate: bool = False,
        guesses_patients: bool = False,
    ) -> StudyPlan:
        study, settings, saved = self.study, self.settings, self.study.model
        repeats, labels = (
            study.repeats or (1 if images >= LARGE else settings.repeats),
            saved.classes if saved else labels,
        )
        task = Task(study.name, study.name, each_alone(*labels), study.positive_of(labels), needs_every_class=not saved)
        sound = Design(task, leak_free(settings.folds, repeats))
        unsound = Design(task, Protocol("split_by_image", KFold(settings.folds, by_patient=False), repeats))
        whole = Design(task, Protocol(HELD_OUT, Holdout(0, test_from="train"), 1))

        def trained(chosen: Iterable[Pipeline], design: Design = sound) -> list[Experiment]:
            ready = (calibrated(each, study.sensitivity, task.positive_class if labels else 1) for each in chosen)
            return [Experiment(design, each) for each in dict.fromkeys(ready)]

        own, clinical = [] if saved else pipelines, (TableColumns("clinical", covariates),) * bool(covariates)
        is_default = not (study.features or study.every_method)
        parts = [replace(each, features=(one,)) for each in own if is_default for one in each.image_features]
        alone = [
            Pipeline(clinical, each, imputed=True, balanced=True) for each in map(step, study.classifiers or ["ridge"])
        ]
        return StudyPlan(
            trained(own) or [Experiment(whole, pipelines[0])],
            trained(each for each in parts if each not in own),
            trained(alone if clinical else ()),
            trained(_joined(each, clinical) for each in own if clinical),
            trained(own if study.audit and can_inflate else (), unsound),
            {suspect: [Experiment(sound, pipeline) for pipeline in suspect.pipelines] for suspect in suspects},
            Experiment(sound, MAJORITY),
            settings.seed,
            likeness,
            guesses_patients,
        )


def _joined(pipeline: Pipeline, others: tuple[FeatureSource, ...]) -> Pipeline:
    """A reduction would take the other columns too, so the ridge stands in for it."""
    classifier = RIDGE if pipeline.reduction else pipeline.classifier
    return Pipeline(pipeline.features + others, classifier, imputed=True, balanced=True)
