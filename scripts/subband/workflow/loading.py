"""Open the files that a job's rule names: cohorts, feature shards and predictions."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import pandas as pd

from subband.cohorts.cohort import Cohort, load_cohorts
from subband.evaluation.analysis import Analysis
from subband.evaluation.experiment import Extraction, Plan
from subband.evaluation.extraction import Features
from subband.evaluation.predictions import Predictions, load_predictions
from subband.evaluation.results import Results
from subband.workflow.fetching import unavailable
from subband.workflow.job import Job


class Inputs:
    """Each property reads the input of its name. `params.analysis` says what to make of them."""

    def __init__(self, job: Job) -> None:
        self.files = job.input
        self.analysis: Analysis = job.params.analysis

    @cached_property
    def cohorts(self) -> dict[str, Cohort]:
        return load_cohorts(*self.files.cohorts)

    @cached_property
    def plan(self) -> Plan:
        """As far as there are cohorts and weights."""
        lacking = [each.name for each in unavailable(*self.files.get("weights", ()))]
        return self.analysis.plan(self.cohorts).as_far_as(self.cohorts, lacking)

    @cached_property
    def features(self) -> Features:
        return Features(self.cohorts, by_folder(self.files.features))

    @cached_property
    def results(self) -> Results:
        stored = {
            folder: list(map(load_predictions, files)) for folder, files in by_folder(self.files.predictions).items()
        }
        predictions = {}
        for experiment in self.plan.experiments:
            name, folder = experiment.name, experiment.folder
            if parts := [block[name] for block in stored[folder] if name in block]:
                predictions[experiment] = Predictions.joined(parts)
        return Results(self.plan, self.cohorts, predictions, self._timings())

    def _timings(self) -> dict[Extraction, float]:
        if not self.plan.timed:
            return {}
        seconds = pd.read_csv(self.files.timings[0], index_col="features")["seconds_per_image"]
        return {each: seconds[each.name] for each in self.plan.timed}


def by_folder(files: Iterable[str]) -> dict[str, list[str]]:
    folders = defaultdict(list)
    for file in files:
        folders[Path(file).parent.name].append(file)
    return dict(folders)
