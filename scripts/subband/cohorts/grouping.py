"""Which samples must stay on one side of every split, and the findings that say why."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from subband.cohorts.cohort import Finding
from subband.images.fingerprint import Fingerprint
from subband.images.similarity import near_duplicates
from subband.sample import Sample

Link = tuple[int, int]


def group(
    samples: Sequence[Sample], header_ids: Sequence[str], fingerprints: Sequence[Fingerprint]
) -> tuple[list[int], list[Finding]]:
    """Group numbers by first appearance. Patients, files and copies are joined transitively."""
    same_file = _firsts([sample.path for sample in samples])
    # A blank slice looks the same in every patient, and would chain them all together.
    same_pixels = _firsts([None if mark.flat else mark.pixels for mark in fingerprints])
    distinct = [index for index, first in enumerate(same_pixels) if index == first]
    near = [(distinct[a], distinct[b]) for a, b in near_duplicates([fingerprints[i] for i in distinct])]
    pictures = _clusters(len(samples), [*enumerate(same_file), *enumerate(same_pixels), *near])
    same_patient = _firsts([sample.patient or None for sample in samples])
    # Folders below a class may be series or views, and not patients: the header knows better.
    same_header = _firsts([header_id or None for header_id in header_ids])
    firsts = _clusters(len(samples), [*enumerate(pictures), *enumerate(same_patient), *enumerate(same_header)])
    findings = _copy_findings(samples, same_file, same_pixels, pictures)
    findings += [
        Finding("flat", samples[index].image, "", "every pixel has the same value")
        for index in dict.fromkeys(same_file)
        if fingerprints[index].flat
    ]
    return pd.factorize(np.array(firsts))[0].tolist(), findings


def _firsts(keys: Sequence[Hashable]) -> list[int]:
    """For each key, the index where it first occurs. None is unlike every key, itself included."""
    seen: dict[Hashable, int] = {}
    return [index if key is None else seen.setdefault(key, index) for index, key in enumerate(keys)]


def _clusters(count: int, links: Iterable[Link]) -> list[int]:
    """For each index, the lowest one that links lead to."""
    ends = np.array(list(links), int).reshape(-1, 2).T
    components = connected_components(coo_array((np.ones(ends.shape[1], bool), ends), (count, count)), directed=False)[
        1
    ]
    return _firsts(components.tolist())


def _copy_findings(
    samples: Sequence[Sample], same_file: list[int], same_pixels: list[int], pictures: list[int]
) -> list[Finding]:
    """One finding for each file that copies an earlier one, and another if their labels differ."""
    labels: dict[int, set[str]] = {}
    for sample, file in zip(samples, same_file, strict=True):
        labels.setdefault(file, set()).add(sample.label)
    findings = []
    for file in labels:
        first, twin, image = pictures[file], same_pixels[file], samples[file].image
        if twin != file:
            findings.append(Finding("duplicate", image, samples[twin].image, "the same pixels"))
        elif first != file:
            one_patient = samples[file].patient and samples[file].patient == samples[first].patient
            cause = "a neighbouring frame of the same patient" if one_patient else "recompressed"
            detail = f"nearly the same picture: perhaps resized, or {cause}"
            findings.append(Finding("near_duplicate", image, samples[first].image, detail))
        if labels[file].isdisjoint(labels[first]):
            detail = f"labelled {samples[file].label}, but its copy is labelled {samples[first].label}"
            findings.append(Finding("conflicting_labels", image, samples[first].image, detail))
    return findings
