"""Whether a study's headline beats chance. A permutation test decides, and the interval only says by how much."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from subband.arrays import Array
from subband.evaluation.experiment import RIDGE
from subband.evaluation.extraction import Features
from subband.evaluation.picking import AgainstChance
from subband.evaluation.predictions import Predictions
from subband.evaluation.shuffles import Shuffles
from subband.evaluation.significance import LEVEL, p_of_features, p_of_scores
from subband.studies.study import StudyPlan


def tested(judged: AgainstChance, plan: StudyPlan, features: Features, fixed: Predictions | None) -> AgainstChance:
    """Of the candidates' features; or of the `fixed` predictions of a model that was trained on other patients.

    p is within sites. If the classes differ only across sites, the score beats chance all the same, and is confounded.
    """
    task, cohort = plan.design.task, features.cohorts[plan.design.task.cohort]
    rows = fixed.row if fixed else task.rows(cohort)
    sites = cohort.sites[rows] * plan.has_sites
    labels, groups = task.classes_at(cohort, rows), cohort.groups[rows]

    def p_within(strata: Array) -> float:
        shuffles = Shuffles(labels, groups, strata, plan.seed)
        if fixed:
            return p_of_scores(fixed.scores[:, np.unique(fixed.truth)], shuffles)
        return p_of_features(_blocks(plan, features, rows), shuffles)

    def site_tells() -> bool:
        indicators = (sites[:, None] == np.unique(sites)).astype(np.float32)
        return p_of_features([indicators], Shuffles(labels, groups, 0 * sites, plan.seed)) <= LEVEL

    p = p_within(sites)
    if not (fixed or np.ptp(sites)) and any(each.pipeline.classifier != RIDGE for each in plan.candidates):
        p = min(1, 2 * p, judged.p)  # Bonferroni's bound: a forest, say, may see what no kernel does
    differs = p <= LEVEL or bool(np.ptp(sites) and site_tells() and p_within(0 * sites) <= LEVEL)
    if plan.guesses_patients:
        # The shuffles would find what is left of a patient who was split, so the more cautious interval must agree.
        p, differs = max(p, judged.p), differs and judged.beats_chance
    score, beats_chance = judged.score, differs and judged.enough_patients and judged.score.value > judged.chance
    if judged.enough_patients and not beats_chance:
        score = score._replace(low=min(score.low, judged.chance))
    return replace(judged, score=score, p=p, beats_chance=beats_chance)


def _blocks(plan: StudyPlan, features: Features, rows: Array) -> Iterator[Array]:
    for source in dict.fromkeys(source for each in plan.candidates for source in each.pipeline.features):
        matrix, blocks = features.in_blocks(plan.design.task.cohort, [source], rows)
        for block in dict.fromkeys(blocks):
            yield matrix.compress(np.equal(blocks, block), axis=1)
