"""The papers by target name, and the experiments that each one's declaration needs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module

from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import Experiment, Extraction, Plan
from subband.papers.declaration import COLUMNS, Claim, Exhibit, Paper, Planner
from subband.settings import Settings

# Each is a module here that defines `PAPER`, and one of `exhibits` with `EXHIBITS`, `NOTES` and `summary`.
PAPERS = ("dwt_gabor", "dwt_dwt", "dwt_swt", "wavelet_histogram", "dct_dpa")
TIMES = ("seconds_per_image", "seconds_per_run")


@dataclass(frozen=True)
class PaperAnalysis:
    name: str
    settings: Settings

    @property
    def folder(self) -> str:
        return f"papers/{self.name}"

    @property
    def modules(self) -> tuple[str, ...]:
        return __name__, f"subband.papers.{self.name}"

    @property
    def paper(self) -> Paper:
        return import_module(self.modules[1]).PAPER

    @property
    def exhibits_module(self) -> str:
        return f"subband.papers.exhibits.{self.name}"

    @property
    def exhibits(self) -> Mapping[str, Exhibit]:
        return import_module(self.exhibits_module).EXHIBITS

    @property
    def datasets(self) -> tuple[str, ...]:
        return self.paper.datasets

    def plan(self, cohorts: Mapping[str, Cohort]) -> Plan:
        paper, planner = self.paper, Planner(self.settings, cohorts)
        experiments: list[Experiment] = []
        timed: list[Extraction] = []
        wanted: list[tuple[Claim, tuple[str, ...]]] = [(each, COLUMNS) for each in paper.claims(planner, paper.reading)]
        for forms in alternative_claims(paper, planner).values():
            for reading, claim in forms.items():
                if claim.headline or reading in paper.throughout:
                    wanted.append((claim, COLUMNS[: 1 if reading in paper.of_files else 2]))
        for claim, columns in wanted:
            for trial in (*claim.trials, *claim.against):
                experiments += [getattr(trial, column) for column in columns]
                timed += [trial.extraction] if claim.metric in TIMES else []
        return Plan(tuple(dict.fromkeys(experiments)), self.settings.seed, tuple(dict.fromkeys(timed)))

    def outline(self, images: int = 0) -> Plan:
        return _without_data(self)


@cache
def _without_data(analysis: PaperAnalysis) -> Plan:
    return analysis.plan({})


def alternative_claims(paper: Paper, planner: Planner) -> dict[str, dict[str, Claim]]:
    """For each claim by name, its form under each alternative reading that changes it."""
    default = {claim.name: claim for claim in paper.claims(planner, paper.reading)}
    forms: dict[str, dict[str, Claim]] = {name: {} for name in default}
    for reading, change in paper.alternatives.items():
        for claim in paper.claims(planner, replace(paper.reading, **change)):
            if claim != default[claim.name]:
                forms[claim.name][reading] = claim
    return forms
