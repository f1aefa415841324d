"""Label new images with a saved model, through exactly the training's preparation."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from subband.arrays import Array, Vector
from subband.cohorts.cohort import FEATURE, FILE, HEADER, Cohort
from subband.cohorts.grouping import grouped
from subband.cohorts.inspection import inspect
from subband.cohorts.listing import list_samples
from subband.errors import InputError, refuse
from subband.evaluation.predictions import score_columns
from subband.evaluation.training import class_scores, cutoffs_of
from subband.features.cache import compute
from subband.features.sources import ImageFeatures
from subband.images.scan import Scan
from subband.sample import Sample
from subband.studies.model import Model

BATCH = 2048
VECTORS = "vectors"  # a column of the cohort: for each image, its features by source
SIZE_MARGIN = 1.25


def cohort_for(model: Model, source: Path, threads: int, patient_pattern: str = "") -> tuple[Cohort, list[str]]:
    """The checked samples with their features, and remarks for the user."""
    region_size = model.preparation.region_size
    listing = list_samples(
        source,
        masks=bool(model.masked),
        patient_pattern=patient_pattern,
        region_size=region_size,
        labelled=False,
        columns=model.options.get("columns"),
        mask_label=model.options.get("mask_label"),
        series=model.of_volumes,
    )
    remarks = [*listing.notes]
    if listing.ignored:
        remarks.append(f"Ignored: {'; '.join(listing.ignored[:3])}{' ...' * (len(listing.ignored) > 3)}")
    if listing.features is not None:
        refuse(listing.problems)
        cohort = Cohort.of(listing.samples, range(len(listing.samples))).joined(FEATURE, listing.features)
    else:
        samples = sorted(listing.samples, key=lambda sample: sample.image)
        describe = None if listing.problems or model.table_columns else partial(_describe, model)
        found = inspect(samples, listing.problems, threads, region_size, describe=describe)
        cohort = Cohort.of(
            samples,
            range(len(samples)),
            [each.facts for each in found],
            **{VECTORS: [each.described for each in found]},
        )
        cohort = cohort.joined(HEADER, pd.DataFrame([each.tags for each in found], dtype=str).fillna(""))
    check_kind(model, cohort)
    return cohort, [*remarks, *(f"Warning: {each}" for each in size_warning(model, cohort))]


def _describe(model: Model, sample: Sample, scan: Scan) -> list[Vector]:
    """Nothing for an image that `check_kind` will refuse."""
    if any(_mismatches(model, sample, scan.shape[0])):
        return []
    return compute(
        sample, _sources(model), scan if model.preparation.corrected or scan.header.format != "DICOM" else None
    )


def _sources(model: Model) -> list[ImageFeatures]:
    return list(dict.fromkeys([*model.sources, *[model.likeness] * (model.format > 1)]))


def check_kind(model: Model, cohort: Cohort) -> None:
    """Refuse what the model cannot describe as it did its training images."""
    if cohort.is_table != bool(model.table_columns):
        trained, given = ("a feature table", "images") if model.table_columns else ("images", "a feature table")
        raise InputError(f"the model was trained on {trained}, and cannot label {given}. Give it {trained}.")
    lacking = [name for name in model.table_columns if FEATURE + name not in cohort.table]
    refuse([f"the table has no column {name!r} of numbers, which the model needs. Add it." for name in lacking])
    if not cohort.is_table:
        pairs = zip(cohort.samples, cohort.table[FILE + "slices"], strict=True)
        refuse([problem for pair in pairs for problem in _mismatches(model, *pair)])


def _mismatches(model: Model, sample: Sample, slices: int) -> Iterator[str]:
    for kind, given, trained in (
        ("mask", sample.mask, model.masked),
        ("region", sample.region, model.with_regions),
    ):
        if trained and not given:
            yield f"{sample.image}: the model was trained with {kind}s, and this image has none. Give one in a sheet."
        elif given and trained is False:
            yield f"{sample.image}: the model was trained without {kind}s. Remove them from the sheet."
    if (slices > 1) != model.of_volumes:
        kind = "volumes" if model.of_volumes else "single pictures"
        yield f"{sample.image}: the model was trained on {kind}. Give it those."


def size_warning(model: Model, cohort: Cohort, names_one: bool = True) -> Iterator[str]:
    (least, most), longer_sides = model.sides, cohort.with_role(FILE)[["width", "height"]].max(axis=1)
    if len(unlike := cohort.table["image"][~longer_sides.between(least / SIZE_MARGIN, most * SIZE_MARGIN)]):
        example = f", such as {unlike.iloc[0]}," * names_one
        yield (
            f"{len(unlike)} of the images{example} are far from the training images' size ({least} to {most} px). "
            "Texture changes with scale, so do not trust their labels."
        )


def predict(model: Model, cohort: Cohort) -> pd.DataFrame:
    """An image that is unlike the training images gets a reason, and no label or scores."""
    scores, reasons = np.full((len(cohort), len(model.classes)), np.nan, np.float32), np.full(len(cohort), "", object)
    for rows, features, likeness in _batches(model, cohort):
        reasons[rows] = unlike_training(model, cohort.table[rows], likeness)
        is_fit = reasons[rows] == ""
        scores[rows][is_fit] = class_scores(model.estimator, features[is_fit], len(model.classes))
    return pd.DataFrame({"image": cohort.table["image"], **_labels(model, scores), "reason": reasons})


def by_patient(model: Model, patients: pd.Series, predicted: pd.DataFrame) -> pd.DataFrame:
    """One row for each, from the mean scores of those of their images that got a label."""
    scores = predicted[[f"score_{name}" for name in model.classes]].groupby(patients, sort=False).mean()
    counts = (predicted["reason"] == "").groupby(patients, sort=False).sum()
    reasons = predicted["reason"].groupby(patients, sort=False).first().where(counts == 0, "")
    columns = _labels(model, scores.to_numpy()) | {"n_images": counts, "reason": reasons}
    return pd.DataFrame(columns).rename_axis("patient").reset_index()


def patients_of(cohort: Cohort) -> pd.Series:
    """By their stated ids; else by their folders."""
    table = grouped(cohort).cohort.table
    folders = table["image"].str.rpartition("/")[0]
    patients = table["patient"].where(table["patient"] != "", folders)
    if (unknown := patients == "").any():
        raise InputError(
            f"nothing names the patient of {table['image'][unknown].iloc[0]}. "
            "Give a patient column, a folder for each patient, or --patient-pattern."
        )
    return patients


def _labels(model: Model, scores: Array) -> dict[str, Array]:
    predicted = np.where(np.isnan(scores[:, 0]), "", np.array(model.classes)[scores.argmax(axis=1)])
    cutoffs = cutoffs_of(model.estimator, len(model.classes))
    return {"predicted": predicted, **score_columns(model.classes, scores, cutoffs)}


def _batches(model: Model, cohort: Cohort) -> Iterator[tuple[slice, Array, Array]]:
    """Some rows, their features, and those that tell how familiar they are."""
    if model.table_columns:
        values = cohort.with_role(FEATURE)[model.table_columns].to_numpy(np.float32)
        yield np.s_[:], values, values
        return
    for rows in (np.s_[start : start + BATCH] for start in range(0, len(cohort), BATCH)):
        by_source = dict(
            zip(_sources(model), map(np.array, zip(*cohort.table[VECTORS][rows], strict=True)), strict=True)
        )
        features = np.hstack([by_source[source] for source in model.sources])
        yield rows, features, by_source.get(model.likeness, features)


def unlike_training(model: Model, table: pd.DataFrame, likeness: Array) -> Array:
    """For each row, why the model should not label it; or nothing."""
    scales = table[FILE + "scale"]
    other = "another intensity scale (" + scales + f") than the training images' ({', '.join(model.scales)})"
    reasons = np.where(scales.isin(model.scales) | (model.preparation.window == "image"), "", other)
    return np.where(reasons != "", reasons, model.familiar.reasons(table, likeness)) if model.familiar else reasons
