"""Patients are found from names, folders, columns, headers and look-alikes, and attributes are not taken for them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.svm import SVC

from subband.patients.finding import find_patients


def cohort(people=30, each=4, *, person=1.0, view=0.0, kind=0.0, signal=0.0, seed=0):
    """Rows and features. The keywords give the strength of each trait; a person has one of eight kinds."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"p": np.repeat(range(people), each), "v": np.tile(range(each), people)})
    rows = rows.assign(n=rng.permutation(len(rows)), c=rows.p % 2, k=rows.p % 8)
    rows = rows.assign(label=np.array(["benign", "malignant"])[rows.c], hash=rng.integers(1 << 40, size=len(rows)))
    rows["kind"] = np.array(["adenosis", "ductal", "fibroma", "lobular", "tubular", "mucinous", "cyst", "other"])[
        rows.k
    ]
    rows["zoom"] = np.array([40, 100, 200, 400])[rows.v % 4]
    rows["side"] = np.array(["LEFT_CC", "LEFT_MLO", "RIGHT_CC", "RIGHT_MLO"])[rows.v % 4]
    rows["serial"] = 22500 + rows.p
    traits = (("p", person), ("v", view), ("k", kind), ("c", signal), ("n", 0.5))
    return rows, sum(strength * rng.normal(size=(len(rows) + 8, 60))[rows[key]] for key, strength in traits)


def find(rows, features, name="{hash:x}.png", *, given="", folder="", joined=None, **columns):
    def filled(template):
        return pd.Series([template.format(**row) for row in rows.to_dict("records")], rows.index)

    traces = pd.DataFrame({header: filled(template) for header, template in columns.items()}, rows.index)
    joined = np.arange(len(rows)) if joined is None else joined
    names = filled("{label}/" + (folder and folder + "/") + name)
    return find_patients(names, traces, filled(given), rows.label, joined, features, filled(folder))


def same(first, second):
    return np.array_equal(*(pd.factorize(np.asarray(each))[0] for each in (first, second)))


def score(rows, features, groups):
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    return balanced_accuracy_score(rows.c, cross_val_predict(SVC(), features, rows.c, groups=groups, cv=folds))


FILE, FOLDER = "a part of the file names", "the patient folders"
TRACES = [
    ({"name": "P{p:02}_slice{v}.png"}, FILE),
    ({"name": "{v}-{p}.png"}, FILE),
    ({"name": "person{p}_bacteria_{n}.jpeg"}, FILE),
    ({"name": "BraTS20_Training_{p:03}_flair_{v}.png"}, FILE),
    ({"name": "{p}_left_jpg.rf.{hash:x}.jpg"}, FILE),
    ({"name": "S-14-{serial}-{v}.png", "folder": "{zoom}X"}, FILE),
    ({"name": "SOB_{c}_{kind}-14-{serial}AB-{zoom}-001.png", "folder": "{kind}"}, FILE),
    ({"name": "{serial}/{zoom}X/{hash:x}.png", "folder": "{kind}"}, "folder"),
    ({"folder": "P{p:02}_series{v}"}, "a part of the folder names"),
    ({"folder": "Mass_P_{serial}_{side}", "PatientID": "Mass_P_{serial}_{side}"}, "a part of"),
    ({"given": "{serial}_{side}"}, "a part of the given ids"),
    ({"PatientID": "Anonymous", "StudyInstanceUID": "1.2.{p}", "SeriesInstanceUID": "1.3.{n}"}, "DICOM Study UIDs"),
    ({"PatientID": "0", "PatientName": "Doe^{p}"}, "DICOM patient names"),
    ({"folder": "{kind}", "PatientID": "{serial}"}, "DICOM patient ids"),
    ({"lesion_id": "L{p}", "view": "{side}", "subtype": "{kind}"}, "the column lesion_id"),
    ({"given": "{hash}", "MRN": "{serial}"}, "the column MRN"),
    ({"Fallnummer": "{serial}"}, "the column Fallnummer"),
]


@pytest.mark.parametrize("attributes", [0, 0.7])
@pytest.mark.parametrize(("traces", "phrase"), TRACES)
def test_the_person_is_found_in_any_trace(traces, phrase, attributes):
    rows, features = cohort(32, view=attributes, kind=attributes)
    found = find(rows, features, **traces)
    assert same(found.groups, rows.p)
    assert same(found.patients, rows.p)
    assert phrase in found.used[-1]
    assert "225" not in str([found.used, [doubt.detail for doubt in found.doubts]])


@pytest.mark.parametrize(("people", "each"), [(4, 3), (6, 2), (10, 40)])
def test_few_people_are_found(people, each):
    rows, features = cohort(people, each)
    assert same(find(rows, features, "P{p}_{v}.png").groups, rows.p)


def test_slice_numbers_are_no_patients_though_they_are_more_alike():
    rows, features = cohort(24, 30, person=0.5)
    features += np.random.default_rng(1).normal(0, 0.4, (30, 60)).cumsum(axis=0)[rows.v]
    assert same(find(rows, features, "{p}_{v}.png").groups, rows.p)
    assert find(rows, features, "{hash:x}_{v}.png").patients is None


