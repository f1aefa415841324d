import csv
import io
import unicodedata

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from subband.cohorts.entries import known
from subband.cohorts.listing import list_samples
from subband.cohorts.sheet import read_sheet
from subband.cohorts.table import read_records
from subband.errors import InputError
from subband.sample import Region, Sample

CLEAN = "image,label,patient\nscans/é 1.png,bénin,001\nscans/2.png,NA,01\nscans/3.png,0,Nona\n"
FILES = ("scans/é 1.png", "scans/2.png", "scans/3.png")
# The examples only overwrite the sheet, so they can share a folder.
shared_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)


@pytest.fixture
def sheet(put):
    for name in FILES:
        put(name, b"")
    return lambda content: put("s.csv", content.encode() if isinstance(content, str) else content)


@pytest.fixture
def clean(tmp_path):
    rows = zip(FILES, ["bénin", "NA", "0"], ["001", "01", "Nona"], strict=True)
    return [Sample(name, str(tmp_path / name), label, patient) for name, label, patient in rows]


def workbook(*sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        page = book.create_sheet()
        for row in rows:
            page.append(row)
    book.save(stream)
    return stream.getvalue()


VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "padding": CLEAN.replace(",", " , "),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "title": "Study 3; by image, label\nImages,,\n\n" + CLEAN,
    "fenced": f"```csv\n{CLEAN}```\n",
    "full-width header": CLEAN.replace("label", "\uff4c\uff41\uff42\uff45\uff4c"),
    "header case": CLEAN.replace("image,label,patient", " Image , LABEL,Patient ID"),
    "header names": CLEAN.replace("image,label,patient", "file,class,subject"),
    "backslashes": CLEAN.replace("scans/", ".\\scans\\"),
    "xlsx": workbook([["Notes"]], [["Title"], [], *csv.reader(CLEAN.splitlines())]),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_as_the_clean_sheet(sheet, clean, variant):
    assert read_sheet(sheet(VARIANTS[variant])) == clean


def test_accents_in_another_normal_form_find_the_file(sheet, clean):
    first = read_sheet(sheet(unicodedata.normalize("NFD", CLEAN)))[0]
    assert (first.path, first.label) == (clean[0].path, "bénin")


def test_numbers_in_a_workbook_are_as_shown(sheet):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["image", "label", "patient"], [FILES[1], 0.0, 1]])))
    book.worksheets[1]["C2"].number_format = "000"
    book.save(path := sheet(b""))
    assert [(sample.label, sample.patient) for sample in read_sheet(path)] == [("0", "001")]


