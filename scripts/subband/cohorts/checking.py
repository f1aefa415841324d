"""From listed samples to a cohort that is safe to evaluate."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from subband.cohorts.cohort import Cohort, Finding
from subband.cohorts.grouping import group
from subband.cohorts.inspection import inspect
from subband.cohorts.patients import believable_ids
from subband.errors import refuse
from subband.sample import Sample

OVERLAP = "split_overlap"


def check_samples(
    samples: Sequence[Sample], problems: Sequence[str] = (), threads: int = 1
) -> tuple[Cohort, list[Finding]]:
    """Check, sort and group. Raises InputError with `problems` and all that is wrong with the files."""
    ordered = sorted(samples, key=lambda sample: (sample.image, sample.region or (), sample.label))
    inspections = inspect(ordered, problems, threads, fingerprints=True)
    header_ids, about_patients = believable_ids(ordered, [found.header_patient for found in inspections])
    ordered = [replace(each, patient=each.patient or found) for each, found in zip(ordered, header_ids, strict=True)]
    groups, about_copies = group(ordered, header_ids, [each.fingerprint for each in inspections if each.fingerprint])
    facts, contents = [found.facts for found in inspections], [found.content for found in inspections]
    cohort, overlaps = _clear_of_test(Cohort.of(ordered, groups, facts, content=contents))
    return cohort, about_patients + about_copies + _about_regions(ordered) + overlaps


def require_classes(cohort: Cohort, findings: Sequence[Finding] = ()) -> None:
    """Refuse a cohort in which some fold would have to train without a class."""
    training: dict[str, set[int]] = defaultdict(set)
    examples: dict[str, str] = {}
    for sample, number in zip(cohort.samples, cohort.groups, strict=True):
        examples.setdefault(sample.label, sample.image)
        if sample.split != "test":
            training[sample.label].add(number)
    problems = []
    if len(examples) < 2:
        problems.append(
            f"only one class, {next(iter(examples), '')!r}. Give two or more: as labels in the sheet, "
            "or as folders directly inside the folder that you name."
        )
    for label, example in sorted(examples.items()):
        if label not in training:
            problems.append(f"the class {label!r} ({example}) has only test images. Add training images.")
        elif len(training[label]) < 2:
            problems.append(
                f"the class {label!r} ({example}) has only one patient to train on, counting copies "
                "of an image as one. Cross-validation needs two. Add patients, or leave the class out."
            )
    if len(tested := {sample.label for sample in cohort.samples if sample.split == "test"}) == 1:
        problems.append(f"the test split has only the class {tested.pop()!r}. Add another, or remove the split.")
    if problems and (overlaps := [found for found in findings if found.check == OVERLAP]):
        problems.append(
            f"{len(overlaps)} training images, such as {overlaps[0].image}, were left out because their "
            "patient or a copy is in the test split. Split by patient, or remove the split."
        )
    refuse(problems)


def _about_regions(samples: list[Sample]) -> list[Finding]:
    cut = [sample.image for sample in samples if sample.region]
    whole = [sample.image for sample in samples if not sample.region]
    detail = f"{len(cut)} images have a region and {len(whole)} have none, which alone may tell the class"
    return [Finding("partial_regions", whole[0], cut[0], detail)] if cut and whole else []


def _clear_of_test(cohort: Cohort) -> tuple[Cohort, list[Finding]]:
    """Leave out the training images that would give a test image away. The test split stays as given."""
    table = cohort.table
    tested = table["group"].map(table[cohort.in_test].groupby("group")["image"].first())
    overlaps = tested.notna() & ~cohort.in_test
    detail = "left out of training: its patient, or a copy of it, is in the test split"
    findings = [
        Finding(OVERLAP, *pair, detail) for pair in zip(table["image"][overlaps], tested[overlaps], strict=True)
    ]
    kept = table[~overlaps].reset_index(drop=True)
    return Cohort(kept.assign(group=pd.factorize(kept["group"])[0])), findings
