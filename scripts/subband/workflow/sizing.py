"""How an analysis is cut into jobs, and what each job asks a scheduler for."""

from collections.abc import Sequence
from math import ceil, sqrt
from typing import NamedTuple

import pandas as pd

from subband.cohorts.cohort import FILE
from subband.evaluation.analysis import Analysis
from subband.evaluation.experiment import Design
from subband.features.registry import find


class Sizes(NamedTuple):
    images: int
    shards: int  # jobs that extract features
    blocks: int  # jobs that train
    fits: int
    has_network: bool


def size_up(analysis: Analysis, counts: Sequence[int], images_per_job: int | str, folds_per_job: int | str) -> Sizes:
    """`counts` has the images of each data set, or of the study, as known before any is read.

    Jobs grow as the square root of the work: each costs a second to start, yet big work must spread.
    The number of cores plays no part, so that changing it reruns nothing.
    """
    images, largest = sum(counts), max(counts)
    plan = analysis.outline(images)

    def folds(design: Design) -> int:
        rows = sum(size for _, size in design.task.sizes) or largest
        return design.protocol.repeats * design.protocol.splitter.most_folds(rows)

    fits = sum(folds(experiment.design) for experiment in plan.experiments) if images else 0
    fits_per_unit = 5000 if analysis.datasets else 1000  # the papers' fits are of a few rows or columns
    shards = _jobs(images, images_per_job, images / 100)
    blocks = _jobs(sum(map(folds, plan.designs)), folds_per_job, fits * max(1, largest / 500) / fits_per_unit)
    return Sizes(images, shards, blocks, fits, any(find(each.source.method.name).weights for each in plan.extractions))


def _jobs(items: int, per_job: int | str, work: float) -> int:
    return max(1, ceil(items / per_job) if isinstance(per_job, int) else min(items, 2 * ceil(sqrt(work) / 2)))


def largest_megapixels(cohort_files: Sequence[str]) -> float:
    """Of a volume, only a part is converted and filtered, so a voxel counts for less."""
    sides = pd.concat(
        pd.read_csv(file, usecols=[FILE + side for side in ("width", "height", "slices")]) for file in cohort_files
    )
    return (sides.prod(axis=1) / sides[FILE + "slices"].clip(1, 6)).to_numpy().max(initial=0) / 1e6


def extraction_memory(sizes: Sizes, megapixels: float) -> float:
    """In megabytes, as are the others."""
    return 500 + 50 * megapixels + 1000 * sizes.has_network + 0.02 * sizes.images / sizes.shards


def extraction_minutes(sizes: Sizes, megapixels: float) -> float:
    return 10 + sizes.images / sizes.shards * (0.5 + megapixels + sizes.has_network) / 60


def training_memory(sizes: Sizes) -> float:
    return 1400 + sizes.images * 0.04


def training_minutes(sizes: Sizes) -> float:
    return 10 + sizes.fits / sizes.blocks * (0.05 + sizes.images / 2000) / 60


def explaining_threads(sizes: Sizes) -> int:
    """Its maps are drawn side by side. A large study's time goes into fits, so the other core fits the model."""
    return 2 if sizes.images < 2000 else 1


def scoring_memory(sizes: Sizes) -> float:
    return 1000 + sizes.images * 0.05


def scoring_minutes(sizes: Sizes) -> float:
    return 15 + sizes.images / 1000
