"""What a study found, as plain values for the report, and the tables that go with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.cohorts.cohort import Cohort, Finding
from subband.evaluation.metrics import Estimate, roc_curve, summarise
from subband.evaluation.picking import HEADLINE, AgainstChance, against_chance
from subband.evaluation.predictions import Predictions
from subband.studies.scoring import HELD_OUT, ScoreRow, StudyScores

MOST_MISSED = 12
ROC_METHODS = 3


@dataclass(frozen=True)
class Ranked:
    features: str
    classifier: str
    score: Estimate
    behind: Estimate  # the winner
    auc: Estimate
    by_image: float | None


@dataclass(frozen=True)
class Missed:
    row: int
    times: int
    taken_for: int


@dataclass(frozen=True)
class Conclusion:
    """It holds no file name or patient id."""

    winner: int  # among the plan's candidates
    cross_validated: AgainstChance
    held_out: AgainstChance | None
    scores: list[ScoreRow]  # the headline's other metrics
    folds: int
    ranking: list[Ranked]
    by_image: Estimate | None
    inflation: Estimate | None
    shortcuts: dict[str, AgainstChance]
    findings: dict[str, int]
    confusion: list[list[int]]
    roc: dict[str, list[list[float]]]
    missed: list[Missed]


def conclude(scores: StudyScores, rows: Sequence[ScoreRow], findings: Sequence[Finding]) -> Conclusion:
    plan, results, tested = scores.plan, scores.results, scores.held_out
    tally = results.tally(scores.winner)
    shown = (tested or tally).predictions
    best, winner = scores.best(plan.candidates), results.values(scores.winner, HEADLINE)
    by_image = dict(zip(plan.candidates, plan.by_image, strict=False))
    leaky = scores.best(plan.by_image) if by_image else best
    return Conclusion(
        winner=int(scores.picked[0]),
        cross_validated=against_chance(best, tally),
        held_out=against_chance(scores.held_out_values(tested), tested) if tested else None,
        scores=[row for row in rows if row.features == "best" and row.protocol == rows[0].protocol],
        folds=int(tally.predictions.fold.max()) + 1,
        ranking=[
            Ranked(
                each.pipeline.method,
                each.pipeline.classifier.name,
                score=summarise(results.values(each, HEADLINE)),
                behind=summarise(winner - results.values(each, HEADLINE)),
                auc=summarise(results.values(each, "auc")),
                by_image=results.values(by_image[each], HEADLINE)[0] if by_image else None,
            )
            for each in scores.ranked()
        ],
        by_image=summarise(leaky) if by_image else None,
        inflation=summarise(leaky - best) if by_image else None,
        shortcuts={each.pipeline.method: against_chance(scores.best([each]), tally) for each in plan.shortcuts},
        findings=Counter(finding.check for finding in findings),
        confusion=shown.confusion().tolist(),
        roc=_curves(scores, shown),
        missed=_most_missed(tally.predictions),
    )


def _curves(scores: StudyScores, shown: Predictions) -> dict[str, list[list[float]]]:
    """Of two classes, the leading methods; of more, the winner's for each class against the rest."""
    task = scores.task
    if len(task.classes) > 2:
        curves = {
            name: roc_curve(shown, number) for number, name in enumerate(task.class_names) if number in shown.truth
        }
    else:
        leaders = {scores.winner.pipeline.method: shown}
        for each in [] if scores.held_out else scores.ranked():
            leaders.setdefault(each.pipeline.method, scores.results.predictions[each])
        curves = {name: roc_curve(each, task.positive_class) for name, each in list(leaders.items())[:ROC_METHODS]}
    kept = {
        name: np.linspace(0, len(false) - 1, min(len(false), 600)).astype(int) for name, (false, _) in curves.items()
    }
    return {name: [rates[kept[name]].tolist() for rates in curve] for name, curve in curves.items()}


def _most_missed(predictions: Predictions) -> list[Missed]:
    """Those wrong in most repeats first, and among them the most confidently wrong."""
    wrong = predictions.predicted != predictions.truth
    times = np.bincount(predictions.row, wrong)
    doubt = np.bincount(predictions.row, predictions.scores[np.arange(len(wrong)), predictions.truth])
    return [
        Missed(
            int(row),
            int(times[row]),
            int(np.bincount(predictions.predicted[wrong & (predictions.row == row)]).argmax()),
        )
        for row in np.lexsort((doubt, -times))[:MOST_MISSED]
        if times[row]
    ]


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
    findings = list(found)
    if unknown := sum(not sample.patient for sample in cohort.samples):
        findings.append(Finding("no_patient_ids", "", "", f"{unknown} images were each taken as their own patient"))
    for name, shortcut in conclusion.shortcuts.items():
        if shortcut.beats_chance:
            detail = f"{name.replace('_', ' ')} alone has a balanced accuracy of {_with_interval(shortcut.score)}"
            findings.append(Finding("shortcut", "", name, detail))
    if conclusion.inflation:
        detail = f"a split by image would change balanced accuracy by {_with_interval(conclusion.inflation, '+')}"
        findings.append(Finding("split_by_image", "", "", detail))
    return pd.DataFrame(findings, columns=Finding._fields)


def _with_interval(estimate: Sequence[float], sign: str = "") -> str:
    value, low, high = (f"{number:{sign}.2f}" for number in estimate)
    return f"{value} ({low} to {high})"
