"""Find the patients from every trace of them, and the groups that no split may part."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.patients import candidates as traced
from subband.patients.candidates import PERSON, PERSON_COLUMN, SERIAL, SOURCE_COLUMN, Candidate, candidate, words
from subband.patients.likeness import Likeness, embedded
from subband.patients.lookalikes import with_look_alikes
from subband.patients.weighing import MANY, NEARLY, Patients, distinct, fits, handful, inferred, purity, union
from subband.phrases import listed

HEADER_ID = "PatientID"
GIVEN, FOLDERS, LOOK_ALIKES = "the given ids", "the patient folders", "look-alikes"


class Doubt(NamedTuple):
    """About an id. The detail quotes none, so that it can be shared."""

    image: str
    other: str
    detail: str


class Grouping(NamedTuple):
    groups: Array  # numbered from 0, in the order of the names
    patients: Array | None  # numbered likewise, and -1 where unknown; None if all are
    used: list[str]  # a plain phrase for each trace that counted
    doubts: list[Doubt]


def find_patients(
    names: pd.Series,
    traces: pd.DataFrame,
    given: pd.Series,
    labels: pd.Series,
    joined: Array,
    likeness: Array | None,
    folders: pd.Series | None = None,
) -> Grouping:
    """All arguments have a row for each image, in one order, and "" for what is unknown.

    `names` are relative paths. `traces` are a sheet's other columns, and DICOM fields under their keywords. `given` are
    the user's own ids, and `folders` the names of the folders below the class folders. `joined` numbers the sets of
    copies. `likeness` holds features on any scale; without it, only ids that say what they are count.
    """
    columns = (names, labels, given, [""] * len(names) if folders is None else folders)
    table = pd.DataFrame(
        {key: list(each) for key, each in zip(("name", "label", "id", "folder"), columns, strict=True)}
    )
    features = np.empty((len(table), 0)) if likeness is None else np.asarray(likeness)
    order = table.assign(content=np.nansum(features, axis=1)).sort_values([*table, "content"]).index.to_numpy()
    table, traces = (each.iloc[order].reset_index(drop=True) for each in (table, traces.fillna("").astype(str)))
    joined, classes = pd.factorize(np.asarray(joined)[order])[0], pd.factorize(table.label)[0]
    points = None if likeness is None else embedded(features[order])

    patients, doubts = _patients(table, traces, joined, classes, points)
    groups, used = union(patients.people, joined), list(dict.fromkeys(patients.used))
    if points is not None and not patients.known.all():
        gathered = with_look_alikes(groups, ~patients.known, points, classes)
        groups, used = gathered, used + [LOOK_ALIKES] * (distinct(gathered) < distinct(groups))
    people, back = pd.factorize(pd.Series(patients.people).where(patients.known))[0], np.argsort(order)
    return Grouping(pd.factorize(groups)[0][back], people[back] if patients.known.any() else None, used, doubts)


def _patients(
    table: pd.DataFrame, traces: pd.DataFrame, joined: Array, classes: Array, points: Array | None
) -> tuple[Patients, list[Doubt]]:
    ids = traced.without_placeholders(table.id)
    given, folders = (
        candidate(GIVEN, ids),
        candidate(FOLDERS, traced.without_placeholders(table.folder[ids == ""]).reindex(ids.index, fill_value="")),
    )
    nobody = Patients(np.arange(len(table)), np.zeros(len(table), bool))
    doubts = list(_about_placeholders(table, ids, traces, classes))
    with_folders = _with_columns(nobody.taking(given).taking(folders), traces, classes)
    if points is None:
        return with_folders, doubts + _about_merged(table, given, with_folders)
    stated, likeness = _with_columns(nobody.taking(given), traces, classes), Likeness(points, classes)
    candidates = _unique(
        [
            *(found for header in traces for found in traced.column_parts(header, traces[header])),
            *traced.parts("a part of the given ids", ids),
            *traced.path_parts(table.name),
        ]
    )

    def completed(patients: Patients) -> Patients:
        return inferred(patients._replace(stated=bool(patients.known.any())), candidates, joined, likeness)

    if _could_be_kinds(folders, classes) and _are_kinds(folders, patients := completed(stated), joined, likeness):
        detail = "the folders below the classes hold kinds of image, and were not taken as patients"
        doubts.append(Doubt(table.name[(folders.values >= 0).argmax()], "", detail))
    else:
        patients = completed(with_folders)
        doubts += _about_merged(table, folders, patients)
        doubts += _about_two_classes(table, folders)
    return patients, doubts + _about_merged(table, given, patients)


def _unique(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Of those that group the rows alike, the first; but one that says whom it names is preferred."""
    kept: dict[bytes, Candidate] = {}
    for found in candidates:
        key = pd.factorize(pd.Series(found.values).where(found.values >= 0))[0].tobytes()
        if len(found.names) > 1 and (key not in kept or found.looks_like(PERSON) > kept[key].looks_like(PERSON)):
            kept[key] = found
    return list(kept.values())


