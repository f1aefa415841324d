"""The tables and the answer that a study leaves in its folder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.cohorts.cohort import Cohort, Finding
from subband.evaluation.picking import AgainstChance
from subband.studies.audit import explaining
from subband.studies.conclusion import Conclusion, Verdict
from subband.studies.scoring import HELD_OUT, StudyScores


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

    @classmethod
    def of(cls, conclusion: Conclusion, cohort: Cohort, text: str) -> "Answer":
        headline, names = conclusion.headline, [each.name for each in explaining(conclusion.checks)]
        grouped_by = "; ".join(conclusion.grouped_by) or "copies alone"
        counts = (len(cohort.kept), cohort.kept.patient_count, conclusion.looks)
        return cls(conclusion.verdict, headline.p, names, grouped_by, *headline.score, headline.chance, *counts, text)


def sample_table(cohort: Cohort) -> pd.DataFrame:
    table = cohort.table[["image", "label", "patient", "group", "split"]]
    return table.assign(patient=table["patient"].where(table["patient"] != "", table["image"]))


def prediction_table(scores: StudyScores) -> pd.DataFrame:
    """Leak-free predictions only, and the winner's on a given test split."""
    classes, samples = scores.task.class_names, sample_table(scores.cohort)[["image", "patient", "label"]]
    tested = [(each, each.design.protocol.name, scores.results.predictions[each]) for each in scores.plan.candidates]
    tested += [(scores.winner, HELD_OUT, scores.held_out.predictions)] if scores.held_out else []
    return pd.concat(
        samples.iloc[predictions.row].assign(
            predicted=np.array(classes)[predictions.predicted],
            fold="test" if protocol == HELD_OUT else predictions.fold,
            repeat=predictions.repeat,
            features=experiment.pipeline.method,
            classifier=experiment.pipeline.classifier.name,
            protocol=protocol,
            **score_columns(classes, predictions.scores),
        )
        for experiment, protocol, predictions in tested
    ).reset_index(drop=True)


def score_columns(classes: Sequence[str], scores: Array) -> dict[str, Array]:
    return {f"score_{name}": column for name, column in zip(classes, scores.T, strict=True)}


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