def test_numbers_in_names_may_start_again_in_each_class():
    rows, features = cohort(24)
    assert same(find(rows.assign(number=rows.p // 2), features, "{number}_{v}.png").patients, rows.p)


def test_a_class_of_one_patient_is_not_disguised():
    rows, features = cohort()
    rows.loc[rows.p == 0, "label"] = "rare"
    assert same(find(rows, features, "case{p}_{v}.png").groups, rows.p)


def test_a_patient_may_have_two_classes():
    rows, features = cohort(30, 6)
    rows["label"] = np.where(rows.v < 3, "healthy", "infected")
    assert same(find(rows, features, "C{p}_cell_{n}.png").groups, rows.p)


@pytest.mark.parametrize(
    "traces",
    [
        {"name": "IMG_{n:04}.png"},
        {"name": "{label} ({n}).png"},
        {"name": "{kind}_{zoom}_{n}.png"},
        {"folder": "{zoom}X"},
        {"view": "{side}", "grade": "{k}", "age": "{p}", "pixel_cm": "0.0{p}1", "series_number": "{v}"},
        {"StudyInstanceUID": "1.2.{n}", "PatientID": "Anonymous"},
        {"given": "NA"},
    ],
)
def test_without_a_trace_look_alikes_are_held_out_together(traces):
    rows, features = cohort(view=0.3, kind=0.3)
    found = find(rows, features, **traces)
    assert (found.patients, found.used) == (None, ["look-alikes"])
    assert pd.Series(found.groups).groupby(rows.p).nunique().max() == 1
    assert pd.Series(found.groups).groupby(rows.c).nunique().min() >= 5


@pytest.mark.parametrize(("people", "each"), [(30, 4), (12, 25)])
def test_look_alikes_bring_a_meaningless_label_down_to_chance(people, each):
    cohorts = [cohort(people, each, seed=seed) for seed in range(6)]
    assert score(*cohorts[0], np.arange(people * each)) > 0.95
    assert np.mean([score(*each, find(*each).groups) for each in cohorts]) < 0.58


def test_look_alikes_neither_make_a_signal_nor_lose_one():
    null = [cohort(60, 1, seed=seed) for seed in range(10)]
    assert np.mean([score(*each, find(*each).groups) for each in null]) < 0.55
    rows, features = cohort(60, 1, signal=2)
    groups = find(rows, features).groups
    assert score(rows, features, groups) > 0.95
    assert pd.Series(groups).groupby(rows.c).nunique().min() >= 10


def test_trusted_ids_stay_as_they_are_but_for_copies():
    rows, features = cohort(64, 1, kind=2)
    joined = np.arange(64).clip(1)
    found = find(rows, features, "{kind}_{n}.png", given="H{k}-{p}", joined=joined, birads="{k}", lesion_id="{v}")
    assert same(found.groups, joined)
    assert same(found.patients, rows.p)
    assert (found.used, found.doubts) == (["the given ids"], [])


@pytest.mark.parametrize("folder", ["p{p}", "{p}", "{kind}"])
@pytest.mark.parametrize("each", [1, 3])
def test_folders_are_patients_though_their_images_are_not_alike(folder, each):
    rows, features = cohort(8, each, person=0)
    found = find(rows, features, "{v}.png", folder=folder)
    assert same(found.groups, rows.p)
    assert found.used == [FOLDER]


def test_one_folder_name_in_two_classes_is_one_patient_and_is_reported():
    rows, features = cohort(12)
    found = find(rows.assign(number=rows.p // 2), features, "{v}.png", folder="{number}")
    assert same(found.groups, rows.p // 2)
    assert [doubt[:2] for doubt in found.doubts] == [("benign/0/0.png", "malignant/0/0.png")]


def test_rows_without_an_id_are_reported_and_join_their_look_alikes():
    rows, features = cohort()
    rows["id"] = np.where((rows.p < 10) | (rows.v == 0), "n/a", rows.serial.astype(str))
    found = find(rows, features, given="{id}")
    assert np.array_equal(found.patients < 0, rows.id == "n/a")
    assert pd.Series(found.groups).groupby(rows.p).nunique().max() == 1
    assert len(set(found.groups[rows.p >= 10])) == 20
    assert [doubt.detail[:16] for doubt in found.doubts] == ["60 patient cells"]


def test_names_that_only_tie_copies_together_do_not_stand_for_patients():
    rows, features = cohort()
    rows, features = rows.loc[rows.index.repeat(2)].reset_index(drop=True), features.repeat(2, axis=0)
    rows["copy"] = rows.index % 2
    found = find(rows, features, "IMG_{n}_aug{copy}.png", joined=np.where(rows.n < 110, rows.n, 120 + rows.index))
    assert found.patients is None
    assert pd.Series(found.groups).groupby(rows.p).nunique().max() == 1


@pytest.mark.parametrize("name", ["{hash:x}.png", "P{p}_{v}.png"])
def test_the_order_of_the_rows_does_not_matter(name):
    rows, features = cohort(person=0.4)
    order = np.random.default_rng(0).permutation(len(rows))
    assert np.array_equal(
        find(rows, features, name).groups[order], find(rows.iloc[order], features[order], name).groups
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [1, 2, 4, 10])
@pytest.mark.parametrize(
    "spoil", [lambda x: x, np.zeros_like, lambda x: np.where(x > 1, np.nan, x), lambda x: x[:, :1]]
)
def test_a_tiny_cohort_keeps_every_image_apart_whatever_its_features(count, spoil):
    rows, features = cohort(count, 1)
    found = find(rows, spoil(features), "{n}.png")
    assert (len(set(found.groups)), found.patients, found.used) == (count, None, [])
