import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from subband.cohorts.listing import list_samples, listing_digest

NUMBERS = np.random.default_rng(0).normal(size=(12, 3)).round(4)
TABLE = pd.DataFrame(NUMBERS, columns=["mean", "size", "glcm_Id"]).assign(Target=[0, 1] * 6)


@pytest.fixture
def listed(put):
    def run(table, index=False, sep=",", decimal=".", **options):
        text = table if isinstance(table, str) else table.to_csv(index=index, sep=sep, decimal=decimal)
        return list_samples(put("t.csv", text.encode()), **options)

    return run


@pytest.mark.parametrize("form", [{}, {"index": True}, {"sep": ";", "decimal": ","}, {"decimal": ","}, {"sep": "\t"}])
@pytest.mark.parametrize("labelled", [True, False])
def test_numeric_columns_are_the_features(listed, form, labelled):
    listing = listed(TABLE if labelled else TABLE.drop(columns="Target"), labelled=labelled, **form)
    assert (listing.problems, list(listing.features)) == ([], ["mean", "size", "glcm_Id"])
    assert_array_equal(listing.features, NUMBERS)
    assert [(each.image, each.path, each.label) for each in listing.samples[:1]] == [("row 2", "", "0" * labelled)]


def test_ids_and_row_numbers_are_no_features(listed):
    shuffled = np.random.default_rng(0).permutation(12)
    ids = {"ID": shuffled * 7, "lesion_id": shuffled // 2, "MRN": shuffled * 99, "order": shuffled, "X": shuffled + 1}
    ids |= {"Unnamed: 0": shuffled, "code": np.arange(12) ** 2, "tag": [f"{n}_1" for n in shuffled], "sex": "f"}
    ids |= {"scaled": np.linspace(-1.6, 1.6, 12), "Exam No.": shuffled * 5}
    listing = listed(TABLE.assign(**ids, site=shuffled % 2, age=shuffled * 3 + 40))
    assert list(listing.features) == ["mean", "size", "glcm_Id", "age"]
    first = listing.samples[0]
    assert (first.image, first.site) == (str(shuffled[0] * 7), str(shuffled[0] % 2))
    assert {"lesion_id", "sex"} <= dict(first.others).keys()


def test_a_feature_may_be_headed_like_an_id(listed):
    listing = listed(TABLE.rename(columns={"glcm_Id": "Id"}).assign(ID=list("abcdefghijkl")))
    assert (list(listing.features), listing.samples[0].image) == (["mean", "size", "Id"], "a")


def test_a_repeated_id_is_a_patient(listed):
    listing = listed(TABLE.assign(ID=[f"P{n // 2}" for n in range(12)]))
    assert [(each.image, each.patient) for each in listing.samples[:2]] == [("P0 [row 2]", "P0"), ("P0 [row 3]", "P0")]


def test_pyradiomics(listed):
    more = {
        "Image": [f"{n}.nrrd" for n in range(12)],
        "Mask": "m.nrrd",
        "diagnostics_Image-original_Mean": NUMBERS[:, 0],
    }
    listing = listed(TABLE.rename(columns={"mean": "original_firstorder_Mean"}).assign(**more))
    assert list(listing.features) == ["original_firstorder_Mean", "size", "glcm_Id"]
    assert (listing.samples[0].image, listing.samples[0].path, listing.samples[0].others) == ("0.nrrd", "", ())


def test_missing_values_and_thousands(listed):
    rows = ["label;a;b;c", "x;;1.044,25;1.200", "y;NA;0,5;987", "x;#DIV/0!;-;inf", "y;1,5;1 200;2"]
    expected = [[np.nan, 1044.25, 1200], [np.nan, 0.5, 987], [np.nan] * 3, [1.5, 1200, 2]]
    assert_array_equal(listed("\n".join(rows)).features, expected)
    assert_array_equal(listed('label,a,b\nx,"1,200",0.5\ny,3,1').features, [[1200, 0.5], [3, 1]])
    assert listed("label,a\nx,(1.5)\ny,2-\nx,\u22123\ny,4%").features.a.tolist() == [-1.5, -2, -3, 4]
    assert listed("ID,a,b\np,,1", labelled=False).features.columns.tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("table", "options", "problem"),
    [
        (TABLE.assign(size=["<5", *range(11)]), {}, "row 2: size is '<5'"),
        ("label;a\nx;1,200\ny;3", {}, "row 2: a is '1,200'"),
        (TABLE.drop(columns="Target"), {}, "no label column"),
        (TABLE.assign(picture="a.png"), {}, "no image column"),
        (TABLE.assign(file=[f"n{n}" for n in range(12)]), {}, "--column id=file"),
        (TABLE, {"columns": {"label": "grade"}}, "no columns among"),
        (TABLE, {"columns": {"colour": "mean"}}, "The roles are image, label"),
        (TABLE, {"columns": {"label": "mean", "site": "mean"}}, "two roles"),
        (TABLE, {"classes": ["0", "2"]}, "no class '2' among ['0', '1']"),
        (TABLE, {"classes": ["0", "0+1"]}, "in two of the classes"),
    ],
    ids=lambda value: "",
)
def test_problems(listed, table, options, problem):
    assert problem in listed(table, **options).problems[0]


def test_chosen_columns_and_classes(listed):
    table = TABLE.assign(outcome=["case", "HER2+", "ER", ""] * 3, ID=list("abcdefghijkl"))
    listing = listed(table, columns={"label": "Outcome", "patient": "ID"}, classes=["case", "HER2++ER"])
    assert [(each.patient, each.label) for each in listing.samples[:4]] == [
        *[("a", "case"), ("b", "HER2++ER"), ("c", "HER2++ER"), ("e", "case")]
    ]
    assert_array_equal(listing.features, np.delete(NUMBERS, [3, 7, 11], axis=0))
    assert "3 samples are left out" in listing.ignored[0]


def test_chosen_columns_and_classes_of_images(listed, put, tmp_path):
    for name in ("a/1.png", "a/1_mask.png", "b/1.png", "b/1_mask.png", "c/1.png"):
        put(name)
    rows = "photo,file,dx,mask\na/1.png,x,a,\nb/1.png,x,b,\ngone.png,x,c,"
    from_sheet = listed(rows, columns={"image": "photo", "label": "dx", "mask": ""}, classes=["a+b"])
    for listing in (from_sheet, list_samples(tmp_path, masks=True, classes=["a+b"])):
        assert [(each.image, each.label) for each in listing.samples] == [("a/1.png", "a+b"), ("b/1.png", "a+b")]
        assert listing.problems == []


def test_a_wide_table_with_its_label_at_the_end(listed):
    numbers = np.random.default_rng(0).normal(size=(3, 10_000))
    listing = listed(
        pd.DataFrame(numbers).add_prefix("feature number ").assign(label=list("aba")), sep=";", decimal=","
    )
    assert_array_equal(listing.features, numbers)


def test_the_digest_follows_the_numbers(listed):
    assert len({listing_digest(listed(f"label,a\nx,{number}")) for number in (1, 2)}) == 2
