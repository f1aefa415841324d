"""A study's answer and methods, in plain sentences for the terminal and the report."""

from collections.abc import Iterator
from dataclasses import dataclass

from subband import __version__
from subband.cohorts.cohort import FILE, OWN_UNITS, Cohort, Finding
from subband.evaluation.picking import FEWEST_PATIENTS, AgainstChance
from subband.features.registry import find
from subband.report.pages import interval, number
from subband.studies.conclusion import Conclusion
from subband.studies.study import USER_CLASSIFIERS, Study, StudyPlan

BIAS_CORRECTION = "Tsamardinos, Greasidou and Borboudakis 2018, Machine Learning 107:1895"
SCIKIT_LEARN = "Pedregosa et al. 2011, Journal of Machine Learning Research 12:2825"
FEW_PATIENTS = 10
WIDE = 0.2
TOO_FEW = f"A test against chance takes {FEWEST_PATIENTS} patients outside the largest class."


@dataclass(frozen=True)
class Outcome:
    study: Study
    plan: StudyPlan
    cohort: Cohort
    findings: list[Finding]
    conclusion: Conclusion

    @property
    def headline(self) -> AgainstChance:
        return self.conclusion.held_out or self.conclusion.cross_validated

    def answer(self) -> str:
        score = f"{interval(self.headline.score)}, where chance is {number(self.headline.chance)}"
        where = "on the test images" if self.conclusion.held_out else "on unseen patients"
        opening = "The classes can be told apart" if self.headline.beats_chance else "Nothing beats chance"
        if not self.headline.enough_patients:
            opening = "There are too few patients to tell"
        return f"{opening}: balanced accuracy {where} is {score}."

    def details(self) -> Iterator[str]:
        conclusion = self.conclusion
        winner, tried = conclusion.ranking[0], len(conclusion.ranking)
        pipeline = f"{winner.features} with {winner.classifier}"
        p = "< 0.01" if self.headline.p < 0.01 else f"= {self.headline.p:.2f}"
        yield f"The interval is 95%, and p {p} against chance." if self.headline.enough_patients else TOO_FEW
        if not self.headline.beats_chance and self.headline.score.high > self.headline.chance + WIDE:
            yield "An interval this wide does not rule a signal out: more patients would settle it."
        if conclusion.held_out:
            yield (
                f"The {self.cohort.in_test.sum()} test images were scored once, by {pipeline}. "
                f"Cross-validation on the training images gives {interval(conclusion.cross_validated.score)}."
            )
        elif tried > 1:
            yield f"The best of {tried} pipelines is {pipeline}; the score is corrected for having picked it."
        else:
            yield f"The pipeline is {pipeline}."
        if conclusion.inflation and conclusion.by_image:
            yield (
                f"A split by image, which ignores patients, would report {number(conclusion.by_image.value)}: "
                f"{'an inflation' if conclusion.inflation.value > 0 else 'a change'} of "
                f"{interval(conclusion.inflation, signed=True)}."
            )

    def warnings(self) -> Iterator[str]:
        """What a reviewer would object to."""
        samples, found = self.cohort.samples, self.conclusion.findings
        if self.study.synthetic:
            yield "These are synthetic phantoms. The scores show how Subband works, and say nothing of real images."
        if unknown := sum(not sample.patient for sample in samples):
            which = "No patient ids were given" if unknown == len(samples) else f"{unknown} images have no patient id"
            yield (
                f"{which}, so each image was taken as its own patient. "
                "If a person gave several, the score may be too high."
            )
        shortcuts = [
            f"{name.replace('_', ' ')} ({number(judged.score.value)})"
            for name, judged in self.conclusion.shortcuts.items()
            if judged.beats_chance
        ]
        if shortcuts:
            yield f"Shortcut: the class can be told by {', or '.join(shortcuts)} alone. The methods may be using that."
        if conflicts := found.get("conflicting_labels"):
            yield f"Copies of one picture have conflicting labels ({conflicts} found); audit.csv lists them."
        if overlaps := found.get("split_overlap"):
            yield f"Training images that share a patient or a picture with the test set were left out ({overlaps})."
        tested = {sample.label for sample in samples if sample.split == "test"}
        if tested and (untested := sorted(self.cohort.images_by_label.keys() - tested)):
            yield f"The test split has no images of {', '.join(untested)}, so its score is over the other classes."
        if (fewest := min(self.cohort.groups_by_label.values())) < FEW_PATIENTS:
            yield f"The smallest class has only {fewest} patients, so the score is uncertain."

    def methods(self) -> str:
        plan, conclusion, cohort = self.plan, self.conclusion, self.cohort
        pipelines = [each.pipeline for each in plan.candidates]
        methods = {source.name: find(source.method.name) for each in pipelines for source in each.image_features}
        described = [
            f"{each.summary} ({each.citation})" if each.citation else each.summary for each in methods.values()
        ]
        classifiers = dict.fromkeys(USER_CLASSIFIERS[each.classifier.name] for each in pipelines)
        repeats = plan.design.protocol.repeats
        repeated = f", repeated {repeats} times" if repeats > 1 else ""
        sentences = [
            f"We analysed {len(cohort)} {'synthetic ' * self.study.synthetic}images of {cohort.group_count} "
            f"patients in {len(cohort.images_by_label)} classes with Subband {__version__} "
            f"and scikit-learn ({SCIKIT_LEARN}).",
            "Images without a patient identifier were treated as separate patients."
            * any(not sample.patient for sample in self.cohort.samples),
            f"Preparation: {'; '.join(self._preparation())}.",
            f"Features were {'; '.join(described)}.",
            f"Each set was standardised and classified by {' and by '.join(classifiers)}, "
            "with classes weighted equally and no tuning.",
            f"We used stratified {conclusion.folds}-fold cross-validation{repeated} "
            f"(seed {plan.seed}), keeping the images of one patient, and duplicate images, in one fold.",
            "Scaling, selection and every other fitted step saw the training folds only.",
            "The main measure was the balanced accuracy of the pooled predictions, with a 95% interval from 1,000 "
            "bootstrap resamples of patients.",
            f"The score of the best of the {len(pipelines)} pipelines was corrected for selection by bootstrap bias "
            f"correction ({BIAS_CORRECTION})." * (len(pipelines) > 1),
            *self._test_split(),
        ]
        return " ".join(filter(None, sentences))

    def _test_split(self) -> Iterator[str]:
        if len(tested := self.cohort.groups[self.cohort.in_test]):
            yield (
                f"A test set of {len(tested)} of the images ({len(set(tested))} patients) took no part in this. "
                "The chosen pipeline was refitted on all other images, and scored on it once."
            )
        if overlaps := self.conclusion.findings.get("split_overlap"):
            yield f"A further {overlaps} training images were excluded for sharing a patient or a picture with it."

    def _preparation(self) -> Iterator[str]:
        preparation, samples = self.study.preparation(self.cohort), self.cohort.samples
        yield f"colour, if any, was reduced to {preparation.channel}"
        if preparation.window == "image":
            yield "each image was stretched to its own range"
        elif preparation.window:
            yield "intensities were clipped to the window {:g} to {:g}".format(*preparation.window)
        elif self.cohort.table[FILE + "scale"].iloc[0] == OWN_UNITS:
            yield "intensities kept their units"
        else:
            yield "intensities were scaled to 0..1 by their bit depth"
        sides = (
            [preparation.region_size]
            if preparation.region_size
            else [each.region.size for each in samples if each.region]
        )
        if sides:
            yield f"square regions of {' to '.join(map(str, sorted({min(sides), max(sides)})))} px were cut"
        if any(sample.mask for sample in samples):
            yield "images were cropped to their masks, with the outside set to the mean inside"
        if preparation.resize:
            yield "images were resized to {} x {} px".format(*preparation.resize)
