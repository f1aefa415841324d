"""Feature vectors on disk, by the image's content: a folder for each method and its code, and packs for each setting.

Any process may read or write at any time, and the folder may be deleted: what is missing or damaged is recomputed.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from subband.arrays import Array, Vector
from subband.code_digests import code_digest, library_versions, plugin_code
from subband.errors import InputError
from subband.features.packs import FULL, Packs
from subband.features.registry import find
from subband.features.sources import ImageFeatures
from subband.files import digest, write_json
from subband.images.preparation import content_digest, files_digest, prepare, read_sample
from subband.images.scan import Scan
from subband.sample import Sample
from subband.step import Step, plugin_file

RECIPE = "recipe.json"  # in each folder: the arguments of `folder_for`
SAVED_EVERY = 30  # seconds: the most work that a killed job loses
MOST_UNSAVED = 4 * FULL  # bytes


class Key(NamedTuple):
    folder: str
    setting: str


def folder_for(method: str, cleanup: str) -> str:
    """Named for the code and the libraries that compute these features. A user's file is read, but not run."""
    file = plugin_file(method)
    code = plugin_code(file) if file else [f"subband.features.{method}"]
    libraries = library_versions(() if file else find(method).takes.libraries)
    modules = code_digest("subband.features.sources", *code, *[cleanup.partition(":")[0]] * bool(cleanup))
    return f"{Step(method).short_name}-{digest(modules, libraries)}"


def code_of(source: ImageFeatures) -> str:
    return folder_for(source.method.name, source.preparation.cleanup)


@cache
def cache_key(source: ImageFeatures) -> Key:
    weights = find(source.method.name).weights
    revision = weights.revision(**source.method.parameters) if weights else ""
    return Key(code_of(source), digest(source.preparation, source.method.settings, revision))


def compute(sample: Sample, sources: Sequence[ImageFeatures], decoded: Scan | None = None) -> list[Vector]:
    """Decode the image at most once, and prepare it once for each run of sources with the same preparation."""
    scan, vectors = decoded or read_sample(sample, sources[0].preparation.corrected), []
    for preparation, sharing in groupby(sources, key=lambda source: source.preparation):
        prepared = prepare(scan, sample, preparation)
        for source in sharing:
            try:
                vectors.append(source.extract(prepared))
            except InputError as error:
                raise InputError(f"{sample.path}: {error}") from error
    return vectors


class FeatureCache:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        self._opened: dict[Key, Packs] = {}
        self._changed: set[Key] = set()
        self._saved_at = time.monotonic()

    def fill(self, sample: Sample, content: str, sources: Sequence[ImageFeatures]) -> int:
        """Compute the entries that are missing, and return how many they were. Call `save` after the last."""
        missing = [source for source in sources if content not in self._packs(source)]
        return len(self._add(sample, content, missing)) if missing else 0

    def save(self) -> None:
        for key in self._changed:
            self._opened[key].save()
            self._opened[key].merge()
        self._changed, self._saved_at = set(), time.monotonic()

    def matrix(self, images: Sequence[tuple[Sample, str]], source: ImageFeatures) -> Array:
        """(image, feature), for pairs of a sample and its content digest."""
        rows = defaultdict(list)
        for row, (_, content) in enumerate(images):
            rows[content].append(row)
        matrix = np.empty((len(images), 0), np.float32)
        for content, vector in self._vectors({content: sample for sample, content in images}, source):
            if not matrix.size:
                matrix = np.empty((len(images), len(vector)), np.float32)
            if len(vector) != matrix.shape[1]:
                raise unequal_lengths(source, len(vector), matrix.shape[1])
            matrix[rows[content]] = vector
        return matrix

    def _vectors(self, waiting: dict[str, Sample], source: ImageFeatures) -> Iterator[tuple[str, Vector]]:
        for content, vector in self._packs(source).read(waiting):
            del waiting[content]
            yield content, vector
        for content, sample in waiting.items():
            yield content, self._add(sample, content, [source])[0]
        self.save()

    def _packs(self, source: ImageFeatures) -> Packs:
        if (key := cache_key(source)) not in self._opened:
            self._opened[key] = Packs(self.folder / key.folder, key.setting)
        return self._opened[key]

    def _add(self, sample: Sample, content: str, sources: Sequence[ImageFeatures]) -> list[Vector]:
        vectors = compute(sample, sources)
        # Otherwise the new picture's features would be served under the old one's name for ever.
        if content_digest(sample, files_digest(sample.path)) != content:
            raise InputError(f"{sample.path} changed during the run. Run the same command again.")
        for source, vector in zip(sources, vectors, strict=True):
            key = cache_key(source)
            if key not in self._changed and not (recipe := self.folder / key.folder / RECIPE).exists():
                write_json(recipe, [source.method.name, source.preparation.cleanup])
            self._packs(source).add(content, vector)
            self._changed.add(key)
        unsaved = sum(self._opened[key].unsaved_bytes for key in self._changed)
        if unsaved > MOST_UNSAVED or time.monotonic() > self._saved_at + SAVED_EVERY:
            self.save()
        return vectors


def unequal_lengths(source: ImageFeatures, one: int, other: int) -> InputError:
    return InputError(
        f"{source.method.name} gives {one} values for one image and {other} for another: "
        "a feature method must give the same number for every image"
    )
