"""A study's answer, in plain sentences for the terminal and the report."""

from collections.abc import Iterator
from dataclasses import dataclass

from subband.cohorts.cohort import Cohort, Finding
from subband.evaluation.metrics import FEWEST_PATIENTS
from subband.evaluation.picking import AgainstChance
from subband.evaluation.significance import LEVEL
from subband.patients.finding import FOLDERS, GIVEN, LOOK_ALIKES
from subband.phrases import capitalised, listed
from subband.report.pages import interval, number
from subband.studies.audit import Checked, explaining
from subband.studies.conclusion import Conclusion
from subband.studies.covariates import covariate_columns, title_of
from subband.studies.options import Study
from subband.studies.study import StudyPlan
from subband.studies.subgroups import BOTH, CLINICAL, IMAGES

WIDE = 0.2
HEADER_IDS = "DICOM patient ids"


def scored(judged: AgainstChance) -> str:
    return f"{interval(judged.score)}, where chance is {number(judged.chance)}"


@dataclass(frozen=True)
class Outcome:
    study: Study
    plan: StudyPlan
    cohort: Cohort
    findings: list[Finding]
    conclusion: Conclusion

    @property
    def noun(self) -> str:
        return "rows" if self.cohort.is_table else "images"

    @property
    def knows_patients(self) -> bool:
        return self.cohort.kept.patient_count is not None

    @property
    def inferred_groups(self) -> bool:
        """Whether they rest on more than the user's own word."""
        return not self.knows_patients or bool(set(self.conclusion.grouped_by) - {GIVEN, FOLDERS, HEADER_IDS})

    @property
    def units(self) -> str:
        """What is resampled, and kept on one side of a split."""
        return "patients" if self.knows_patients else f"independent groups of {self.noun}"

    @property
    def unseen(self) -> str:
        return "unseen patients" if self.knows_patients else f"held-out {self.noun}"

    @property
    def winner(self) -> str:
        return self.conclusion.pipeline

    @property
    def listed(self) -> int:
        """The rows of the ranking that say more than the answer does."""
        return count if (count := len(self.conclusion.ranking)) > 1 else 0

    @property
    def subject(self) -> str:
        return "other features" if self.cohort.is_table else "images"

    @property
    def shuffles_within(self) -> str:
        return " within sites" * self.plan.has_sites

    @property
    def times_scored(self) -> str:
        looks = self.conclusion.looks
        return "once" if looks == 1 else f"{looks} times, each time with other options or training data"

    def answer(self) -> str:
        found = self.conclusion
        where = f"the test {self.noun}" if found.held_out else "this cohort" if self.plan.is_external else self.unseen
        score = f"balanced accuracy on {where} is {scored(found.headline)}"
        if found.verdict == "too_few_patients":
            return f"There are too few {self.units} to tell: {score}."
        if found.verdict == "confounded":
            accidents = explaining(found.checks, "accident")
            return (
                f"The score is confounded by {listed(each.title for each in accidents)}: {score}, {_alone(accidents)}."
            )
        if found.verdict == "no_signal" and found.collapsed:
            validated = number(found.cross_validated.score.value)
            return f"What was learnt does not carry over: {score}, though cross-validation gave {validated}."
        if found.verdict == "no_signal":
            return f"Nothing beats chance: {score}."
        if evidence := explaining(found.checks):
            titles = listed((each.title for each in evidence), "or")
            return f"The classes can be told apart, but {titles} alone accounts for it: {score}, {_alone(evidence)}."
        if found.headline.score.low <= found.headline.chance:
            return f"The classes can be told apart, though how well is still open: {score}."
        return f"The classes can be told apart: {score}."

    def test(self) -> Iterator[str]:
        """The test says whether there is a signal, and the interval how large it is."""
        found, headline = self.conclusion, self.conclusion.headline
        if not headline.enough_patients:
            yield f"A test against chance takes {FEWEST_PATIENTS} {self.units} outside the largest class."
            return
        against = "chance" if self.plan.guesses_patients else "shuffled labels"
        p = f"p = {headline.p:.{2 if headline.p >= 0.1 else 3}f} against {against}{self.shuffles_within}"
        if headline.beats_chance and headline.score.low <= headline.chance:
            yield (
                f"The test finds a difference ({p}). Measuring its size takes more {self.units} than finding it, "
                "so the 95% interval still reaches chance."
            )
        elif headline.p <= LEVEL and not headline.beats_chance:
            yield f"The features differ a little between the classes ({p}), but no model has made use of that."
        else:
            yield f"The interval is 95%, and {p}."
        if found.verdict == "no_signal" and headline.score.high > headline.chance + WIDE:
            yield "An interval this wide does not rule a signal out: more patients would settle it."
        if found.verdict == "no_signal" and self.plan.guesses_patients:
            yield "The test is cautious without patient ids. Give them, or --trust-ids if no patient comes twice."

    def measures(self) -> Iterator[str]:
        found, task = self.conclusion, self.plan.design.task
        if not task.positive:
            yield f"The mean AUC of each class against the rest is {interval(found.score('auc'))}."
            return
        ends = dict.fromkeys(map(number, found.reliability.thresholds)) if found.reliability else {}
        at = f"At a probability threshold of {' to '.join(ends)}, chosen on training data, s" if ends else "S"
        yield (
            f"The AUC is {interval(found.score('auc'))}. {at}ensitivity for {task.positive} is "
            f"{interval(found.score('sensitivity'))}, and specificity {interval(found.score('specificity'))}."
        )

    def against_clinical(self) -> Iterator[str]:
        found = self.conclusion
        areas = {
            row.features: interval((row.value, row.low, row.high)) for row in found.clinical if row.metric == "auc"
        }
        gains = {
            (row.features, row.other_features): (row.value, row.low, row.high)
            for row in found.clinical_differences
            if row.metric == "auc"
        }
        if not areas:
            return
        opening = f"The clinical columns ({listed(self.study.covariates)}) alone give an AUC of {areas[CLINICAL]}"
        if BOTH not in areas:
            yield f"{opening}; the model's differs from that by {interval(gains[IMAGES, CLINICAL], signed=True)}."
            return
        verb = "add" if (gain := gains[BOTH, CLINICAL])[1] > 0 else "are not shown to add"
        yield (
            f"{opening}, and with the {self.subject} {areas[BOTH]}. So the {self.subject} {verb} to them: "
            f"the paired difference is {interval(gain, signed=True)}."
        )

    def details(self) -> Iterator[str]:
        found, tried = self.conclusion, len(self.plan.candidates)
        yield from self.test()
        if found.headline.beats_chance:
            yield from self.measures()
        yield from self.against_clinical()
        yield from self.beyond_suspects(briefly=True)
        if found.held_out:
            yield (
                f"The {self.cohort.in_test.sum()} test {self.noun} were scored by {self.winner}, and this folder has "
                f"scored them {self.times_scored}. Cross-validation on the training {self.noun} gives "
                f"{scored(found.cross_validated)}."
            )
        elif saved := self.study.model:
            own = f" In its own study it had {interval(saved.score)}." if saved.score else ""
            yield f"This is {self.winner}, with nothing fitted again.{own}"
        elif tried > 1:
            yield f"The best of {tried} pipelines is {self.winner}; the score is corrected for having picked it."
        else:
            yield f"The pipeline is {self.winner}."
        if found.inflation and found.by_image:
            yield (
                f"A split that ignores {'patients' if self.knows_patients else 'the groups'} would report "
                f"{number(found.by_image.value)}: {'an inflation' if found.inflation.value > 0 else 'a change'} of "
                f"{interval(found.inflation, signed=True)}."
            )

    def beyond_suspects(self, briefly: bool = False) -> Iterator[str]:
        """What is left of the score once the site, the outline or another suspect is held fixed."""
        found, weighed = self.conclusion, list(map(title_of, covariate_columns(self.cohort, self.study.covariates)))
        for site in (each for each in found.checks if each.name == "site"):
            yield from self._about_sites(site)
        telling = [
            each
            for each in found.checks
            if each.is_shortcut and each.kind != "hint" and not each.restates_label and found.headline.beats_chance
            if each.name != "site" and (each.accounts_for_score or each.name not in weighed)
        ]
        cleared = [each for each in telling if each.is_exceeded]
        if briefly and len(cleared) > 1:
            alone = listed(f"{each.title} gives {number(each.alone.score.value)}" for each in cleared)
            yield f"Alone, {alone}. The {self.subject} add to each."
            telling = [each for each in telling if not each.is_exceeded]
        yield from map(self._what_is_added, telling)

    def _about_sites(self, site: Checked) -> Iterator[str]:
        if site.beyond and not self.study.test_site:
            yield f"Within sites, the AUC is {scored(site.beyond)}."
        elif not self.study.test_site:
            yield "The classes hardly meet at any one site, so there is no score within sites."
        if self.conclusion.other_sites:
            yield f"Leaving one site out, balanced accuracy is {scored(self.conclusion.other_sites)}."
        elif not (self.plan.is_external or self.study.test_site):
            yield "A class is found at one site only, so no site can be left out."

    def _what_is_added(self, check: Checked) -> str:
        subject = self.subject
        opening = f"{capitalised(check.title)} alone gives {number(check.alone.score.value)}"
        if check.gain:
            return f"{opening}. The {subject} add to that: the AUC rises by {interval(check.gain, signed=True)}."
        if not check.beyond:
            return f"{opening}, and parts the classes so fully that the {subject} cannot be shown to add anything."
        verb = "add to that" if check.is_exceeded else "are not shown to add to that"
        return f"{opening}. The {subject} {verb}: among cases that are alike in it, the AUC is {scored(check.beyond)}."

    def grouping(self) -> str:
        used, unknown = self.conclusion.grouped_by, int((self.cohort.kept.table["person"] < 0).sum())
        traces = [each for each in used if each != LOOK_ALIKES]
        sentences = [f"Patients were found from {listed(traces)}."] if traces else []
        if unknown:
            which = f"Nothing names the patients of {unknown} {self.noun}" if traces else "Nothing names the patients"
            how = (
                "copies and look-alikes were held out together"
                if LOOK_ALIKES in used
                else "each was held out with its copies alone"
            )
            sentences.append(
                f"{which}, so {how}. If one person gave several unlike {self.noun}, the score may be too high."
            )
        return " ".join(sentences)


def _alone(checks: list[Checked]) -> str:
    best = max(checks, key=lambda each: each.alone.score.value)
    return f"and {best.title} alone gives {number(best.alone.score.value)}"
