"""Feature vectors on disk: one file per image and method, named for content, parameters and code.

Any process may read or write at any time, and the folder may be deleted: what is missing or damaged is recomputed.
"""

import zlib
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np

from subband.arrays import Array, Vector
from subband.code_digests import code_digest, library_versions, plugin_code
from subband.errors import InputError
from subband.features.registry import find
from subband.features.sources import ImageFeatures
from subband.files import atomic, digest
from subband.images.preparation import content_digest, files_digest, prepare, read_sample
from subband.sample import Sample
from subband.step import plugin_file


def code_of(source: ImageFeatures) -> str:
    """A digest of the code and the libraries that compute these features."""
    name, cleanup = source.method.name, source.preparation.cleanup
    code = [
        "subband.features.sources",
        *(plugin_code(file) if (file := plugin_file(name)) else [f"subband.features.{name}"]),
    ]
    libraries = library_versions(find(name).takes.libraries)
    return digest(code_digest(*code, *[cleanup.partition(":")[0]] * bool(cleanup)), libraries)


@cache
def cache_key(source: ImageFeatures) -> str:
    weights = find(source.method.name).weights
    revision = weights.revision(**source.method.parameters) if weights else ""
    return f"{source.name}-{digest(source.preparation, source.method.settings, revision, code_of(source))}"


def compute(sample: Sample, sources: Sequence[ImageFeatures]) -> list[Vector]:
    """Decode the image once, and prepare it once for each run of sources with the same preparation."""
    scan, vectors = read_sample(sample, sources[0].preparation.corrected), []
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

    def fill(self, sample: Sample, content: str, sources: Sequence[ImageFeatures]) -> int:
        """Compute the entries that are missing, and return how many they were."""
        missing = [source for source in sources if not self._path(content, source).exists()]
        return len(self._add(sample, content, missing)) if missing else 0

    def matrix(self, images: Sequence[tuple[Sample, str]], source: ImageFeatures) -> Array:
        """(image, feature), for pairs of a sample and its content digest."""
        matrix = np.empty((len(images), len(self._vector(*images[0], source)) if images else 0), np.float32)
        for row, (sample, content) in zip(matrix, images, strict=True):
            vector = self._vector(sample, content, source)
            if len(vector) != len(row):
                raise unequal_lengths(source, len(vector), len(row))
            row[:] = vector
        return matrix

    def _vector(self, sample: Sample, content: str, source: ImageFeatures) -> Vector:
        try:
            stored = memoryview(self._path(content, source).read_bytes())
        except FileNotFoundError:
            stored = memoryview(b"")
        if len(stored) > 4 and stored[:4] == _checksum(stored[4:]):
            return np.frombuffer(stored[4:], "<f4")
        return self._add(sample, content, [source])[0]

    def _path(self, content: str, source: ImageFeatures) -> Path:
        return self.folder / cache_key(source) / content

    def _add(self, sample: Sample, content: str, sources: Sequence[ImageFeatures]) -> list[Vector]:
        vectors = compute(sample, sources)
        # Otherwise the new picture's features would be served under the old one's name for ever.
        if content_digest(sample, files_digest(sample.path)) != content:
            raise InputError(f"{sample.path} changed during the run. Run the same command again.")
        for source, vector in zip(sources, vectors, strict=True):
            values = vector.astype("<f4", copy=False).tobytes()
            with atomic(self._path(content, source)) as scratch:
                scratch.write_bytes(_checksum(values) + values)
        return vectors


def unequal_lengths(source: ImageFeatures, one: int, other: int) -> InputError:
    return InputError(
        f"{source.method.name} gives {one} values for one image and {other} for another: "
        "a feature method must give the same number for every image"
    )


def _checksum(values: bytes | memoryview) -> bytes:
    return zlib.crc32(values).to_bytes(4)
