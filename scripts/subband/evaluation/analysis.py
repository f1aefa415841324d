"""What papers, studies and the comparison have in common, and the names of the files that each makes."""

from collections.abc import Mapping
from typing import Protocol

from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import Experiment, Extraction, Plan
from subband.images.preparation import Preparation
from subband.step import spelled


class Analysis(Protocol):
    """A value that holds the settings that its plan depends on, and no others."""

    @property
    def name(self) -> str: ...

    @property
    def folder(self) -> str:
        """Below work/, results/ and logs/."""

    @property
    def datasets(self) -> tuple[str, ...]:
        """The public data sets that it runs on; none for a study."""

    @property
    def modules(self) -> tuple[str, ...]:
        """The code that makes its plan."""

    def plan(self, cohorts: Mapping[str, Cohort]) -> Plan: ...

    def outline(self, images: int = 0) -> Plan:
        """A plan made before any data is read. It has every feature method that `plan` may have."""


def features_folder(analysis: Analysis, extraction: Extraction) -> str:
    """Such as `texture` in a study, whose images are all prepared alike; elsewhere `ddsm.gain-255/hh.level-2`."""
    cohort, source = extraction
    if not analysis.datasets:
        return source.name
    changed = {name: value for name, value in vars(source.preparation).items() if value != getattr(Preparation, name)}
    changed["cleanup"] = source.preparation.cleanup.partition(":")[2]
    return f"{spelled(cohort, changed)}/{spelled(source.name, source.method.parameters)}"


def predictions_folder(analysis: Analysis, experiment: Experiment) -> str:
    """Named for the features; `table` for the experiments that read no image."""
    cohort = experiment.design.task.cohort
    folders = [features_folder(analysis, Extraction(cohort, each)) for each in experiment.pipeline.image_features]
    if not folders:
        return f"{cohort}/table" if analysis.datasets else "table"
    return "+".join([folders[0], *(folder.rpartition("/")[2] for folder in folders[1:])])
