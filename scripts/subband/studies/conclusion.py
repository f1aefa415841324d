"""What a study found, as plain values for the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from subband.cohorts.cohort import AUDIT, Cohort
from subband.evaluation.experiment import SAVED
from subband.evaluation.metrics import Estimate, roc_curve, summarise
from subband.evaluation.picking import HEADLINE, AgainstChance, against_chance
from subband.evaluation.predictions import Predictions
from subband.evaluation.reliability import Reliability
from subband.studies.audit import Checked, audit, explaining, leaving_out_sites
from subband.studies.covariates import describing_columns
from subband.studies.familiarity import Familiar
from subband.studies.findings import Findings
from subband.studies.held_out import differences
from subband.studies.scoring import DifferenceRow, ScoreRow, StudyScores
from subband.studies.study import LEAVE_SITE_OUT
from subband.studies.subgroups import SubgroupRow, against_clinical, subgroup_rows
from subband.studies.suspects import MARKS

MOST_MISSED = 12
ROC_METHODS = 3

Verdict = Literal["signal", "no_signal", "confounded", "too_few_patients"]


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
    looks: int  # at the test split
    test_differs: list[str]  # from the training images, where the score has collapsed
    checks: list[Checked]
    other_sites: AgainstChance | None  # each site, by a model that was trained on the rest
    marks_at: str
    grouped_by: list[str]
    notes: list[str]
    scores: list[ScoreRow]  # the headline's other metrics
    folds: int
    ranking: list[Ranked]
    by_image: Estimate | None
    inflation: Estimate | None
    findings: dict[str, int]
    confusion: list[list[int]]
    roc: dict[str, list[list[float]]]
    missed: list[Missed]
    reliability: Reliability | None  # of the winner, unless it is a model of format 1
    clinical: list[ScoreRow]
    clinical_differences: list[DifferenceRow]
    subgroups: list[SubgroupRow]
    unchosen: int

    @property
    def headline(self) -> AgainstChance:
        return self.held_out or self.cross_validated

    @property
    def pipeline(self) -> str:
        features, classifier = self.ranking[0].features, self.ranking[0].classifier
        return f"the saved model of {features}" if classifier == SAVED else f"{features} with {classifier}"

    def score(self, metric: str) -> Estimate:
        """One of the headline's other metrics; NaN if it has none such."""
        rows = (Estimate(row.value, row.low, row.high) for row in self.scores if row.metric == metric)
        return next(rows, Estimate(np.nan, np.nan, np.nan))

    @property
    def collapsed(self) -> bool:
        return _has_collapsed(self.cross_validated, self.headline)

    @property
    def verdict(self) -> Verdict:
        if not self.headline.enough_patients:
            return "too_few_patients"
        if not self.headline.beats_chance:
            return "no_signal"
        return "confounded" if explaining(self.checks, "accident") else "signal"


def conclude(
    scores: StudyScores, found: Findings, looks: int, covariates: Sequence[str] = ()
) -> tuple[Conclusion, list[ScoreRow]]:
    """Also the rows of scores.csv."""
    plan, results, rows, checks = scores.plan, scores.results, list(scores.rows()), audit(scores)
    tally = results.tally(scores.winner)
    shown, (clinical, clinical_differences) = scores.shown.predictions, against_clinical(scores)
    best, winner = scores.best(scores.tallies(plan.candidates), HEADLINE), results.values(scores.winner, HEADLINE)
    by_image = dict(zip(plan.candidates, plan.by_image, strict=False))
    leaky = scores.best(scores.tallies(plan.by_image), HEADLINE) if by_image else best
    other_sites = left_out = None
    for site in (each for each in checks if each.name == "site"):
        if site.beyond:
            rows.append(scores.row("best", "best", "within_sites", "auc", site.beyond.score, tally))
        if not plan.is_external and (left_out := leaving_out_sites(scores)):
            other_sites = against_chance(left_out.metric(HEADLINE, scores.resampling), left_out)
            rows.append(scores.row("best", "best", LEAVE_SITE_OUT, HEADLINE, other_sites.score, left_out))
            area = summarise(left_out.metric("auc", scores.resampling))
            rows.append(scores.row("best", "best", LEAVE_SITE_OUT, "auc", area, left_out))
    has_marks = any(each.name == MARKS and each.is_shortcut for each in checks)
    conclusion = Conclusion(
        winner=plan.candidates.index(scores.winner),
        cross_validated=scores.cross_validated,
        held_out=scores.headline if scores.held_out else None,
        looks=looks,
        test_differs=_how_test_differs(scores) if _has_collapsed(scores.cross_validated, scores.headline) else [],
        checks=checks,
        other_sites=other_sites,
        marks_at=_where_marks_differ(scores.cohort) if has_marks else "",
        grouped_by=found.grouped_by,
        notes=found.notes,
        scores=[row for row in rows if row.features == "best" and row.protocol == rows[0].protocol],
        folds=int(tally.predictions.fold.max()) + 1,
        ranking=[
            Ranked(
                each.pipeline.method,
                each.pipeline.classifier.name,
                score=summarise(results.values(each, HEADLINE)),
                behind=summarise(winner - results.values(each, HEADLINE)),
                auc=summarise(results.values(each, "auc")),
                by_image=results.values(by_image[each], HEADLINE)[0] if each in by_image else None,
            )
            for each in scores.ranked()
        ],
        by_image=summarise(leaky) if by_image else None,
        inflation=summarise(leaky - best) if by_image else None,
        findings=Counter(finding.check for finding in found.findings),
        confusion=shown.confusion().tolist(),
        roc=_curves(scores, shown),
        missed=_most_missed(tally.predictions),
        reliability=(
            Reliability.of(shown, scores.cohort.groups, scores.task.positive_class, scores.headline_resampling)
            if shown.are_calibrated
            else None
        ),
        clinical=clinical,
        clinical_differences=clinical_differences,
        subgroups=list(subgroup_rows(scores, describing_columns(scores.cohort, covariates), left_out)),
        unchosen=found.unchosen,
    )
    return conclusion, [*rows, *clinical]


def _has_collapsed(validated: AgainstChance, tested: AgainstChance) -> bool:
    """The two scores lie apart, and not merely for want of test images."""
    below = tested.score.high < validated.score.value and tested.score.value < validated.score.low
    return validated.beats_chance and below and (not tested.beats_chance or tested.score.high < validated.score.low)


def _how_test_differs(scores: StudyScores) -> list[str]:
    cohort = scores.cohort
    likeness = scores.features.matrix(scores.task.cohort, [scores.plan.likeness], np.arange(len(cohort)))
    familiar = Familiar.of(cohort, likeness[cohort.in_training], ignores_gain=True)
    foreign = np.mean(familiar.spread.distances(likeness[cohort.in_test]) > familiar.farthest)
    in_features = [f"their features (those of {foreign:.0%} lie outside the training set's)"] * bool(foreign > 0.2)
    return [*differences(cohort), *in_features]


def _where_marks_differ(cohort: Cohort) -> str:
    has_marks = cohort.with_role(AUDIT + "marks_").drop(columns="anywhere") > 0
    by_class = has_marks.groupby(cohort.labels).mean()
    return str((by_class.max() - by_class.min()).idxmax())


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
