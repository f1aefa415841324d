"""From listed samples to a cohort that is safe to evaluate."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from subband.cohorts.cohort import AUDIT, FEATURE, FILE, HEADER, Cohort, FileFacts, Finding
from subband.cohorts.copies import copy_findings, find_copies, firsts
from subband.cohorts.entries import Listing
from subband.cohorts.grouping import OVERLAP
from subband.cohorts.inspection import Inspection, inspect
from subband.errors import refuse
from subband.files import digest
from subband.phrases import listed
from subband.sample import Sample

RESTATES = 0.98  # a column of a few values with this balanced accuracy is the label under another name


def check_listing(
    listing: Listing,
    threads: int = 1,
    region_size: int | None = None,
    *,
    reframed: bool = True,
    known: Mapping[Sample, Inspection] | None = None,
) -> tuple[Cohort, list[Finding]]:
    """A cohort in a fixed order, whose groups are its copies; also mirrored, turned and cropped ones if `reframed`.

    Raises InputError with the listing's problems and all that is wrong with the files.
    """
    order = sorted(range(len(listing.samples)), key=lambda row: _place(listing.samples[row]))
    samples = [listing.samples[row] for row in order]
    if listing.features is not None:
        refuse(listing.problems)
        return _of_features(samples, listing.features.iloc[order].reset_index(drop=True))
    if known:  # inspected together with other cohorts of the same files
        inspections = [known[sample] for sample in samples]
    else:
        inspections = inspect(samples, listing.problems, threads, region_size, audit=True)
    fingerprints = [each.fingerprint for each in inspections if each.fingerprint]
    pictures, findings = find_copies(samples, fingerprints, reframed, threads)
    tags = pd.DataFrame([each.tags for each in inspections], dtype=str).fillna("")
    cohort = Cohort.of(
        samples,
        pictures,
        [each.facts for each in inspections],
        content=[each.content for each in inspections],
        patient_is_folder=listing.patients_from == "folders",
    )
    if "InstitutionName" in tags and (cohort.table["site"] == "").all():
        cohort = Cohort(cohort.table.assign(site=tags["InstitutionName"]))
    cohort = cohort.joined(HEADER, tags).joined(AUDIT, pd.DataFrame([each.statistics for each in inspections]))
    _require_one_kind(cohort)
    return cohort, [*findings, *_about_selections(cohort)]


def _place(sample: Sample) -> tuple[object, ...]:
    return sample.image, sample.region or (), sample.label


def _of_features(samples: list[Sample], features: pd.DataFrame) -> tuple[Cohort, list[Finding]]:
    contents = [digest(row.tobytes()) for row in features.to_numpy()]
    distinct, labels = features.nunique(), pd.Series([sample.label for sample in samples])
    # Rows of a few rounded values are equal by chance.
    is_telling = features.shape[1] >= 5 and distinct.max() > len(features) / 4
    same = firsts([content if is_telling else None for content in contents])
    findings = copy_findings(samples, list(range(len(samples))), same, same, {})
    for name in distinct.index[distinct.between(2, len(features) / 8)] if features.shape[1] > 1 else ():
        recalls = (counts := pd.crosstab(features[name].fillna(np.inf), labels)) / counts.sum()
        if recalls.max(axis=1).sum() / recalls.shape[1] >= RESTATES:
            detail = f"the column {name} gives the label away, and is no feature"
            findings.append(Finding("label_in_column", "", name, detail))
            features = features.drop(columns=name)
    refuse(["no feature is left but for columns that give the label away. Add some."] * features.empty)
    facts = [FileFacts(digest=content) for content in contents]
    return Cohort.of(samples, same, facts, content=contents).joined(FEATURE, features), findings


def _require_one_kind(cohort: Cohort) -> None:
    images, is_volume = cohort.table["image"], cohort.table[FILE + "slices"] > 1
    if is_volume.nunique() > 1:
        refuse(
            [
                f"{is_volume.sum()} images are volumes, such as {images[is_volume].iloc[0]}, and {(~is_volume).sum()} "
                f"are single pictures, such as {images[~is_volume].iloc[0]}. Keep to one kind."
            ]
        )


def require_classes(cohort: Cohort, findings: Sequence[Finding] = (), inferred: Sequence[str] = ()) -> None:
    """Refuse a cohort in which some fold would have to train without a class. `inferred` traces may be the cause."""
    training: dict[str, set[int]] = defaultdict(set)
    examples: dict[str, str] = {}
    for sample, number in zip(cohort.samples, cohort.groups, strict=True):
        examples.setdefault(sample.label, sample.image)
        if sample.split in ("", "train"):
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
    if problems and inferred:
        problems.append(
            f"images were taken as one patient's by {listed(inferred)}. "
            "If that joins different people, give their ids, with --trust-ids."
        )
    refuse(problems)


def _about_selections(cohort: Cohort) -> Iterator[Finding]:
    images, facts, has_region = cohort.table["image"], cohort.with_role(FILE), cohort.table["size"] > 0
    if has_region.nunique() > 1:
        detail = f"only {has_region.sum()} of the images have a region, which alone may tell the class"
        yield Finding("partial_regions", images[~has_region].iloc[0], images[has_region].iloc[0], detail)
    is_full = (facts["mask_width"] > 0) & (facts["selected"] == facts[["width", "height", "slices"]].prod(axis=1))
    for image in images[is_full]:
        yield Finding("full_mask", image, "", "the mask covers the whole image")