@pytest.mark.parametrize("label", ["<b>", "$x^$", "a_b & 5%", "=1+1", "nan", "1.0", "#1"])
def test_labels_stay_text(sheet, label):
    assert read_sheet(sheet(f"image,label\nscans/2.png,{label}"))[0].label == label


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0", "Save it as CSV"),
        (b"PK\3\4 cut short", "not a workbook"),
        (workbook(*[[["image", "label"]]] * 2), "each list images"),
        ("image,label\n", "no rows"),
        ("scans/2.png,a\n", "no image column"),
        ("image,grade\nscans/2.png,a\n", "no label column among.*grade"),
        ("file,path,label\na,b,c", "'file' and 'path' could each be the image"),
        ("image,label,Class\na,b,c", "'label' and 'Class' could each be the label"),
        ("image,label,x,y\nscans/2.png,a,1,1", "needs a size"),
        (
            "image,label\nscans/2.png,Benign\nscans/3.png,benign ",
            r"'Benign' \(row 2\) and 'benign' \(row 3\)",
        ),
        ("image,label,patient\nscans/2.png,a,P1\nscans/3.png,a,p1", "patients 'P1'"),
        ("image,label\nscans/2.png,1\nscans/3.png,1.0", "labels '1' .* and '1.0'"),
        ("image,label\nscans/2.png,#N/A", "row 2: the label is #N/A"),
        ("image,label\nscans/2.png,mass, benign", "row 2: more cells"),
        ('image,label\nscans/2.png,"a\nscans/3.png,b', "row 2: .*quotation mark"),
        ('image,label,note\nscans/2.png,a,"large\nscans/3.png,b,small\n', "row 2: .*quotation mark"),
        ("image,label,mask\nscans/2.png,a,", "row 2: the mask is empty"),
        ("image,label,mask\nscans/2.png,a,m.png", "row 2: the mask m.png is no file"),
        ("image,label,split\nscans/2.png,a,fold1", "row 2: the split 'fold1'"),
        ("image,label,x,y,size\nscans/2.png,a,1,,8", "row 2: y is ''"),
        ("image,label,x,y,size\nscans/2.png,a,1.024,1,8", "row 2: x is '1.024'"),
        ("image,label,x,y,size\nscans/2.png,a,1,1,0", "row 2: size is '0'"),
        (f"image,label\n{'x' * 300}.png,a", "row 2: .* is no file"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_refusals(sheet, content, message):
    with pytest.raises(InputError, match=message):
        read_sheet(sheet(content))


def test_all_faulty_rows_are_named_at_once(sheet):
    rows = ["Title", "image,label,patient", "scans/2.png,a,1", "", "gone.png,a,1", "scans/3.png,,2"]
    rows += [f"{FILES[0]},a,#REF!", "./scans/2.png,b,1"]
    listing = list_samples(sheet("\n".join(rows)))
    assert [problem.partition(". ")[0] for problem in listing.problems] == [
        "s.csv row 5: the image gone.png is no file",
        "s.csv row 6: the label is empty",
        "s.csv row 7: the patient is #REF!",
        "s.csv row 8: scans/2.png repeats row 3",
    ]
    assert [sample.image for sample in listing.samples] == ["scans/2.png"]


def test_regions_masks_and_splits(sheet, tmp_path):
    rows = [
        "image;label;x;y;size;split;mask",
        "scans/2.png;a;1;2;8;Val;{}",
        "scans/2.png;b;3,0;4.7;8;train;{}",
    ]
    samples = read_sheet(sheet("\n".join([*rows, "scans/3.png;a;5.000e+00;6;8;TEST;{}"]).replace("{}", FILES[0])))
    assert [(sample.image, sample.region, sample.split) for sample in samples] == [
        ("scans/2.png [x=1 y=2 size=8]", Region(1, 2, 8), "train"),
        ("scans/2.png [x=3 y=5 size=8]", Region(3, 5, 8), "train"),
        ("scans/3.png", Region(5, 6, 8), "test"),
    ]
    assert {sample.mask for sample in samples} == {str(tmp_path / FILES[0])}


def test_other_columns_are_kept_as_text(sheet):
    listing = list_samples(sheet(',image,label,pt,size,pt\n0,scans/2.png,a,"two\nlines",3 cm,007'))
    (sample,) = listing.samples
    assert sample.others == (("pt", "two\nlines"), ("size", "3 cm"), ("pt (2)", "007"))
    assert (listing.problems, listing.ignored, sample.region) == ([], [], None)


@pytest.mark.parametrize(
    ("header", "site", "others"),
    [
        ("Hospital ID,age", "A", (("age", "B"),)),
        ("scanner,Centre", "B", (("scanner", "A"),)),
        ("age,scanner", "B", (("age", "A"),)),
        ("site,institution", "A", (("institution", "B"),)),
    ],
)
def test_the_site_is_a_known_column(sheet, header, site, others):
    (sample,) = read_sheet(sheet(f"image,label,{header}\nscans/2.png,a,A,B"))
    assert (sample.site, sample.others) == (site, others)


@pytest.mark.parametrize("cell", ["", "NA", "n/a", "#N/A", "Unknown", "-", "?", "None", "nan", "not available"])
def test_a_missing_patient_or_site_is_unknown(sheet, cell):
    listing = list_samples(sheet(f"image,label,patient,site\nscans/2.png,a,{cell},{cell}\nscans/3.png,a,0,0"))
    assert [(sample.patient, sample.site) for sample in listing.samples] == [("", ""), ("0", "0")]
    assert (listing.problems, listing.patients_from) == ([], "column")


@pytest.mark.parametrize("header", ["image", "ID"])
@pytest.mark.parametrize("written", ["2", "2.png", "scans/2"])
def test_a_bare_id_finds_its_file(sheet, put, tmp_path, header, written):
    put("masks/2.png"), put("scans/12.png")
    (sample,) = read_sheet(sheet(f"{header},label\n{written},a"))
    assert (sample.image, sample.path) == (written, str(tmp_path / "scans/2.png"))


def test_a_bare_id_must_mean_one_file(sheet, put):
    put("more/2.jpg")
    with pytest.raises(InputError, match=r"row 2: the image 2 could be more/2\.jpg or scans/2\.png"):
        read_sheet(sheet("image,label\n2,a"))
    with pytest.raises(InputError, match="is no file"):
        read_sheet(sheet("image,label\nmore/3.png,a"))


def test_one_column_for_each_class(sheet, put):
    rows = [f"{put(f'{n}.jpg').name},{n % 2},{n % 3 == 0:d}.0,{n % 3 == 1:d},{n % 3 == 2:d},0" for n in range(9)]
    rows = ["image,smoker,MEL,NV,BCC,UNK", *rows]
    listing = list_samples(sheet("\n".join(rows)))
    assert [sample.label for sample in listing.samples] == ["MEL", "NV", "BCC"] * 3
    assert (listing.samples[1].others, listing.problems) == ((("smoker", "1"),), [])
    assert "MEL, NV, BCC" in listing.notes[0]
    (problem,) = list_samples(sheet("\n".join([*rows, "scans/2.png,0,1,1,0,0"]))).problems
    assert "row 11: 2 of the class columns are 1" in problem


def test_plain_records(sheet):
    assert read_records(sheet("File;Note\n\n001;\n"), "file") == [{"file": "001", "note": ""}]
    for content, message in [("file,b\n1,2\n,3", "line 3"), ("a,b\n1,2", "line 2"), ("file\n", "no rows")]:
        with pytest.raises(InputError, match=message):
            read_records(sheet(content), "file")


def test_asking_for_masks_needs_the_column(sheet):
    assert "no mask column" in list_samples(sheet(CLEAN), masks=True).problems[0]


def test_prediction_needs_no_label(sheet, tmp_path):
    path = str(tmp_path / FILES[1])
    assert read_sheet(sheet(f"File name\n{path}\n"), labelled=False) == [Sample(path, path, "")]


def words(alphabet):
    return st.text(alphabet, min_size=1, max_size=12).map(lambda text: " ".join(text.split())).filter(bool)


@shared_folder
@given(st.data(), st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_any_table_survives_any_dialect(sheet, data, delimiter, encoding):
    alphabet = "abc019 ,;|\"'=<$%&._-éèñøüœ€µ°" + ("" if encoding == "cp1252" else "яб良性ب")
    rows = [
        {"image": name, "label": data.draw(words(alphabet)), "patient": data.draw(words(alphabet))} for name in FILES
    ]
    text = io.StringIO()
    writer = csv.DictWriter(
        text,
        data.draw(st.permutations(list(rows[0]))),
        delimiter=delimiter,
        lineterminator=data.draw(st.sampled_from(["\n", "\r\n"])),
        quoting=data.draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    writer.writeheader()
    writer.writerows(rows)
    samples = read_sheet(sheet(text.getvalue().encode(encoding)))
    expected = [row | {"patient": known(row["patient"])} for row in rows]
    assert [{name: getattr(sample, name) for name in rows[0]} for sample in samples] == expected


@shared_folder
@given(
    st.sampled_from([b"", CLEAN.encode(), b"image,label,x,y,size\nscans/2.png,"]),
    st.binary() | st.text().map(str.encode),
)
def test_any_bytes_give_samples_or_a_problem(sheet, start, rest):
    listing = list_samples(sheet(start + rest))
    assert listing.problems or (listing.samples and all(sample.label for sample in listing.samples))
