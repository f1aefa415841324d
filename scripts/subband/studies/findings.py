"""What came to light before any training."""

from dataclasses import dataclass, field

from subband.cohorts.cohort import Finding


@dataclass(frozen=True)
class Findings:
    findings: list[Finding]
    notes: list[str]  # on how the input was read; they name no file
    grouped_by: list[str] = field(default_factory=list)  # a phrase for each trace of the patients that counted
