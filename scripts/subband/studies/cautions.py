"""What a reviewer would object to in a study."""

from collections.abc import Iterator

from subband.phrases import capitalised, listed
from subband.report.pages import number
from subband.studies.findings import FOREIGN, SEEN
from subband.studies.wording import Outcome

FEW_PATIENTS = 10
SAID = ("patient_id", "label_in_column")  # the findings whose details name no file, and are said in full
OVERRULE = "To overrule that, give a patient column or --patient-pattern, with --trust-ids."


def cautions(outcome: Outcome) -> Iterator[str]:
    found, counts, kept = outcome.conclusion, outcome.conclusion.findings, outcome.cohort.kept
    if outcome.study.synthetic:
        yield "These are synthetic phantoms. The scores show how Subband works, and say nothing of real images."
    if found.collapsed:
        yield _collapse(outcome)
    if found.looks > 1:
        yield f"After {found.looks} looks the test set is not untouched: choosing between them raises its score."
    if outcome.inferred_groups:
        yield f"{outcome.grouping()} {OVERRULE * (not outcome.study.trust_ids)}".strip()
    yield from found.notes
    yield from dict.fromkeys(f"{capitalised(each.detail)}." for each in outcome.findings if each.check in SAID)
    if found.marks_at:
        yield f"The burnt-in marks lie mostly at the {found.marks_at}; images.html shows them."
    # The others are weighed against the images, in `beyond_suspects`.
    idle = [each for each in found.checks if each.kind == "hint" or not found.headline.beats_chance]
    if idle := [each for each in idle if each.is_shortcut and not each.restates_label]:
        shortcuts = listed((f"{each.title} ({number(each.alone.score.value)})" for each in idle), "or")
        chance = number(found.headline.chance)
        yield f"Shortcut: the class can be told by {shortcuts} alone, where chance is {chance}."
    for check in (each for each in found.checks if each.restates_label):
        yield (
            f"{capitalised(check.title)} gives the label away, and was taken for another name of it. "
            f"If it says where or how the {outcome.noun} were made, run again with --column site={check.name}."
        )
    if conflicts := counts.get("conflicting_labels"):
        yield f"Copies have conflicting labels ({conflicts} found); audit.csv lists them."
    if overlaps := counts.get("split_overlap"):
        yield f"Training {outcome.noun} with a patient or a copy in the test set were left out ({overlaps})."
    if seen := counts.get(SEEN):
        yield f"The model's training had {seen} of these {outcome.noun}, or their patients. They were left out."
    if foreign := counts.get(FOREIGN):
        yield f"{foreign} {outcome.noun} are unlike the training set. They are scored, though predict declines them."
    if full := counts.get("full_mask"):
        yield f"{full} masks cover their whole image; audit.csv lists them."
    tested = set(kept.labels[kept.in_test])
    if tested and (untested := sorted(kept.images_by_label.keys() - tested)):
        yield f"The test split has no {outcome.noun} of {', '.join(untested)}, so its score is over the other classes."
    if (fewest := min(kept.groups_by_label.values())) < FEW_PATIENTS:
        yield f"The smallest class has only {fewest} {outcome.units}, so the score is uncertain."


def _collapse(outcome: Outcome) -> str:
    found = outcome.conclusion
    opening = "The test score falls far below cross-validation's."
    if found.test_differs:
        return f"{opening} The test {outcome.noun} differ from the training set in {listed(found.test_differs)}."
    return f"{opening} Nothing that was measured differs between the two sets: check that they were labelled alike."
