"""A study's results, as a paragraph for a manuscript."""

from collections.abc import Iterator
from itertools import groupby
from math import isfinite

from subband.evaluation.metrics import BRIER
from subband.evaluation.picking import HEADLINE
from subband.phrases import listed
from subband.report.pages import interval, number
from subband.studies.explanation import Explanation
from subband.studies.study import LEAVE_SITE_OUT
from subband.studies.wording import Outcome

CARRIES, MOST_NAMED = 0.1, 3


def results_paragraph(outcome: Outcome, explanation: Explanation) -> str:
    parts = (
        _cohort(outcome),
        [outcome.answer(), *outcome.test(), *outcome.measures()],
        _probabilities(outcome),
        _cross_validation(outcome),
        outcome.against_clinical(),
        outcome.beyond_suspects(briefly=True),
        _subgroups(outcome),
        [what_carries_it(explanation)],
    )
    return " ".join(sentence for part in parts for sentence in part if sentence)


def what_carries_it(explanation: Explanation) -> str:
    leading = [each for each in explanation.families[:MOST_NAMED] if each.share >= CARRIES]
    if not leading or len(explanation.families) < 2:
        return ""
    shares = listed(f"{each.title} ({each.share:.0%})" for each in leading)
    return f"On held-out patients, the evidence came mainly from {shares}."


def _cohort(outcome: Outcome) -> Iterator[str]:
    cohort, noun = outcome.cohort, outcome.noun
    kept, is_tested = cohort.kept, cohort.kept.in_test
    patients = f" of {kept.patient_count} patients" if outcome.knows_patients else ""
    sites = f" from {count} sites" if (count := len(set(kept.table["site"]) - {""})) > 1 else ""
    classes = listed(f"{size} {label}" for label, size in kept.images_by_label.items())
    yield f"The cohort had {len(kept)} {noun}{patients}{sites}: {classes}."
    if is_tested.any():
        origin = f", all those of the site {outcome.study.test_site}," * bool(outcome.study.test_site)
        yield f"Of these, {is_tested.sum()}{origin} were held out as the test set."
    if left_out := len(cohort) - len(kept) + outcome.conclusion.unchosen:
        yield f"A further {left_out} {noun} were left out."


def _probabilities(outcome: Outcome) -> Iterator[str]:
    found = outcome.conclusion
    if outcome.plan.design.task.positive:
        yield f"PPV was {interval(found.score('ppv'))} and NPV {interval(found.score('npv'))}."
    else:
        recalls = (
            f"{interval((r.value, r.low, r.high))} for {r.of_class}" for r in found.scores if r.metric == "recall"
        )
        yield f"Recall was {listed(recalls)}."
    if fit := found.reliability:
        baseline = next(row.chance for row in found.scores if row.metric == BRIER)
        yield f"The Brier score was {interval(found.score(BRIER))}, against {number(baseline)} without skill."
        if isfinite(fit.slope.value):
            intercept = interval(fit.intercept, signed=True)
            whose = "the" if outcome.plan.design.task.positive else "the worst class's"
            yield f"The calibration slope was {interval(fit.slope)}, and {whose} intercept {intercept}."


def _cross_validation(outcome: Outcome) -> Iterator[str]:
    if outcome.conclusion.held_out:
        score = interval(outcome.conclusion.cross_validated.score)
        yield f"In cross-validation on the training set, balanced accuracy was {score}."


def _subgroups(outcome: Outcome) -> Iterator[str]:
    """Only those that have every class can be compared."""
    classes = len(outcome.cohort.kept.images_by_label)
    rows = [row for row in outcome.conclusion.subgroups if row.metric == HEADLINE and row.n_classes == classes]
    for (column, protocol), its_rows in groupby(rows, key=lambda row: (row.column, row.protocol)):
        if len(ordered := sorted(its_rows, key=lambda row: row.value)) > 1:
            low, high = (f"{number(row.value)} ({row.subgroup})" for row in (ordered[0], ordered[-1]))
            how = "With each site held out in turn" if protocol == LEAVE_SITE_OUT else f"By {column}"
            yield f"{how}, balanced accuracy ranged from {low} to {high}."
