"""The parts of a paper's two sentences: what we got, and why. Each is said only where the answers bear it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from subband.cohorts.cohort import Cohort
from subband.datasets.registry import dataset
from subband.papers import rule
from subband.papers.verdicts import ClaimRow, ReadingRow
from subband.phrases import capitalised, listed
from subband.report.pages import number


@dataclass(frozen=True)
class Findings:
    claims: Sequence[ClaimRow]
    readings: Sequence[ReadingRow]
    cohorts: Mapping[str, Cohort]

    def __getitem__(self, name: str) -> ClaimRow:
        return next(claim for claim in self.claims if claim.claim == name)

    @property
    def leads(self) -> list[ClaimRow]:
        return [claim for claim in self.claims if claim.lead]

    @property
    def tested(self) -> list[ClaimRow]:
        return [claim for claim in self.leads if claim.is_tested]

    def under(self, reading: str) -> list[ReadingRow]:
        return [row for row in self.readings if row.reading == reading]

    def numbers(self) -> str:
        """The published accuracies beside ours. A stand-in's are left out: they say nothing of the paper."""
        published = listed(f"{number(claim.published)} for {claim.lead}" for claim in self.leads)
        ours = listed(number(claim.reproduced) + f" for {claim.lead}" * (len(self.leads) > 1) for claim in self.tested)
        return f"The paper reports an accuracy of {published}" + f"; its protocol gives us {ours}" * bool(ours)

    def reasons(self, known: Mapping[str, str] = {}) -> str:
        """A clause for each lead, unless `known` has a better one."""
        if not self.tested:
            return f"we cannot test that, {obstacle(self.leads)}"
        clauses = [
            known.get(claim.lead) or f"for {claim.lead}, " * (len(self.leads) > 1) + self.answers(claim)
            for claim in self.tested
        ]
        if untested := [claim for claim in self.leads if not claim.is_tested]:
            clauses.append(f"we cannot test {listed(claim.lead for claim in untested)}, {obstacle(untested)}")
        return "; ".join(clauses)

    def answers(self, claim: ClaimRow) -> str:
        if claim.survives == rule.UNTESTABLE:
            return "we have too few patients to judge"
        tried = sum(row.claim == claim.claim for row in self.readings)
        spread = f"{number(claim.readings_low)} to {number(claim.readings_high)}"
        first = {
            rule.YES: "that matches",
            rule.OTHER_READING: f'the reading "{claim.reading}" is enough to get {number(claim.under_reading)}',
            rule.NO: f"our {tried} readings of the text give {spread}",
        }
        sound = number(claim.leak_free)
        second = {
            rule.LEAKAGE: f"the protocol leaks: it scores {number(claim.shuffled)} on shuffled labels",
            rule.ARTEFACT: "that measures the file and not the tissue",
            rule.NO_SIGNAL: f"leak-free the method is no better than chance ({sound})",
            rule.SMALLER: f"leak-free the method beats chance by less than published ({sound})",
            rule.YES: f"it holds leak-free ({sound})",
        }
        return f"{first[claim.matched]}, and {second[claim.survives]}"


def obstacle(untested: Sequence[ClaimRow]) -> str:
    stand_ins = [f"the {dataset(claim.dataset).title}" for claim in untested if claim.verdict == "own cohort"]
    return f"having only a stand-in for {listed(dict.fromkeys(stand_ins))}" if stand_ins else "for want of data"


def sentences(*texts: str) -> str:
    return " ".join(f"{capitalised(text)}." for text in texts)
