"""Whether something other than the tissue accounts for a study's score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from subband.arrays import Array
from subband.cohorts.from_listing import RESTATES
from subband.evaluation.experiment import Plan
from subband.evaluation.metrics import Estimate, Tally, summarise
from subband.evaluation.picking import HEADLINE, AgainstChance, against_chance, corrected, winners
from subband.evaluation.significance import LEVEL
from subband.evaluation.within import WithinTally
from subband.studies.scoring import StudyScores
from subband.studies.study import at_other_sites
from subband.studies.suspects import MARKS, TOGETHER, Kind, Suspect

# Both are shares of the headline's lead over chance.
AS_GOOD = 0.75  # a suspect that reaches this much leaves it to the images to show that they add something
NEGLIGIBLE = 0.15  # so much may remain within strata only because these are coarse
SURE = 0.01  # a p that clears the site, however well that tells the class
ROWS_A_STRATUM, MOST_STRATA = 12, 32


@dataclass(frozen=True)
class Checked:
    """What a suspect tells alone, and what the images tell beyond it."""

    name: str
    title: str
    kind: Kind
    alone: AgainstChance
    beyond: AgainstChance | None = None  # the images' AUC among images that are alike in it, where that matters
    gain: Estimate | None = None  # for evidence: the headline's AUC less its own, if that is clearly above 0
    accounts_for_score: bool = False
    restates_label: bool = False

    @property
    def is_shortcut(self) -> bool:
        return self.alone.beats_chance or self.accounts_for_score

    @property
    def is_exceeded(self) -> bool:
        """The images are shown to add to it."""
        return bool(self.gain or (self.beyond and self.beyond.beats_chance and not self.accounts_for_score))


def audit(scores: StudyScores) -> list[Checked]:
    """On a given test split if there is one, since that gives the headline."""
    tallies, resampling = scores.headline_tallies(scores.plan.candidates), scores.headline_resampling
    area = corrected(tallies, winners(tallies, resampling), "auc", resampling)
    checks = [_check(suspect, scores, area) for suspect in scores.plan.suspects]
    singly = any(each.accounts_for_score and each.kind == "accident" and each.name != TOGETHER for each in checks)
    return [each for each in checks if each.name != TOGETHER or (each.accounts_for_score and not singly)]


def _check(suspect: Suspect, scores: StudyScores, area: Array) -> Checked:
    """`area` is the headline's AUC, resampled as the suspect's is."""
    headline, resampling = scores.headline, scores.headline_resampling
    tallies = scores.headline_tallies(scores.plan.suspects[suspect])
    picked = winners(tallies, resampling)
    alone = against_chance(corrected(tallies, picked, HEADLINE, resampling), tallies[0])
    checked = Checked(suspect.name, suspect.title, suspect.kind, alone)
    if suspect.is_clinical and alone.beats_chance and alone.score.value >= RESTATES:
        return replace(checked, restates_label=True)
    # Its own, narrower interval: to overlook a confounder is worse than to look at one needlessly.
    tells = summarise(tallies[picked[0]].metric(HEADLINE, resampling)).low > alone.chance
    if suspect.kind == "hint" or not (tells or suspect.name in ("site", "shape")):
        return checked
    beyond, lead = _beyond(_strata(suspect, scores), scores), area[0] - 0.5
    left = beyond.score.value - 0.5 if beyond else 0
    p_beyond = headline.p if suspect.name == "site" else np.nan  # the headline's test was within sites
    images_add = beyond is not None and (beyond.beats_chance or p_beyond <= SURE) and left > NEGLIGIBLE * lead
    gain = summarise(area - corrected(tallies, picked, "auc", resampling))
    if suspect.kind == "evidence" and not images_add and gain.low > 0:  # a sharper test, where few cases are alike
        return replace(checked, beyond=beyond, gain=gain)
    is_as_good = alone.score.value - alone.chance >= AS_GOOD * (headline.score.value - headline.chance)
    if suspect.name == MARKS and is_as_good:  # the methods see the marks that the search missed
        beyond, images_add = None, False
    takes_most = beyond is not None and left < lead / 2
    accounts = headline.beats_chance and (p_beyond > LEVEL or (tells and not images_add and (is_as_good or takes_most)))
    return replace(checked, beyond=beyond, accounts_for_score=bool(accounts))


def _beyond(strata: Array, scores: StudyScores) -> AgainstChance | None:
    """Corrected for picking the best pipeline by this measure. None if the classes hardly meet in a stratum."""
    groups, resampling = scores.cohort.groups, scores.headline_resampling
    tallies = [
        WithinTally(tally.predictions, groups, tally.positive, strata)
        for tally in scores.headline_tallies(scores.plan.candidates)
    ]
    if not tallies[0].has_enough_patients:
        return None
    return against_chance(corrected(tallies, winners(tallies, resampling, "auc"), "auc", resampling), tallies[0])


def _strata(suspect: Suspect, scores: StudyScores) -> Array:
    """Its values, if they are few; else the leaves of a tree that sorts the images by the class that it suggests."""
    cohort = scores.cohort
    if suspect.name == "site":
        return cohort.sites
    values = np.nan_to_num(scores.features.matrix(scores.task.cohort, [suspect.source], np.arange(len(cohort))))
    strata = np.unique(values, axis=0, return_inverse=True)[1].ravel()
    if strata.max() < len(cohort) / ROWS_A_STRATUM:
        return strata
    from sklearn.linear_model import RidgeClassifier
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeClassifier

    standard = StandardScaler().fit_transform(values)
    line = RidgeClassifier(alpha=len(cohort) / 10, class_weight="balanced").fit(standard, cohort.labels)
    values = np.column_stack([values, line.decision_function(standard)])
    leaves = int(np.clip(len(cohort) // ROWS_A_STRATUM, 2, MOST_STRATA))
    tree = DecisionTreeClassifier(min_samples_leaf=5, max_leaf_nodes=leaves, class_weight="balanced", random_state=0)
    return tree.fit(values, cohort.labels).apply(values)


def leaving_out_sites(scores: StudyScores) -> Tally | None:
    """The winner on each site, trained on the others. None unless every class is at two sites or more."""
    from subband.evaluation.training import evaluate  # scikit-learn is slow to import

    experiment = at_other_sites(scores.winner)
    is_planned = experiment in scores.results.plan.experiments
    results = scores.results if is_planned else evaluate(Plan((experiment,), scores.plan.seed), scores.features)
    return results.tally(experiment) if results.ran(experiment) else None


def explaining(checks: Sequence[Checked], kind: Kind | None = None) -> list[Checked]:
    return [each for each in checks if each.accounts_for_score and kind in (None, each.kind)]
