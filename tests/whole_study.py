"""The steps of `subband run` in this process, which spares a test the start of a dozen others."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cohorts import CONFIG, SETTINGS
from subband.evaluation.extraction import Features, ShardExtractor
from subband.evaluation.training import evaluate
from subband.features.cache import FeatureCache
from subband.report.tables import table_of
from subband.studies.cautions import cautions
from subband.studies.checking import check_study, find_groups
from subband.studies.conclusion import conclude
from subband.studies.model import load_model, save_model
from subband.studies.options import read_study
from subband.studies.prediction import cohort_for, predict
from subband.studies.refit import fit_model
from subband.studies.scoring import ScoreRow, StudyScores
from subband.studies.study import StudyAnalysis
from subband.studies.tables import Answer
from subband.studies.wording import Outcome


class Studied(NamedTuple):
    folder: Path
    analysis: StudyAnalysis
    features: Features
    outcome: Outcome
    answer: Answer
    scores: pd.DataFrame
    understood: str

    @property
    def said(self):
        return " ".join([self.answer.text, *self.outcome.details(), *cautions(self.outcome)])

    def model(self):
        save_model(self.folder / "model.skops", fit_model(self.analysis, self.outcome.conclusion, self.features))
        return load_model(self.folder / "model.skops")


def study_of(images, scratch, **options):
    study = read_study("study", CONFIG | {"studies": {"study": {"images": images, **options}}})
    analysis = StudyAnalysis(study, SETTINGS)
    listed, found, understood = check_study(study, 1)
    plan = analysis.plan({"study": listed})
    extractor = ShardExtractor(plan, {"study": listed}, FeatureCache(scratch / "cache"), 0, 1)
    extractor.fill_cache()
    files = {each.folder: [scratch / f"{each.folder}.npz"] for each in plan.extractions}
    for folder, (file,) in files.items():
        extractor.save(folder, file)
    cohort, found = find_groups(study, Features({"study": listed}, files), found)
    features, planned = Features({"study": cohort}, files), analysis.study_plan(cohort)
    conclusion, rows = conclude(
        StudyScores(planned, evaluate(planned.plan, features), features), found, 1, study.covariates
    )
    outcome = Outcome(study, planned, cohort, found.findings, conclusion)
    answer = Answer.of(conclusion, cohort, outcome.answer())
    return Studied(scratch, analysis, features, outcome, answer, table_of(rows, ScoreRow), understood)


def labels_for(model, images):
    return predict(model, cohort_for(model, images, 1)[0])
