"""The feature arrays that a plan needs: extracting a shard of them, reading them back, and timing them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import process_time

import numpy as np

from subband.arrays import Array
from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import Extraction, Plan
from subband.features.cache import FeatureCache, unequal_lengths
from subband.features.registry import extract
from subband.features.sources import FeatureSource, ImageFeatures
from subband.files import save_arrays
from subband.images.preparation import prepared

TIMED_IMAGES = 16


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
        self.cache.save()
        return computed

    def save(self, folder: str, path: str | Path) -> None:
        """An npz file with the `rows` in their cohort, and the `values`, of each extraction by one method."""
        save_arrays(path, self._arrays(folder))

    def _arrays(self, folder: str) -> Iterator[tuple[str, Array]]:
        for extraction, labels in self.plan.extractions.items():
            if extraction.folder != folder:
                continue
            cohort = self.cohorts[extraction.cohort]
            rows = np.arange(self.shard, len(cohort), self.shards)
            rows = rows[np.isin(cohort.labels[rows], list(labels))]
            contents = cohort.table["content"].to_numpy()
            images = [(cohort.samples[row], contents[row]) for row in rows]
            yield f"{extraction.name}/rows", rows
            yield f"{extraction.name}/values", self.cache.matrix(images, extraction.source)


@dataclass(frozen=True)
class Features:
    """Any source's columns: those of images from their saved shards, and the others from the cohort's table."""

    cohorts: Mapping[str, Cohort]
    shard_files: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by folder

    def matrix(self, cohort: str, sources: Sequence[FeatureSource], rows: Array) -> Array:
        """(row, feature), with the sources side by side."""
        return _side_by_side([self._part(cohort, source, rows) for source in sources])

    def in_blocks(self, cohort: str, sources: Sequence[FeatureSource], rows: Array) -> tuple[Array, tuple[str, ...]]:
        """The same, and the name of each column's block."""
        parts = [self._part(cohort, source, rows) for source in sources]
        blocks = (each.blocks(self.cohorts[cohort], part.shape[1]) for each, part in zip(sources, parts, strict=True))
        return _side_by_side(parts), tuple(name for names in blocks for name in names)

    def _part(self, cohort: str, source: FeatureSource, rows: Array) -> Array:
        if isinstance(source, ImageFeatures):
            return self._from_shards(Extraction(cohort, source), rows)
        return source.frame(self.cohorts[cohort]).to_numpy()[rows]

    def _from_shards(self, extraction: Extraction, rows: Array) -> Array:
        place = np.full(len(self.cohorts[extraction.cohort]), -1)
        place[rows] = np.arange(len(rows))
        matrix, filled = np.empty((0, 0), np.float32), 0
        for path in self.shard_files[extraction.folder]:
            with np.load(path) as stored:
                places, values = place[stored[f"{extraction.name}/rows"]], stored[f"{extraction.name}/values"]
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


def _side_by_side(parts: Sequence[Array]) -> Array:
    return np.ascontiguousarray(parts[0]) if len(parts) == 1 else np.hstack(parts)


def seconds_per_image(source: ImageFeatures, cohort: Cohort) -> float:
    """The median processor time of extraction alone, on images spread through the cohort."""
    seconds = []
    for sample in cohort.samples[:: max(1, len(cohort) // TIMED_IMAGES)][:TIMED_IMAGES]:
        scan = prepared(sample, source.preparation)
        start = process_time()
        extract(source.method.name, scan, **source.method.parameters)
        seconds.append(process_time() - start)
    return float(np.median(seconds))
