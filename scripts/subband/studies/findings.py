"""What came to light before any training."""

from dataclasses import dataclass, field

from subband.cohorts.cohort import Finding

SEEN, FOREIGN = "seen_in_training", "foreign_image"  # checks of a cohort against a saved model


@dataclass(frozen=True)
class Findings:
    findings: list[Finding]
    notes: list[str]  # on how the input was read; they name no file
    unchosen: int = 0  # images of the labels that were not chosen
    grouped_by: list[str] = field(default_factory=list)  # a phrase for each trace of the patients that counted
