"""Find the masks whose names do not say so.

Files that have a folder, a first word, a last word or a type in common are a family. Listing runs at every start,
so only a few files of a family are opened, and only if they share a stem with a file outside it.
"""

import zlib
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from subband.arrays import Array
from subband.cohorts.stems import Stems, folders_of, letters, split_end, split_start, stem_of
from subband.errors import InputError

MOST_FAMILIES = 24  # that are opened, largest first
TRIED, OPENED = 64, 4  # files of a family
# The share of pixels that equal their neighbours: a label map has more than the first, and a scan less than the second.
FLAT, TEXTURED = 0.7, 0.5
LARGE = 2_000_000  # bytes


def label_maps(root: str, names: list[str]) -> dict[str, str]:
    """Each label map, with the folder that sets it apart from its image, if one does."""
    stems, opened = Stems(names), 0
    flatness = cache(lambda name: flatness_of(Path(root, name)))
    found: dict[str, str] = {}
    for kind, family in _families(names):

        def partners(name: str, family: dict[str, str] = family) -> list[str]:
            return stems.partners(name, family[name], lambda other: other not in family and other not in found)

        tried = [name for name in spread(list(family), TRIED) if name not in found and partners(name)]
        if not tried or (len(family) == 1 and not split_end(stem_of(tried[0]))[0] and kind == "end"):
            continue
        evidence = 0
        for name in spread(tried, OPENED):
            if (own := flatness(name)) is None:
                continue
            if own < FLAT:
                break
            evidence += (other := flatness(partners(name)[0])) is not None and other < TEXTURED
        else:
            for name, apart in family.items() if evidence else ():
                if apart or partners(name) or (kind == "end" and (flatness(name) or 0) >= FLAT):
                    found[name] = found.get(name) or apart
        if (opened := opened + 1) == MOST_FAMILIES:
            break
    return dict(sorted(found.items()))


def _families(names: list[str]) -> list[tuple[str, dict[str, str]]]:
    """Each family's kind and members. Those of a folder come first, and carry its name."""
    families: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in names:
        stem = stem_of(name)
        for folder in folders_of(name):
            families["folder", letters(folder)][name] = folder
        families["end", letters(split_end(stem)[1])][name] = ""
        if (words := split_start(stem))[1]:
            families["start", letters(words[0])][name] = ""
        families["type", name.rpartition(".")[2].lower()][name] = ""
    possible = [(kind, own) for (kind, word), own in families.items() if word and len(own) < len(names)]
    return sorted(possible, key=lambda pair: (-len(pair[1]), pair[0] != "folder"))


def spread(names: list[str], most: int) -> list[str]:
    return names[:: max(1, -(-len(names) // most))]


def flatness_of(path: Path) -> float | None:
    """None where the file tells nothing, because it is blank or damaged."""
    from subband.images.decoding import decode

    if path.is_dir() or _is_large_and_dense(path):
        return 0
    try:
        scan = decode(path)
    except InputError:
        return None
    busiest = int(np.argmax([np.count_nonzero(plane != plane[0, 0]) for plane in scan.values[0]]))
    plane = scan.values[:, busiest].astype(np.float32)
    return _flat_share(plane) if np.ptp(plane, axis=(1, 2)).any() and min(plane.shape[1:]) > 1 else None


def _flat_share(plane: Array) -> float:
    """`plane` has axes (channel, y, x). A scan's empty background is flat too, so the commonest value is left out."""
    grey = plane.sum(axis=0)
    values, counts = np.unique(grey, return_counts=True)
    relative = (grey - values[0]) / (np.ptp(values) or 1)
    if len(values) > 8 and np.mean(relative[relative > 0.2] > 0.8) > 0.85 and np.mean(relative < 0.05) > 0.2:
        plane, values = (relative > 0.5)[None], values[:2]  # two tones, with a soft or a ringing edge
    corner = plane[:, :-1, :-1]
    same = ((corner == plane[:, 1:, :-1]) & (corner == plane[:, :-1, 1:])).all(axis=0)
    drawn = grey[:-1, :-1] != values[counts.argmax()] if len(values) > 8 else np.ones_like(same)
    return float(same[drawn].mean()) if drawn.any() else 0


def _is_large_and_dense(path: Path) -> bool:
    """Spares decoding a large scan: a label map is a small file, or one that would compress well."""
    if (size := path.stat().st_size) < LARGE:
        return False
    with path.open("rb") as stream:
        stream.seek(size // 2)
        middle = stream.read(2**16)
    return len(zlib.compress(middle, 1)) > 0.3 * len(middle)
