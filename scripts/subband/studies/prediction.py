"""Label new images with a saved model, through exactly the training's preparation."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from subband.arrays import Array
from subband.cohorts.cohort import FEATURE, FILE, HEADER, Cohort
from subband.cohorts.entries import Listing
from subband.cohorts.inspection import inspect
from subband.cohorts.listing import list_samples
from subband.errors import InputError, refuse
from subband.evaluation.training import class_scores
from subband.features.cache import compute
from subband.sample import Sample
from subband.studies.model import Model
from subband.studies.tables import score_columns

BATCH = 2048
WORTH_A_PROCESS = 64  # images
SIZE_MARGIN = 1.25


def cohort_for(model: Model, source: Path, threads: int) -> tuple[Cohort, list[str]]:
    """The checked samples, and remarks for the user."""
    region_size = model.preparation.region_size
    listing = list_samples(
        source,
        masks=bool(model.masked),
        region_size=region_size,
        labelled=False,
        columns=model.columns,
        mask_label=model.mask_label,
        series=model.of_volumes,
    )
    remarks = [*listing.notes]
    if listing.ignored:
        remarks.append(f"Ignored: {'; '.join(listing.ignored[:3])}{' ...' * (len(listing.ignored) > 3)}")
    if model.table_columns or listing.features is not None:
        return _of_features(model, listing), remarks
    samples = sorted(listing.samples, key=lambda sample: sample.image)
    found = inspect(samples, listing.problems, threads, region_size)
    cohort = Cohort.of(samples, range(len(samples)), [each.facts for each in found])
    cohort = cohort.joined(HEADER, pd.DataFrame([each.tags for each in found], dtype=str).fillna(""))
    slices = [each.facts.slices for each in found]
    refuse([problem for pair in zip(samples, slices, strict=True) for problem in _mismatches(model, *pair)])
    least, most = model.sides
    longer_sides = cohort.with_role(FILE)[["width", "height"]].max(axis=1)
    if len(unlike := cohort.table["image"][~longer_sides.between(least / SIZE_MARGIN, most * SIZE_MARGIN)]):
        remarks.append(
            f"Warning: {len(unlike)} of the images, such as {unlike.iloc[0]}, are far from the training images' size "
            f"({least} to {most} px). Texture changes with scale, so do not trust their labels."
        )
    return cohort, remarks


def _of_features(model: Model, listing: Listing) -> Cohort:
    refuse(listing.problems)
    if listing.features is None or not model.table_columns:
        trained, given = ("a feature table", "images") if model.table_columns else ("images", "a feature table")
        raise InputError(f"the model was trained on {trained}, and cannot label {given}. Give it {trained}.")
    lacking = [name for name in model.table_columns if name not in listing.features]
    refuse([f"the table has no column {name!r} of numbers, which the model needs. Add it." for name in lacking])
    return Cohort.of(listing.samples, range(len(listing.samples))).joined(
        FEATURE, listing.features[model.table_columns]
    )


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


def predict(model: Model, cohort: Cohort, cores: int) -> pd.DataFrame:
    """An image that is unlike the training images gets a reason, and no label or scores."""
    parts = []
    for rows, features, likeness in _batches(model, cohort, cores):
        reasons = _other_scales(model, table := cohort.table[rows])
        if model.familiar:
            reasons = np.where(reasons != "", reasons, model.familiar.reasons(table, likeness))
        scores = np.full((len(table), len(model.classes)), np.nan, np.float32)
        scores[reasons == ""] = class_scores(model.estimator, features[reasons == ""], len(model.classes))
        predicted = np.where(reasons == "", np.array(model.classes)[scores.argmax(axis=1)], "")
        columns = {"image": table["image"], "predicted": predicted, **score_columns(model.classes, scores)}
        parts.append(pd.DataFrame(columns | {"reason": reasons}))
    return pd.concat(parts)


def _batches(model: Model, cohort: Cohort, cores: int) -> Iterator[tuple[slice, Array, Array]]:
    """Some rows, their features, and those that tell how familiar they are."""
    if model.table_columns:
        values = cohort.with_role(FEATURE).to_numpy(np.float32)
        yield np.s_[:], values, values
        return
    sources = list(dict.fromkeys([*model.sources, *[model.likeness] * bool(model.familiar)]))
    workers = Parallel(min(cores, 1 + len(cohort) // WORTH_A_PROCESS))
    for rows in (np.s_[start : start + BATCH] for start in range(0, len(cohort), BATCH)):
        vectors = workers(delayed(compute)(sample, sources) for sample in cohort.samples[rows])
        by_source = dict(zip(sources, map(np.array, zip(*vectors, strict=True)), strict=True))
        features = np.hstack([by_source[source] for source in model.sources])
        yield rows, features, by_source.get(model.likeness, features)


def _other_scales(model: Model, table: pd.DataFrame) -> Array:
    scales = table[FILE + "scale"]
    reasons = "another intensity scale (" + scales + f") than the training images' ({', '.join(model.scales)})"
    return np.where(scales.isin(model.scales) | (model.preparation.window == "image"), "", reasons)
