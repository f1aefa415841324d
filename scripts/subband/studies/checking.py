"""Read and check a study's images, and say what was understood, before any long work."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from subband.cohorts.checking import check_samples, require_classes
from subband.cohorts.cohort import FILE, Cohort, Finding
from subband.cohorts.listing import list_samples
from subband.errors import InputError, refuse
from subband.features.registry import extract, find, probe_image
from subband.images.decoding import decode
from subband.studies.study import Study

MOST_SHOWN = 5
MOST_FOR_SVM = 8000  # its kernel holds every pair of images


def check_study(study: Study, threads: int) -> tuple[Cohort, list[Finding], str]:
    """The cohort, what was found in it, and a description for the terminal."""
    listing = list_samples(study.images, **study.listing_options)
    cohort, findings = check_samples(listing.samples, listing.problems, threads)
    require_classes(cohort, findings)
    _check_options(study, cohort)
    _try_window(study, cohort)
    for method in {method for joined in study.features for method in joined if not find(method.name).weights}:
        extract(method.name, probe_image(), **method.parameters)
    return cohort, findings, _understood(study, cohort, findings, listing.ignored)


def _check_options(study: Study, cohort: Cohort) -> None:
    problems, labels = [], cohort.images_by_label
    if study.positive and (study.positive not in labels or len(labels) != 2):
        problems.append(
            f"the positive class {study.positive!r} must be one of two classes; "
            f"the images have {', '.join(map(repr, labels))}"
        )
    if len(cohort) > MOST_FOR_SVM and any(name.startswith("svm") for name in study.classifiers):
        problems.append(f"an SVM takes at most {MOST_FOR_SVM:,} images: use logistic or forest")
    refuse(problems)


def _try_window(study: Study, cohort: Cohort) -> None:
    if isinstance(study.window, tuple):
        tried = [decode(each.path).levels(study.channel) for each in cohort.samples[:: 1 + len(cohort.samples) // 8]]
        if all(len(np.unique(levels.clip(*study.window))) < 3 for levels in tried):
            low, high = min(levels.min() for levels in tried), max(levels.max() for levels in tried)
            raise InputError(
                f"the window {list(study.window)} would blank the images, whose values run from about "
                f"{low:g} to {high:g}. Give it in the files' own units."
            )


def _understood(study: Study, cohort: Cohort, findings: Sequence[Finding], ignored: list[str]) -> str:
    samples, facts, preparation = cohort.samples, cohort.with_role(FILE), study.preparation(cohort)
    pipelines = study.pipelines(preparation, len(cohort))
    unknown = sum(not sample.patient for sample in samples)
    tested = sum(sample.split == "test" for sample in samples)
    lines = {
        "Images": f"{len(samples)}" + (" (synthetic)" if study.synthetic else ""),
        "Patients": f"{cohort.group_count}"
        + (f" ({unknown} images have no patient id; each counts as its own patient)" if unknown else ""),
        "Classes": ", ".join(
            f"{label} ({size} images, {cohort.groups_by_label[label]} patients)"
            for label, size in cohort.images_by_label.items()
        ),
        "Positive": study.positive_of(list(cohort.images_by_label)),
        "Held out": f"{tested} test images" if tested else "",
        "Sizes": _commonest(f"{each.width} x {each.height}" for each in facts.itertuples()),
        "Formats": _commonest(f"{each.depth} {each.format}" for each in facts.itertuples()),
        "Scale": "the images' units differ, so each is stretched to its own range"
        if preparation.window and not study.window
        else "",
        "Window": "{:g} to {:g}".format(*study.window) if isinstance(study.window, tuple) else study.window,
        "Resized to": "{} x {}".format(*study.resize) if study.resize else "",
        "Masks": _some(sum(bool(sample.mask) for sample in samples), "images"),
        "Regions": _some(sum(bool(sample.region) for sample in samples), "images"),
        "Found": _commonest(finding.check.replace("_", " ") for finding in findings),
        "Ignored": "; ".join(ignored[:MOST_SHOWN]) + _some(len(ignored) - MOST_SHOWN, "more", "; and "),
        "Methods": ", ".join(dict.fromkeys(each.method for each in pipelines)),
        "Classifiers": ", ".join(dict.fromkeys(each.classifier.name for each in pipelines)),
    }
    return "".join(f"{name + ':':<13}{text}\n" for name, text in lines.items() if text)


def _commonest(values: Iterable[str]) -> str:
    counts = Counter(values)
    listed = ", ".join(f"{value} ({times})" for value, times in counts.most_common(MOST_SHOWN))
    return listed + _some(len(counts) - MOST_SHOWN, "more", ", and ")


def _some(number: int, noun: str, before: str = "") -> str:
    return f"{before}{number} {noun}" if number > 0 else ""
