"""Every paper and the comparison, on generated files in the sources' formats."""

import re

import pytest

from commands import rows, snakemake
from fake_sources import write_data_dir, write_tables
from subband.papers.planning import PAPERS

pytestmark = pytest.mark.xdist_group("papers")
NUMBERS = {
    "dwt_gabor": (5, (1, 2, 3, 7, 8, "_palette")),
    "dwt_dwt": (1, range(3, 9)),
    "dwt_swt": (4, range(3, 8)),
    "wavelet_histogram": (5, range(3, 7)),
    "dct_dpa": (3, range(2, 9)),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("papers")
    config = {"data_dir": write_data_dir(root / "data"), "tables": write_tables(root / "tables")}
    config |= {"draws": 1, "shuffles": 2, "repeats": 1, "folds": 3, "folds_per_job": 5000, "images_per_job": 5000}
    snakemake(root, *PAPERS, "comparison", **config)
    assert "Nothing to be done" in snakemake(root, *PAPERS, "comparison", **config)
    snakemake(root, "dwt_dwt", **config)
    return root / "results"


@pytest.mark.parametrize("name", PAPERS)
def test_every_table_and_figure_is_made(built, name):
    tables, figures = NUMBERS[name]
    expected = {f"table{number}.{kind}" for number in range(1, tables + 1) for kind in ("csv", "tex")}
    expected |= {f"figure{number}.{kind}" for number in figures for kind in ("png", "pdf")}
    assert {path.name for path in (built / "papers" / name).iterdir()} == expected | {"claims.csv", "readings.csv"}


@pytest.mark.parametrize("name", PAPERS)
def test_every_claim_is_measured_under_every_protocol(built, name):
    claims = rows(built / "papers" / name / "claims.csv")
    columns = "claim dataset task features classifier metric published reproduced leak_free shuffled verdict"
    assert list(claims[0])[:11] == columns.split()
    assert len({claim["claim"] for claim in claims}) == len(claims)
    for claim in claims:
        assert claim["verdict"] not in ("not run", "own cohort")
        assert float(claim["reproduced_low"]) <= float(claim["reproduced"]) <= float(claim["reproduced_high"])
        assert (claim["matched"] == "not testable") == (
            claim["verdict"] in ("control", "interpreted", "another machine")
        )
        assert bool(claim["reading"]) == (claim["matched"] in ("yes", "under another reading"))
        assert claim["survives"]
        if "seconds" not in claim["metric"]:
            assert -1 <= float(claim["leak_free"]) <= 1
            assert bool(claim["shuffled"]) == (claim["dataset"] != "aanlib")  # it has three normal patients
    assert len(rows(built / "papers" / name / "readings.csv")) > 2 * sum(
        claim["headline"] == "True" for claim in claims
    )


def test_the_dct_papers_leak_shows_on_films_that_hold_no_signal(built):
    (claim,) = rows(built / "papers/dct_dpa/claims.csv", claim="Table 1: SVM accuracy")
    assert min(float(claim["reproduced"]), float(claim["shuffled"])) > 0.9
    assert claim["verdict"] == "inflated by leakage"


def test_a_protocol_that_fits_nothing_on_test_images_is_not_called_leaky(built):
    assert "leakage" not in {claim["survives"] for claim in rows(built / "papers/dwt_swt/claims.csv")}


def test_palettes_that_tell_the_class_are_an_artefact(built):
    (claim,) = rows(built / "papers/dwt_gabor/claims.csv", claim="Table 1: mammograms, DWT level 1, accuracy")
    assert (claim["matched"], claim["survives"]) == ("under another reading", "artefact")
    assert re.fullmatch(r"palette indices.*\(found afterwards\)", claim["reading"])


def test_one_paper_after_the_rest_leaves_them_checked(built):
    report = (built / "report.html").read_text()
    assert report.count("reports a") == len(PAPERS)
    assert "From an earlier run" not in report


def test_tables_mark_what_they_quote(built):
    table = rows(built / "papers/dct_dpa/table1.csv", classifier="SVM")
    assert [row["source"] for row in table] == ["published (quoted)", "reproduced", "leak_free", "shuffled"]
    assert table[0]["accuracy"] == "0.988"
    assert r"leak\_free" in (built / "papers/dct_dpa/table1.tex").read_text()


def test_the_comparison_marks_its_cohorts_and_averages_six(built):
    ours = {row["cohort"]: row for row in rows(built / "comparison/scores.csv", features="texture")}
    six = [row for row in ours.values() if row["role"] in ("design", "untouched")]
    assert [row["role"] for row in six] == ["design"] * 3 + ["untouched"] * 3
    assert float(ours["mean"]["value"]) == pytest.approx(sum(float(row["value"]) for row in six) / 6, abs=1e-5)
    (other,) = rows(built / "comparison/scores.csv", features="histogram", cohort="mean")
    assert float(other["texture_lead"]) == pytest.approx(float(ours["mean"]["value"]) - float(other["value"]), abs=1e-5)


def test_scans_stay_out_of_the_report(built):
    report, images = ((built / name).read_text() for name in ("report.html", "images.html"))
    assert "The steps of preparation" in images
    assert not re.search(r"The steps of preparation|image/jpeg|mdb0|subject\d", re.sub(r"base64,[^\"]*", "", report))
    assert "model-labelled" in report
    assert "unsuitable for experiments" in report
