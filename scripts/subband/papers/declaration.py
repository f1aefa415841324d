"""The words in which a paper is declared."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from subband.cohorts.cohort import Cohort
from subband.datasets.registry import dataset, dataset_of
from subband.evaluation.experiment import (
    LEAK_FREE,
    Design,
    Experiment,
    Extraction,
    Pipeline,
    Protocol,
    Task,
    each_alone,
    leak_free,
)
from subband.evaluation.splits import Splitter
from subband.images.preparation import Preparation
from subband.settings import Settings

AS_PUBLISHED = "as_published"
OWN, COPY = " (own cohort)", " (copy)"
# Such a reading shows what is enough to get a number, and not what the authors did.
AFTERWARDS = " (found afterwards)"
# The mean of the accuracy so far, taken after each tested image, class by class.
RUNNING = "running accuracy"
# The three numbers that stand beside each published one, named as the fields of a trial.
COLUMNS = ("reproduced", "leak_free", "shuffled")


@dataclass(frozen=True)
class Trial:
    """One of a paper's experiments, with its two controls."""

    reproduced: Experiment
    leak_free: Experiment
    shuffled: Experiment

    @property
    def task(self) -> Task:
        return self.reproduced.design.task

    @property
    def extraction(self) -> Extraction:
        (source,) = self.reproduced.pipeline.image_features
        return Extraction(self.task.cohort, source)


@dataclass(frozen=True)
class Claim:
    """A metric's mean over `trials`, less its mean over `against` if there are any."""

    name: str
    metric: str
    trials: Sequence[Trial]
    published: float | None = None
    published_sd: float | None = None
    against: Sequence[Trial] = ()
    ordering: bool = False  # the paper says only that the difference is above zero
    headline: bool = False  # rerun under every alternative reading
    lead: str = ""  # a headline's name in the chart, if it is one of the few there
    interpreted: bool = False
    control: bool = False  # our own check on the paper, which has nothing to agree with
    note: str = ""


# A results table, as rows of (the row's headings, its cells by column).
Grid = list[tuple[dict[str, Any], dict[str, Claim]]]


def is_copy(cohort: Cohort) -> bool:
    """A sheet lists the built-in cohort's own images, in another format."""
    return "yes" in set(cohort.table.get("copy", ()))


@dataclass(frozen=True)
class Planner:
    """Makes a paper's tasks and trials, for the cohorts that are there."""

    settings: Settings
    cohorts: Mapping[str, Cohort]

    def labels(self, cohort: str) -> list[str]:
        return list(self.cohorts[cohort].images_by_label) if cohort in self.cohorts else []

    def is_own(self, cohort: str) -> bool:
        return cohort in self.cohorts and self.cohorts[cohort].is_own

    def is_copy(self, cohort: str) -> bool:
        return cohort in self.cohorts and is_copy(self.cohorts[cohort])

    def mark(self, cohort: str) -> str:
        return OWN * self.is_own(cohort) + COPY * self.is_copy(cohort)

    def task(self, name: str, cohort: str, labels: Sequence[str]) -> Task:
        """Tell apart those of the paper's classes that are there. An own cohort that lacks some has its own."""
        present = [label for label in labels if label in self.labels(cohort)]
        if self.is_own(cohort) and len(present) < len(labels):
            present = self.labels(cohort)
        return Task(name, cohort, each_alone(*(present if len(present) > 1 else labels)))

    def trial(
        self,
        task: Task,
        pipeline: Pipeline,
        splitter: Splitter,
        runs: int | None = None,
        selection: Literal["train", "all"] | int = "train",
    ) -> Trial:
        """`runs` is for a paper that says how many it averages. Each shuffle gets one run."""
        settings = self.settings
        published = Protocol(AS_PUBLISHED, splitter, runs or settings.draws, selection)
        sound = leak_free(settings.folds, published.repeats if task.sizes else settings.repeats)
        if splitter.by_patient and selection == "train":
            sound = replace(published, name=LEAK_FREE)
        shuffled = replace(published, repeats=settings.shuffles, shuffle=True)
        return Trial(*(Experiment(Design(task, each), pipeline) for each in (published, sound, shuffled)))


@cache
def preparation(cohort: str, **changes: Any) -> Preparation:
    """A cohort's default preparation, with a paper's changes."""
    return replace(dataset(dataset_of(cohort)).cohorts[cohort], **changes)


@dataclass(frozen=True)
class Exhibit:
    """A numbered table or figure."""

    caption: str
    make: Callable[..., Any]  # from the Measurements, to a table or a figure
    # A picture of scans names the cohort that it shows. It stays out of the report.
    scans_of: str = ""


@dataclass(frozen=True)
class Paper:
    title: str
    citation: str
    datasets: tuple[str, ...]
    reading: Any  # the default value of each point that the text leaves open
    alternatives: Mapping[str, Mapping[str, Any]]  # by name, the changes to `reading`
    claims: Callable[[Planner, Any], list[Claim]]  # all that is measured, with or without a published value
    throughout: tuple[str, ...] = ()  # the alternatives that every claim is run under, and not only the headlines
    of_files: tuple[str, ...] = ()  # those that measure the file and not the tissue
