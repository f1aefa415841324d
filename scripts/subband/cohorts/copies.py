"""Which samples show one picture, and the findings that say so."""

from collections.abc import Hashable, Sequence

import numpy as np

from subband.cohorts.cohort import Finding
from subband.patients.fingerprint import Fingerprint
from subband.patients.neighbours import components
from subband.patients.similarity import near_duplicates
from subband.sample import Sample


def find_copies(
    samples: Sequence[Sample], fingerprints: Sequence[Fingerprint], reframed: bool, workers: int
) -> tuple[list[int], list[Finding]]:
    """For each sample, the first one that is of its file or a copy of it, directly or through others."""
    same_file = firsts([sample.path or None for sample in samples])
    # A blank slice looks the same in every patient, and would chain them all together.
    same_pixels = firsts([None if mark.flat else mark.pixels for mark in fingerprints])
    distinct = [index for index, first in enumerate(same_pixels) if index == first]
    copies = near_duplicates([fingerprints[index] for index in distinct], workers)
    near = [(distinct[a], distinct[b], how) for a, b, how in copies if reframed or not how]
    ends = np.array([*enumerate(same_file), *enumerate(same_pixels), *(pair[:2] for pair in near)]).T
    pictures = firsts(components(len(samples), *ends).tolist())
    partners = {a: (b, how) for a, b, how in near} | {b: (a, how) for a, b, how in near}
    findings = copy_findings(samples, same_file, same_pixels, pictures, partners)
    findings += [
        Finding("flat", samples[index].image, "", "every pixel has the same value")
        for index in dict.fromkeys(same_file)
        if fingerprints[index].flat
    ]
    return pictures, findings


def firsts(keys: Sequence[Hashable]) -> list[int]:
    """For each key, the index where it first occurs. None is unlike every key, itself included."""
    seen: dict[Hashable, int] = {}
    return [index if key is None else seen.setdefault(key, index) for index, key in enumerate(keys)]


def copy_findings(
    samples: Sequence[Sample],
    same_file: list[int],
    same_values: list[int],
    pictures: list[int],
    partners: dict[int, tuple[int, str]],
) -> list[Finding]:
    """One finding for each file that copies another, and a second if their labels differ."""
    labels: dict[int, set[str]] = {}
    for sample, file in zip(samples, same_file, strict=True):
        labels.setdefault(file, set()).add(sample.label)
    findings = []
    for file in labels:
        first, twin, image = pictures[file], same_values[file], samples[file].image
        if twin != file:
            findings.append(Finding("duplicate", image, samples[twin].image, "the same values"))
        elif first != file:
            other, change = partners.get(file, (first, ""))
            one_patient = samples[file].patient and samples[file].patient == samples[other].patient
            cause = "a neighbouring frame of the same patient" if one_patient else "recompressed"
            detail = f"a copy, {change}" if change else f"nearly the same picture: perhaps resized, or {cause}"
            findings.append(Finding("near_duplicate", image, samples[other].image, detail))
        if labels[file].isdisjoint(labels[first]):
            detail = f"labelled {samples[file].label}, but its copy is labelled {samples[first].label}"
            findings.append(Finding("conflicting_labels", image, samples[first].image, detail))
    return findings
