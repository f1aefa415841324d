"""The tables and the answer that a study leaves in its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from subband.cohorts.cohort import Cohort, Finding
from subband.evaluation.metrics import BRIER
from subband.evaluation.picking import AgainstChance
from subband.evaluation.predictions import score_columns
from subband.studies.audit import explaining
from subband.studies.conclusion import Conclusion, Verdict
from subband.studies.explanation import Explanation
from subband.studies.scoring import StudyScores
from subband.studies.study import HELD_OUT


@dataclass(frozen=True)
class Answer:
    """answer.json"""

    verdict: Verdict
    p: float
    explained_by: list[str]
    grouped_by: str
    balanced_accuracy: float
    low: float
    high: float
    chance: float
    n_images: int
    n_patients: int | None
    test_looks: int
    text: str
    pipeline: str
    auc: float
    # The rest are null where they do not apply.
    brier: float | None
    calibration_slope: float | None
    threshold: float | None  # on the positive class's probability: the middle of those that the folds chose

    @classmethod
    def of(cls, conclusion: Conclusion, cohort: Cohort, text: str) -> "Answer":
        headline, names = conclusion.headline, [each.name for each in explaining(conclusion.checks)]
        grouped_by = "; ".join(conclusion.grouped_by) or "copies alone"
        counts = (len(cohort.kept), cohort.kept.patient_count, conclusion.looks)
        fit = conclusion.reliability
        values: list[Any] = (
            [conclusion.score(BRIER).value, fit.slope.value, np.mean(fit.thresholds or np.nan)] if fit else []
        )
        brier, slope, threshold = [float(each) if np.isfinite(each) else None for each in values or [np.nan] * 3]
        first = (conclusion.verdict, headline.p, names, grouped_by, *headline.score, headline.chance, *counts, text)
        return cls(*first, conclusion.pipeline, conclusion.score("auc").value, brier, slope, threshold)


def sample_table(cohort: Cohort) -> pd.DataFrame:
    table = cohort.table[["image", "label", "patient", "group", "split"]]
    return table.assign(patient=table["patient"].where(table["patient"] != "", table["image"]))


def prediction_table(scores: StudyScores) -> pd.DataFrame:
    """Leak-free predictions only, and the winner's on a given test split."""
    plan = scores.plan
    classes, samples = scores.task.class_names, sample_table(scores.cohort)[["image", "patient", "label"]]
    pipelines = [*plan.candidates, *plan.parts, *plan.clinical, *plan.with_clinical]
    tested = [(each, each.design.protocol.name, scores.results.predictions[each]) for each in pipelines]
    tested += [(scores.winner, HELD_OUT, scores.held_out.predictions)] if scores.held_out else []
    return pd.concat(
        samples.iloc[predictions.row].assign(
            predicted=np.array(classes)[predictions.predicted],
            fold="test" if protocol == HELD_OUT else predictions.fold,
            repeat=predictions.repeat,
            features=experiment.pipeline.method,
            classifier=experiment.pipeline.classifier.name,
            protocol=protocol,
            **score_columns(classes, predictions.scores, predictions.cutoffs),
        )
        for experiment, protocol, predictions in tested
    ).reset_index(drop=True)


def importance_table(explanation: Explanation) -> pd.DataFrame:
    rows = [
        (family.title, family.columns, family.share, each.column, each.highest_in, each.lowest_in, each.auc)
        for family in explanation.families
        for each in family.features
    ]
    return pd.DataFrame(rows, columns=["family", "n_features", "share", "feature", "highest_in", "lowest_in", "auc"])


def audit_table(cohort: Cohort, found: Sequence[Finding], conclusion: Conclusion) -> pd.DataFrame:
    findings = [*found, *(Finding("grouped_by", "", "", trace) for trace in conclusion.grouped_by)]
    if unknown := (cohort.kept.table["person"] < 0).sum():
        findings.append(Finding("no_patient_ids", "", "", f"nothing names the patients of {unknown} images"))
    for check in conclusion.checks:
        detail = f"{check.title} alone has a balanced accuracy of {_scored(check.alone)}"
        if check.restates_label:
            findings.append(Finding("label_in_column", "", check.name, detail))
        elif check.is_shortcut:
            findings.append(Finding("shortcut", "", check.name, detail))
        if check.accounts_for_score:
            findings.append(Finding("explains_score", "", check.name, f"{check.title} accounts for the score"))
        if check.beyond:
            detail = f"among images that are alike in {check.title}, the AUC is {_scored(check.beyond)}"
            findings.append(Finding("within", "", check.name, detail))
    if conclusion.marks_at:
        findings.append(Finding("burnt_in_marks", "", "", f"they lie mostly at the {conclusion.marks_at}"))
    if conclusion.inflation:
        detail = "a split by image would change balanced accuracy by {:+.2f} ({:+.2f} to {:+.2f})"
        findings.append(Finding("split_by_image", "", "", detail.format(*conclusion.inflation)))
    return pd.DataFrame(findings, columns=Finding._fields)


def _scored(judged: AgainstChance) -> str:
    return "{:.2f} ({:.2f} to {:.2f}), where chance is {:.2f}".format(*judged.score, judged.chance)
