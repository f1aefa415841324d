"""What the report says of data that is bad, skipped or changed, and that the manual says what the report does."""

import re

from commands import rows, snakemake
from fake_sources import write_data_dir, write_site, write_tables
from loopback import serve
from subband.files import WORKFLOW
from subband.workflow.overview import unchecked

QUICK = {"draws": 1, "shuffles": 1, "folds_per_job": 5000, "images_per_job": 5000}


def test_a_bad_download_and_a_skipped_data_set_are_named_and_the_rest_is_built(tmp_path):
    with serve(write_site(tmp_path / "site")) as site:
        slices = site.root / "aanlib/cases/case1/mr1"
        (slices / "008.gif").write_bytes((slices / "009.gif").read_bytes())
        config = {"offline": False, "mirror": site.url, "tables": write_tables(tmp_path / "tables"), "skip": ["ddsm"]}
        said = snakemake(tmp_path, "dwt_gabor", **config, **QUICK)
    assert not [request for request in site.requests if "ddsm" in request]
    assert re.findall(r"Could not get (\w+)", said) == ["aanlib"]
    report = (tmp_path / "results/report.html").read_text()
    assert f"{site.url}/aanlib/cases/case1/mr1/008.gif has the wrong checksum" in report
    assert "<code>skip</code>: ddsm" in report
    assert "we cannot test mammograms and brains, for want of data" in report
    claims = rows(tmp_path / "results/papers/dwt_gabor/claims.csv")
    assert {claim["dataset"] for claim in claims if claim["verdict"] != "not run"} == {"stare"}


def test_a_section_is_marked_once_its_data_has_changed(tmp_path):
    record, data = str(tmp_path / "checked.json"), write_data_dir(tmp_path / "data")
    sections = {name: ("code", [data / name]) for name in ("mias", "stare")}
    assert unchecked(record, ["mias"], sections) == ["stare"]
    assert unchecked(record, ["stare"], sections) == []
    (data / "stare/im0002.ppm").unlink()
    assert unchecked(record, ["mias"], sections) == ["stare"]
    assert unchecked(record, ["stare"], sections | {"mias": ("edited code", [data / "mias"])}) == ["mias"]


def test_the_readme_has_each_papers_sentences_as_the_results_do():
    summaries = re.findall(r"^## \[.*\n\n(.*)", (WORKFLOW / "docs/results.md").read_text(), re.MULTILINE)
    readme = " ".join((WORKFLOW / "README.md").read_text().split())
    assert len(summaries) == 5
    assert [summary for summary in summaries if summary not in readme] == []
