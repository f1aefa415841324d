"""Where in an image the evidence lies: how far the score falls as each part in turn is covered.

A blank would be a texture of its own, so the cover is the most ordinary part of the same image.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, product, starmap, zip_longest
from typing import Any, NamedTuple

import numpy as np

from subband.arrays import Array
from subband.evaluation.experiment import Task
from subband.features.sources import ImageFeatures
from subband.images.preparation import Preparation, prepared, windowed
from subband.images.scan import RGB, Scan
from subband.report.pages import number
from subband.report.scan_pictures import scan_picture
from subband.sample import Sample
from subband.studies.gallery import SIDE, Tile, tile_of
from subband.workers import side_by_side

CELLS = 6  # along each side
FEWEST_MAPS, MOST_MAPS, MOST_VOXELS = 4, 8, 4e6  # a map takes 36 extractions, so large images get fewer
FULL_FALL = 1  # in log odds; a map whose greatest fall is less stays fainter
TINT = (1, 0.1, 0.1)
Score = Callable[[Iterable[Scan]], Array]


class Example(NamedTuple):
    sample: Sample
    label: int
    score: float
    estimator: Any  # which has not seen this patient


def evidence_tiles(
    examples: Sequence[Example], sources: Sequence[ImageFeatures], task: Task, workers: int
) -> list[Tile]:
    def tile(shown: tuple[Example, Scan]) -> Tile:
        example, scan = shown
        falls = evidence_map(scan, _log_odds(example, scan, sources, len(task.classes)))
        remark = f"{example.sample.label}; the log odds fall by up to {number(max(falls.max(), 0))}"
        return tile_of(scan_picture(_tinted(scan, falls), SIDE), example.sample, remark)

    return list(side_by_side(tile, list(_surest(examples, sources[0].preparation, task)), workers))


def _surest(examples: Sequence[Example], preparation: Preparation, task: Task) -> Iterator[tuple[Example, Scan]]:
    """Of the positive class, or of each of many classes in turn."""
    classes = [task.positive_class] if len(task.classes) == 2 else range(len(task.classes))
    ordered, voxels = sorted(examples, key=lambda each: -each.score), 0
    turns = zip_longest(*([each for each in ordered if each.label == label] for label in classes))
    for example in [each for turn in turns for each in turn if each][: np.clip(len(classes), FEWEST_MAPS, MOST_MAPS)]:
        scan = prepared(example.sample, preparation)
        yield example, scan
        if (voxels := voxels + scan.values[0].size) > MOST_VOXELS:
            return


def _log_odds(example: Example, whole: Scan, sources: Sequence[ImageFeatures], classes: int) -> Score:
    from subband.evaluation.training import class_scores  # scikit-learn is slow to import

    outline = {source: source.extract(whole) for source in sources if source.name == "shape"}  # no cover changes it

    def features(scan: Scan) -> Array:
        return np.concatenate([outline[each] if each in outline else each.extract(scan) for each in sources])

    def of(scans: Iterable[Scan]) -> Array:
        scores = class_scores(example.estimator, np.array(list(map(features, scans))), classes) + 1e-12
        return np.log(scores[:, example.label] / np.delete(scores, example.label, axis=1).sum(axis=1))

    return of


def evidence_map(scan: Scan, score: Score) -> Array:
    """(y, x): the fall in the score. In a volume, a part runs through all slices."""
    windows = [
        ((..., rows, columns), np.outer(down, across))
        for (rows, down), (columns, across) in product(*map(_windows, scan.shape[1:]))
    ]
    cover = _most_ordinary([scan.values[part] for part, _ in windows])

    def covered(part: tuple[Any, ...], blend: Array) -> Scan:
        values = scan.values.copy()
        values[part] += blend * (cover - values[part])
        return replace(scan, values=values)

    whole, *scores = score(chain([scan], starmap(covered, windows))).tolist()
    falls, weights = np.zeros((2, *scan.shape[1:]), np.float32)
    for (part, blend), left in zip(windows, scores, strict=True):
        falls[part] += blend * (whole - left)
        weights[part] += blend
    return falls / weights.clip(1e-6)


def _windows(length: int) -> list[tuple[slice, Array]]:
    """Equally long and overlapping, each with weights that fade towards its ends, unless those are the image's."""
    size = max(1, round(1.8 * length / CELLS))
    places, windows = (np.arange(size, dtype=np.float32) + 0.5) / size, []
    for start in np.unique(np.linspace(0, length - size, CELLS).round().astype(int)).tolist():
        inwards = np.minimum(places if start else 1, 1 - places if start + size < length else 1) + 0 * places
        windows.append((slice(start, start + size), np.square(np.sin(np.pi / 2 * (5 * inwards).clip(0, 1)))))
    return windows


def _most_ordinary(patches: Sequence[Array]) -> Array:
    traits = np.array([[each.mean(), each.std(), each.min(), each.max()] for each in patches])
    return patches[np.abs(traits - np.median(traits, axis=0)).sum(axis=1).argmin()]


def _tinted(scan: Scan, falls: Array) -> Scan:
    """In grey, and red where the score falls more than it does in most places."""
    levels = scan.levels()
    grey = windowed(levels, *np.percentile(levels, (0.1, 99.9))).astype(np.float32)
    excess = (falls - max(np.median(falls), 0)).clip(0)
    strength = 0.65 * excess / max(excess.max(), FULL_FALL)
    return replace(scan, values=np.stack([grey + strength * (tint - grey) for tint in TINT]), channels=RGB)
