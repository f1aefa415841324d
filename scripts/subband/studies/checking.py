"""Read and check a study's images, and say what was understood, before any long work."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from subband.arrays import Image
from subband.cohorts.cohort import FEATURE, FILE, SHEET, Cohort
from subband.cohorts.from_listing import check_listing, require_classes
from subband.cohorts.grouping import grouped
from subband.cohorts.listing import list_samples
from subband.errors import InputError, refuse
from subband.evaluation.extraction import Features
from subband.features.cache import compute
from subband.features.registry import find
from subband.features.sources import ImageFeatures
from subband.images.decoding import decode
from subband.images.scan import Scan
from subband.patients.finding import FOLDERS, GIVEN
from subband.studies.covariates import with_covariates
from subband.studies.findings import Findings
from subband.studies.options import Study
from subband.studies.preparation import preparation_for, preparation_steps
from subband.studies.study import likeness_of, pipelines_for

MOST_SHOWN = 5
IMAGE_OPTIONS = ("features", "window", "resize", "region_size")
MOST_FOR_SVM = 8000  # its kernel holds every pair of images


def check_study(study: Study, threads: int) -> tuple[Cohort, Findings, str]:
    """The cohort, whose groups are still only its copies; what was found in it; and a description for the terminal."""
    listing = list_samples(study.images, **study.listing_options)
    cohort, findings = check_listing(listing, threads, study.region_size)
    cohort, notes = with_covariates(_with_test_site(cohort, study.test_site), study.covariates), listing.notes
    if study.model:
        from subband.studies.external import fitted_to  # it imports scikit-learn, which is slow

        cohort, of_model = fitted_to(study.model.load(), cohort)
        notes += of_model
    # Folders may turn out to be no patients, so only other ids can show that there are too few.
    ids = cohort.table["patient"].mask(cohort.table["patient_is_folder"] & (not study.trust_ids), "")
    by_ids = grouped(Cohort(cohort.table.assign(patient=ids)))
    require_classes(by_ids.cohort, by_ids.findings)
    _check_options(study, cohort)
    _try_window(study, cohort)
    for method in {method for joined in study.features for method in joined if not find(method.name).weights}:
        compute(cohort.samples[0], [ImageFeatures(method, preparation_for(study, cohort))])
    found = Findings(findings, notes, listing.unchosen)
    return cohort, found, _understood(study, cohort, found, listing.ignored)


def find_groups(study: Study, features: Features, found: Findings) -> tuple[Cohort, Findings]:
    """The same cohort with its patients and groups."""
    cohort = features.cohorts[study.name]
    likeness = features.matrix(study.name, [likeness_of(study, cohort)], np.arange(len(cohort)))
    result = grouped(cohort, None if study.trust_ids else likeness)
    require_classes(result.cohort, result.findings, [each for each in result.used if each not in (GIVEN, FOLDERS)])
    cohort, findings = result.cohort, [*result.findings, *found.findings]
    if study.model:
        from subband.studies.external import without_seen

        cohort, seen = without_seen(study.model.load(), cohort, likeness, by_id=not study.new_patients)
        findings += seen
    return cohort, replace(found, findings=findings, grouped_by=result.used)


def _with_test_site(cohort: Cohort, site: str) -> Cohort:
    if not site:
        return cohort
    sites = cohort.table["site"]
    if site not in set(sites) or sites.nunique() < 2:
        raise InputError(
            f"no site {site!r} to hold out among {str(sorted(set(sites) - {''}))[:200]}. Correct --test-site."
        )
    if cohort.in_test.any():
        raise InputError("the images have a test split already. Remove it, or leave --test-site out.")
    return Cohort(cohort.table.assign(split=np.where(sites == site, "test", "train")))


def _check_options(study: Study, cohort: Cohort) -> None:
    problems, labels = [], study.model.classes if study.model else cohort.images_by_label
    if study.positive and (study.positive not in labels or len(labels) != 2):
        problems.append(
            f"the positive class {study.positive!r} must be one of two classes; "
            f"the images have {', '.join(map(repr, labels))}"
        )
    if study.sensitivity and len(labels) != 2:
        problems.append("a wanted sensitivity needs two classes. Pool some with --classes a,b+c.")
    if len(cohort) > MOST_FOR_SVM and any(name.startswith("svm") for name in study.classifiers):
        problems.append(f"an SVM takes at most {MOST_FOR_SVM:,} images: use ridge, logistic or forest")
    if cohort.is_table and (unused := [name for name in IMAGE_OPTIONS if getattr(study, name)]):
        problems.append(
            f"a feature table has no images, so --{unused[0].replace('_', '-')} cannot apply. Leave it out."
        )
    refuse(problems)


def _try_window(study: Study, cohort: Cohort) -> None:
    if isinstance(study.window, tuple):
        tried = [
            _middle_levels(decode(each.path), study.channel or "luma")
            for each in cohort.samples[:: 1 + len(cohort) // 8]
        ]
        if all(len(np.unique(levels.clip(*study.window))) < 3 for levels in tried):
            low, high = min(levels.min() for levels in tried), max(levels.max() for levels in tried)
            raise InputError(
                f"the window {list(study.window)} would blank the images, whose values run from about "
                f"{low:g} to {high:g}. Give it in the files' own units."
            )


def _middle_levels(scan: Scan, channel: str) -> Image:
    return scan.grey(channel) * scan.full_scale


def _understood(study: Study, cohort: Cohort, found: Findings, ignored: list[str]) -> str:
    table, facts, pipelines = cohort.table, cohort.with_role(FILE), pipelines_for(study, cohort)
    ids = table["patient"][table["patient"] != ""]
    named = "folders" if table["patient_is_folder"].any() else "ids"
    lines = {
        "Rows" if cohort.is_table else "Images": f"{len(cohort)}" + " (synthetic)" * study.synthetic,
        "Patients": (_some(ids.nunique(), named) or "no ids given")
        + "; other traces are sought once there are features" * (not study.trust_ids),
        "Classes": ", ".join(f"{label} ({size})" for label, size in cohort.images_by_label.items()),
        "Positive": study.positive_of(list(cohort.images_by_label)),
        "Sites": _commonest(site for site in table["site"] if site),
        "Held out": _some(cohort.in_test.sum(), "for the test"),
        "Columns": _first_few(list(cohort.with_role(SHEET)), ", "),
    }
    if cohort.is_table:
        lines["Features"] = _first_few(list(cohort.with_role(FEATURE)), ", ")
    else:
        sizes = facts[["width", "height", "slices"][: 2 + (facts["slices"] > 1).any()]].astype(str)
        values = {name for text in set(facts["mask_names"]) if len(names := json.loads(text)) > 1 for name in names}
        several = f"; they hold {_first_few(sorted(values), ', ')}, and --mask-label picks one" * (len(values) > 1)
        lines |= {
            "Sizes": _commonest(map(" x ".join, sizes.to_numpy())),
            "Formats": _commonest(facts["depth"] + " " + facts["format"]),
            "Masks": _some((table["mask"] != "").sum(), "images") + several,
            "Preparation": "; ".join(preparation_steps(study, cohort)),
        }
    lines |= {
        "Found": _commonest(finding.check.replace("_", " ") for finding in found.findings),
        "Note": " ".join(found.notes),
        "Ignored": _first_few(ignored, "; "),
        "Methods": ", ".join(dict.fromkeys(each.method for each in pipelines)),
        "Classifiers": ", ".join(dict.fromkeys(each.classifier.name for each in pipelines)),
    }
    return "".join(f"{name + ':':<13}{text}\n" for name, text in lines.items() if text)


def _first_few(texts: list[str], separator: str) -> str:
    return separator.join(texts[:MOST_SHOWN]) + _some(len(texts) - MOST_SHOWN, "more", f"{separator}and ")


def _commonest(values: Iterable[str]) -> str:
    return _first_few([f"{value} ({times})" for value, times in Counter(values).most_common()], ", ")


def _some(number: int, noun: str, before: str = "") -> str:
    return f"{before}{number} {noun}" if number > 0 else ""
