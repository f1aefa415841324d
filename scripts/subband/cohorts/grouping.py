"""Give a cohort its patients and groups, and keep its test split clear of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.cohorts.cohort import HEADER, LEFT_OUT, SHEET, Cohort, Finding
from subband.patients.finding import find_patients
from subband.patients.weighing import union

OVERLAP = "split_overlap"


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
    tied = _tied_to_test(cohort, people)
    detail = "left out of training: its patient, or a copy of it, is in the test split"
    findings += [Finding(OVERLAP, table["image"][row], table["image"][other], detail) for row, other in tied.items()]
    table["split"] = table["split"].mask(table.index.isin(tied.index), LEFT_OUT)
    table["group"] = found.groups
    return Grouped(Cohort(table), found.used, findings)


def _names(ids: pd.Series, header_ids: pd.Series | str, people: Array) -> pd.Series:
    """The user's own id where it names that one person; else a number; and nothing where the person is unknown."""
    names = ids.where(ids != "", header_ids)
    is_exact = (names != "") & (names.groupby(people).transform("nunique") == 1)
    is_exact &= pd.Series(people).groupby(names).transform("nunique") == 1
    return names.where(is_exact, [f"person {number + 1}" for number in people]).where(people >= 0, "")


def _tied_to_test(cohort: Cohort, people: Array) -> pd.Series:
    """For each training row of a test image's patient or picture, that image's row. Mere look-alikes stay."""
    rows, is_test = pd.Series(np.arange(len(cohort))), cohort.in_test
    sure = union(np.where(people >= 0, people, len(cohort) + rows), cohort.groups)
    tied = pd.Series(sure).map(rows[is_test].groupby(sure[is_test]).first())
    return tied[~is_test].dropna().astype(int)
