"""What papers, studies and the comparison have in common."""

from collections.abc import Mapping
from typing import Protocol

from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import Plan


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
