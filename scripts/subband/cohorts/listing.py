"""List a study's samples without decoding any, quickly enough to do so on every run."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from subband.cohorts.entries import Listing, Request, spelling_problems
from subband.cohorts.folder import LAYOUT, list_file, list_folder
from subband.cohorts.sheet import list_sheet
from subband.cohorts.walk import is_readable
from subband.errors import InputError
from subband.files import digest
from subband.images.formats import UNREADABLE, UNSUPPORTED_SUFFIX
from subband.images.parts import files_of

STUDY_ROLES = ("label", "patient", "split", "site", "scanner")


def list_samples(
    source: Path,
    *,
    masks: bool = False,
    patient_pattern: str = "",
    region_size: int | None = None,
    labelled: bool = True,
    columns: Mapping[str, str] | None = None,
    classes: Sequence[str] = (),
    mask_label: int | str | None = None,
    series: bool | None = None,
) -> Listing:
    """From a folder, a sheet or, unlabelled, one image. Bad input is in `problems`, and never raised.

    `columns` gives a role's header, or "" for none. `region_size` takes the place of the size column.
    `series` says whether a folder of DICOM slices is one volume. By default the files decide in a study, and for
    prediction they are single images.
    """
    picked = "" if mask_label is None else str(mask_label)
    # What is to be predicted need not have the columns that only a study reads.
    chosen = {role: name for role, name in (columns or {}).items() if labelled or role not in STUDY_ROLES}
    request = Request(labelled, masks or bool(picked), region_size, chosen, classes if labelled else (), series)
    try:
        listing = _listed(source, request)
    except InputError as error:
        return Listing(problems=[str(error)])
    except OSError as error:
        return Listing(problems=[f"{error.filename}: {error.strerror}. Check the path and its permissions."])
    if picked:
        listing.samples = [replace(sample, mask_label=sample.mask_label or picked) for sample in listing.samples]
    return _with_patients(listing, patient_pattern) if patient_pattern else listing


def listing_digest(listing: Listing) -> str:
    """Changes with any sample, problem or listed file. Ignored files, such as the output, do not count."""
    paths = (path for sample in listing.samples for path in (sample.path, sample.mask) if path)
    stamps = [(part, _stamp(part)) for path in paths for part in files_of(path)]
    table = listing.features
    numbers = "" if table is None else (list(table), sha256(table.to_numpy().tobytes()).hexdigest())
    return digest(listing.samples, listing.problems, stamps, numbers)


def _listed(source: Path, request: Request) -> Listing:
    if source.is_dir():
        if request.columns and request.labelled:
            raise InputError(f"{source}: a folder has no columns. Give the sheet, or leave --column out.")
        return list_folder(source, request)
    if not source.is_file():
        raise InputError(f"{source}: no such folder or file. Check the path.")
    if is_readable(str(source)):
        if request.labelled:
            raise InputError(f"{source}: a single image is no study. {LAYOUT}")
        return list_file(source, masks=request.masks)
    if UNSUPPORTED_SUFFIX.search(source.name):
        raise InputError(f"{source}: {UNREADABLE}")
    if source.suffix.lower() in (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar"):
        raise InputError(f"{source}: an archive. Unpack it, and give the folder.")
    return list_sheet(source, request)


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
        match = expression.search(sample.image if "/" in pattern or not sample.path else sample.path.rpartition("/")[2])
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
