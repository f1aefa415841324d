"""Label new images with a saved model, through exactly the training's preparation."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from subband.cohorts.cohort import FileFacts
from subband.cohorts.inspection import inspect
from subband.cohorts.listing import list_samples
from subband.errors import refuse
from subband.evaluation.training import class_scores
from subband.features.cache import compute
from subband.features.sources import ImageFeatures
from subband.sample import Sample
from subband.studies.conclusion import score_columns
from subband.studies.model import Model

BATCH = 2048
WORTH_A_PROCESS = 64  # images
SIZE_MARGIN = 1.25


def samples_for(model: Model, source: Path, threads: int) -> tuple[list[Sample], list[str]]:
    """The checked samples, and remarks for the user."""
    listing = list_samples(source, masks=bool(model.masked), region_size=model.preparation.region_size, labelled=False)
    samples = sorted(listing.samples, key=lambda sample: sample.image)
    facts = [each.facts for each in inspect(samples, listing.problems, threads)]
    refuse([problem for pair in zip(samples, facts, strict=True) for problem in _mismatches(model, *pair)])
    remarks = [f"Ignored: {'; '.join(listing.ignored[:3])}{' ...' * (len(listing.ignored) > 3)}"] * bool(
        listing.ignored
    )
    least, most = model.sides
    sizes = zip(samples, (max(each.width, each.height) for each in facts), strict=True)
    if unlike := [sample.image for sample, side in sizes if not least / SIZE_MARGIN <= side <= most * SIZE_MARGIN]:
        remarks.append(
            f"Warning: {len(unlike)} of the images, such as {unlike[0]}, are far from the training images' size "
            f"({least} to {most} px). Texture changes with scale, so do not trust their labels."
        )
    return samples, remarks


def _mismatches(model: Model, sample: Sample, facts: FileFacts) -> Iterator[str]:
    for kind, given, trained in (
        ("mask", sample.mask, model.masked),
        ("region", sample.region, model.with_regions),
    ):
        if trained and not given:
            yield f"{sample.image}: the model was trained with {kind}s, and this image has none. Give one in a sheet."
        elif given and trained is False:
            yield f"{sample.image}: the model was trained without {kind}s. Remove them from the sheet."
    if facts.scale not in model.scales and model.preparation.window != "image":
        yield (
            f"{sample.image}: it is on another intensity scale ({facts.scale}) than the training images "
            f"({', '.join(model.scales)}). Export it as those were, or train with --window image."
        )


def predict(model: Model, samples: Sequence[Sample], cores: int) -> pd.DataFrame:
    sources = [ImageFeatures(method, model.preparation) for method in model.features]
    workers, batches = Parallel(min(cores, 1 + len(samples) // WORTH_A_PROCESS)), []
    for start in range(0, len(samples), BATCH):
        vectors = workers(delayed(compute)(sample, sources) for sample in samples[start : start + BATCH])
        features = np.array([np.concatenate(parts) for parts in vectors])
        batches.append(class_scores(model.estimator, features, len(model.classes)))
    scores = np.vstack(batches)
    labels = {
        "image": [sample.image for sample in samples],
        "predicted": np.array(model.classes)[scores.argmax(axis=1)],
    }
    return pd.DataFrame(labels | score_columns(model.classes, scores))
