"""List a study's samples without decoding any, quickly enough to do so on every run."""

import os
import re
from dataclasses import replace
from pathlib import Path

from subband.cohorts.entries import Listing, spelling_problems
from subband.cohorts.folder import LAYOUT, list_file, list_folder
from subband.cohorts.sheet import list_sheet
from subband.cohorts.walk import is_readable
from subband.errors import InputError
from subband.files import digest
from subband.images.formats import UNREADABLE, UNSUPPORTED_SUFFIX


def list_samples(
    source: Path,
    *,
    masks: bool = False,
    patient_pattern: str = "",
    region_size: int | None = None,
    labelled: bool = True,
) -> Listing:
    """From a folder, a sheet or, unlabelled, one image. Bad input is in `problems`, and never raised."""
    try:
        listing = _listed(source, masks, region_size, labelled)
    except InputError as error:
        return Listing(problems=[str(error)])
    except OSError as error:
        return Listing(problems=[f"{error.filename}: {error.strerror}. Check the path and its permissions."])
    return _with_patients(listing, patient_pattern) if patient_pattern else listing


def listing_digest(listing: Listing) -> str:
    """Changes with any sample, problem or listed file. Ignored files, such as the output, do not count."""
    stamps = [_stamp(path) for sample in listing.samples for path in (sample.path, sample.mask) if path]
    return digest(listing.samples, listing.problems, stamps)


def _listed(source: Path, masks: bool, region_size: int | None, labelled: bool) -> Listing:
    if source.is_dir():
        return list_folder(source, labelled=labelled, masks=masks)
    if not source.is_file():
        raise InputError(f"{source}: no such folder or file. Check the path.")
    if is_readable(str(source)):
        if labelled:
            raise InputError(f"{source}: a single image is no study. {LAYOUT}")
        return list_file(source, masks=masks)
    if UNSUPPORTED_SUFFIX.search(source.name):
        raise InputError(f"{source}: {UNREADABLE}")
    if source.suffix.lower() in (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar"):
        raise InputError(f"{source}: an archive. Unpack it, and give the folder.")
    return list_sheet(source, labelled=labelled, masks=masks, region_size=region_size)


def _with_patients(listing: Listing, pattern: str) -> Listing:
    """The patient is the pattern's group `patient`, or else its first group, or else all that it matches."""
    try:
        expression = re.compile(pattern)
    except re.error as error:
        problem = f"the patient pattern '{pattern}' is no regular expression ({error}). An example: ^([^_]+)_"
        return replace(listing, problems=[problem, *listing.problems])
    group = expression.groupindex.get("patient", min(1, expression.groups))
    samples, problems = [], []
    for sample in listing.samples:
        match = expression.search(sample.image if "/" in pattern else sample.path.rpartition("/")[2])
        if match and match[group]:
            samples.append(replace(sample, patient=match[group]))
        else:
            problems.append(f"{sample.image}: the patient pattern '{pattern}' finds nothing. Change either.")
    problems += spelling_problems("patients", ((sample.patient, sample.image) for sample in samples))
    return replace(listing, samples=samples, problems=listing.problems + problems, patients_from="pattern")


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
