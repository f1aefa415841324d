"""What a section says of the public data behind it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from subband.cohorts.cohort import Cohort
from subband.datasets.registry import dataset, dataset_of
from subband.papers.declaration import is_copy
from subband.report.pages import CohortCounts, ContactSheet, embedded

OWN_COHORT = "A samples.csv replaced the built-in cohort, so this is the user's own cohort, and no verdict on a paper."
A_COPY = "A samples.csv lists converted copies of the built-in cohort's own images."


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

    def caveats(self, used: Collection[str]) -> list[str]:
        """One for each data set behind these cohorts."""
        caveats = {}
        for name in used:
            declared, cohort = dataset(dataset_of(name)), self.cohorts[name]
            said = [OWN_COHORT] if cohort.is_own else [A_COPY * is_copy(cohort), declared.caveat]
            cited = f"{declared.title}: {declared.citation.rstrip('.')}."
            caveats[declared.name] = " ".join(filter(None, [cited, *said, f"Terms: {declared.terms}"]))
        return list(caveats.values())