def _header_ids(texts: pd.Series, classes: Array) -> Candidate:
    """An anonymiser may give everyone one id, which then stands for no one."""
    found = traced.column(HEADER_ID, texts)
    everyone = len(found.names) == 1 and distinct(classes[found.values >= 0]) > 1
    return found._replace(values=np.full(len(texts), -1)) if everyone else found


def _with_columns(patients: Patients, traces: pd.DataFrame, classes: Array) -> Patients:
    """Take the columns whose headers say that they are ids, without asking the pictures."""
    if HEADER_ID in traces:
        patients = patients.taking(_header_ids(traces[HEADER_ID], classes), named=True)
    for pattern in (PERSON_COLUMN, SOURCE_COLUMN):
        for header in sorted(header for header in traces if header != HEADER_ID and pattern.fullmatch(words(header))):
            found = traced.column(header, traces[header])
            if len(found.names) < 2 or not fits(found, patients.people, classes):
                continue
            if pattern is PERSON_COLUMN:
                patients = patients.taking(found, named=True)
                continue
            # Lesions, series and the like may be counted from 1 in each patient, or be new in each file.
            repeats = len(found.names) < np.count_nonzero(found.values >= 0)
            counted = handful(found, patients.people, classes, of_patients=False) or purity(found.values, classes) < 0.5
            if repeats and (header.endswith("UID") or not counted):
                patients = patients.taking(found)
    return patients


def _could_be_kinds(folders: Candidate, classes: Array) -> bool:
    few = 0 < len(folders.names) <= MANY / 2 * distinct(classes)
    return few and not folders.looks_like(PERSON) and not folders.looks_like(SERIAL)


def _are_kinds(folders: Candidate, others: Patients, joined: Array, likeness: Likeness) -> bool:
    """Whether the folders are magnifications, sub-types or the like. `others` were found without them."""
    rows, classes, count = folders.values >= 0, likeness.classes, len(folders.names)
    if others.known[rows].mean() > 0.5 and distinct(others.people[rows]) > count:
        if distinct(union(others.people, folders.values)[rows]) <= count / 2:  # one person is in several folders
            return others.stated or purity(others.people, classes) >= purity(folders.values, classes)
        if distinct(others.people[rows]) >= 3 * count:  # many people are in one, unless they are one person's series
            within, between = likeness.evidence(others.people, joined), likeness.evidence(folders.values, others.people)
            return others.named or between.likeness < NEARLY * within.likeness
    cells = pd.crosstab(folders.values[rows], classes[rows]).to_numpy()
    in_every_class = count <= 8 and np.median(cells) >= 5 and cells.all() and not all(map(str.isdigit, folders.names))
    return bool(in_every_class or count == 1)


def _about_placeholders(table: pd.DataFrame, ids: pd.Series, traces: pd.DataFrame, classes: Array) -> Iterator[Doubt]:
    if len(blank := table.name[table.id != ids]):
        yield Doubt(blank.iloc[0], "", f"{len(blank)} patient cells say that the patient is unknown, so name no one")
    if HEADER_ID in traces:
        dropped = (traces[HEADER_ID] != "") & (_header_ids(traces[HEADER_ID], classes).values < 0)
        if len(blank := table.name[dropped & (ids == "") & (table.folder == "")]):
            detail = f"{len(blank)} DICOM headers hold the same anonymised id, which was not taken as a patient"
            yield Doubt(blank.iloc[0], "", detail)


def _about_merged(table: pd.DataFrame, ids: Candidate, patients: Patients) -> list[Doubt]:
    firsts = table.assign(id=ids.values, person=patients.people)[ids.values >= 0].drop_duplicates("id")
    merged = firsts[firsts.duplicated("person", keep=False)]
    if merged.empty:
        return []
    how = listed(dict.fromkeys(source for source in patients.used if source != ids.source))
    detail = f"{len(merged)} of {ids.source} belong to {merged.person.nunique()} people, going by {how}"
    image, other, *_ = merged.name[merged.person == merged.person.iloc[0]]
    return [Doubt(image, other, f"{detail}, so were kept together")]


def _about_two_classes(table: pd.DataFrame, folders: Candidate) -> list[Doubt]:
    firsts = table[folders.values >= 0].drop_duplicates(["folder", "label"])
    shared = firsts[firsts.duplicated("folder", keep=False)]
    if shared.empty:
        return []
    detail = (
        f"{shared.folder.nunique()} folder names occur in several classes, and each was taken as one patient. "
        "If they are different people, give them different names"
    )
    image, other, *_ = shared.name[shared.folder == shared.folder.iloc[0]]
    return [Doubt(image, other, detail)]
