"""Give a cohort its patients and groups, and keep its test split clear of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.cohorts.cohort import HEADER, LEFT_OUT, SHEET, Cohort, Finding
from subband.patients.finding import find_patients
from subband.patients.lookalikes import close_to
from subband.patients.weighing import union

OVERLAP = "split_overlap"
# Any image has look-alikes, so only a test image's close ones are left out of training. But where this share of the
# images has close ones, people do recur, and all are left out; unless too little of a class would remain.
REPEATS, LEAST_KEPT = 0.1, 0.2


class Grouped(NamedTuple):
    cohort: Cohort
    used: list[str]  # a phrase for each trace of the patients that counted
    findings: list[Finding]


def grouped(cohort: Cohort, likeness: Array | None = None) -> Grouped:
    """From a cohort whose groups are its copies. Without `likeness`, only ids that say what they are count."""
    table = cohort.table
    traces = pd.concat([cohort.with_role(SHEET), cohort.with_role(HEADER)], axis=1)
    traces = traces.loc[:, ~traces.columns.duplicated() & (traces != "").any().to_numpy()]
    ids, in_folder = table["patient"], table["patient_is_folder"]
    found = find_patients(
        table["image"],
        traces,
        ids.mask(in_folder, ""),
        table["label"],
        cohort.groups,
        likeness,
        ids.where(in_folder, ""),
    )
    people = np.full(len(table), -1) if found.patients is None else found.patients
    findings = [Finding("patient_id", *doubt) for doubt in found.doubts]
    if found.used and (folder_is_no_patient := in_folder & (people < 0)).any():
        ids = ids.mask(folder_is_no_patient, "")
    table = table.assign(person=people, patient=_names(ids, table.get(HEADER + "PatientID", ""), people))
    tied = _tied_to_test(cohort, people, found.groups, likeness)
    detail = "left out of training: its patient, a copy or a look-alike is in the test split"
    findings += [Finding(OVERLAP, table["image"][row], table["image"][other], detail) for row, other in tied.items()]
    table["split"] = table["split"].mask(table.index.isin(tied.index), LEFT_OUT)
    # Distant look-alikes of a test image may train, as a group of their own.
    table["group"] = pd.factorize(2 * found.groups + cohort.in_test)[0]
    return Grouped(Cohort(table), found.used, findings)


def _names(ids: pd.Series, header_ids: pd.Series | str, people: Array) -> pd.Series:
    """The user's own id where it names that one person; else a number; and nothing where the person is unknown."""
    names = ids.where(ids != "", header_ids)
    is_exact = (names != "") & (names.groupby(people).transform("nunique") == 1)
    is_exact &= pd.Series(people).groupby(names).transform("nunique") == 1
    return names.where(is_exact, [f"person {number + 1}" for number in people]).where(people >= 0, "")


def _tied_to_test(cohort: Cohort, people: Array, groups: Array, likeness: Array | None) -> pd.Series:
    """For each training row that would give a test image away, that image's row."""
    rows, is_test = pd.Series(np.arange(len(cohort))), cohort.in_test
    sure = union(np.where(people >= 0, people, len(cohort) + rows), cohort.groups)
    if likeness is not None and is_test.any() and (people < 0).any():
        close = close_to(likeness, groups, people < 0, cohort.labels)
        has_repeats = np.mean(np.bincount(close)[close][people < 0] > 1) >= REPEATS
        kept = pd.Series(~np.isin(groups, groups[is_test]))[~is_test].groupby(cohort.labels[~is_test]).mean()
        sure = groups if has_repeats and kept.min() >= LEAST_KEPT else union(sure, close)
    tied = pd.Series(sure).map(rows[is_test].groupby(sure[is_test]).first())
    return tied[~is_test].dropna().astype(int)
