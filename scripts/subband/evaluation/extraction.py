"""The feature arrays that a plan needs: extracting a shard of them, reading them back, and timing them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import process_time
from typing import NamedTuple

import numpy as np

from subband.arrays import Array
from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import Extraction, Plan
from subband.features.cache import FeatureCache, unequal_lengths
from subband.features.registry import extract
from subband.features.sources import FeatureSource, ImageFeatures
from subband.files import atomic
from subband.images.preparation import prepare, read_sample

TIMED_IMAGES = 16


class Shard(NamedTuple):
    """What a file below features/ holds."""

    rows: Array  # in the cohort
    values: Array  # (row, feature)

    def save(self, path: str | Path) -> None:
        with atomic(path) as scratch:
            np.savez(scratch, rows=self.rows, values=self.values)


NO_IMAGES = Shard(np.empty(0, int), np.empty((0, 0), np.float32))


@dataclass(frozen=True)
class ShardExtractor:
    """For every `shards`-th image of a plan's cohorts."""

    plan: Plan
    cohorts: Mapping[str, Cohort]
    cache: FeatureCache
    shard: int
    shards: int

    def fill_cache(self) -> list[int]:
        """Image by image, so that each is decoded once. Returns how many vectors each needed."""
        computed = []
        for name in self.plan.cohorts:
            cohort, part = self.cohorts[name], np.s_[self.shard :: self.shards]
            needed = {each.source: labels for each, labels in self.plan.extractions.items() if each.cohort == name}
            sources = sorted(needed, key=lambda source: repr(source.preparation))
            for sample, content in zip(cohort.samples[part], cohort.table["content"][part], strict=True):
                computed.append(self.cache.fill(sample, content, [s for s in sources if sample.label in needed[s]]))
        return computed

    def arrays(self) -> Iterator[tuple[Extraction, Shard]]:
        for extraction, labels in self.plan.extractions.items():
            cohort = self.cohorts[extraction.cohort]
            rows = np.arange(self.shard, len(cohort), self.shards)
            rows = rows[np.isin(cohort.labels[rows], list(labels))]
            contents = cohort.table["content"].to_numpy()
            images = [(cohort.samples[row], contents[row]) for row in rows]
            yield extraction, Shard(rows, self.cache.matrix(images, extraction.source))


@dataclass(frozen=True)
class Features:
    """Any source's columns: those of images from their saved shards, and the others from the cohort's table."""

    cohorts: Mapping[str, Cohort]
    shard_files: Callable[[Extraction], Sequence[str]] = lambda extraction: ()

    def matrix(self, cohort: str, sources: Sequence[FeatureSource], rows: Array) -> Array:
        """(row, feature), with the sources side by side."""
        parts = [
            self._from_shards(Extraction(cohort, source), rows)
            if isinstance(source, ImageFeatures)
            else source.frame(self.cohorts[cohort]).to_numpy()[rows]
            for source in sources
        ]
        return np.ascontiguousarray(parts[0]) if len(parts) == 1 else np.hstack(parts)

    def _from_shards(self, extraction: Extraction, rows: Array) -> Array:
        place = np.full(len(self.cohorts[extraction.cohort]), -1)
        place[rows] = np.arange(len(rows))
        matrix, filled = NO_IMAGES.values, 0
        for path in self.shard_files(extraction):
            with np.load(path) as stored:
                places, values = place[stored["rows"]], stored["values"]
            if not (wanted := places >= 0).any():
                continue
            if not filled:
                matrix = np.empty((len(rows), values.shape[1]), np.float32)
            if values.shape[1] != matrix.shape[1]:
                raise unequal_lengths(extraction.source, values.shape[1], matrix.shape[1])
            matrix[places[wanted]] = values if wanted.all() else values[wanted]
            filled += wanted.sum()
        if filled != len(rows):
            raise RuntimeError(f"the shards of {extraction} hold {filled} of {len(rows)} rows")
        return matrix


def seconds_per_image(source: ImageFeatures, cohort: Cohort) -> float:
    """The median processor time of extraction alone, on images spread through the cohort."""
    seconds = []
    for sample in cohort.samples[:: max(1, len(cohort) // TIMED_IMAGES)][:TIMED_IMAGES]:
        scan = prepare(read_sample(sample), sample, source.preparation)
        start = process_time()
        extract(source.method.name, scan, **source.method.parameters)
        seconds.append(process_time() - start)
    return float(np.median(seconds))
