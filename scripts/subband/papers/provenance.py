"""What a section says of the public data behind it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from subband.cohorts.cohort import Cohort
from subband.datasets.registry import dataset
from subband.report.pages import CohortCounts, ContactSheet, embedded

OWN_COHORT = "A samples.csv replaced the built-in cohort, so this is the user's own cohort, and no verdict on a paper."


@dataclass(frozen=True)
class Provenance:
    cohorts: Mapping[str, Cohort]
    missing: dict[str, str]  # by data set, why it could not be had
    contact_sheets: Mapping[str, tuple[str, str]]  # by data set, the files of its picture and of its check

    def counts(self, used: Collection[str]) -> list[CohortCounts]:
        return [CohortCounts.of(name, cohort) for name, cohort in self.cohorts.items() if name in used]

    def sheets(self) -> list[ContactSheet]:
        return [
            ContactSheet(dataset(name).title, embedded(picture), Path(check).read_text(encoding="utf-8"))
            for name, (picture, check) in self.contact_sheets.items()
            if name not in self.missing
        ]

    def caveats(self) -> list[str]:
        caveats = []
        for declared in (dataset(name) for name in self.contact_sheets if name not in self.missing):
            is_own = any(self.cohorts[name].is_own for name in declared.cohorts if name in self.cohorts)
            cited = f"{declared.title}: {declared.citation.rstrip('.')}."
            caveats.append(" ".join([cited, *[OWN_COHORT] * is_own, declared.caveat, f"Terms: {declared.terms}"]))
        return caveats
