"""What an edit, a setting or missing data makes Snakemake do."""

import re
import shutil

import numpy as np
import pytest

from commands import extracted, headline, rows, snakemake, write_study
from fake_sources import write_data_dir, write_tables
from loopback import serve
from subband.files import WORKFLOW
from subband.papers.planning import PAPERS


def rules_run(said):
    return set(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", said)) - {"key"}


def test_an_edit_reruns_what_follows_from_it_and_no_more(tmp_path):
    clone, work = tmp_path / "clone", tmp_path / "work"
    for name in ("scripts", "rules", "resources", "envs", "profiles"):
        shutil.copytree(WORKFLOW / name, clone / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(WORKFLOW / name, clone)
    write_study(tmp_path / "scans")
    study = {"images": tmp_path / "scans", "features": ["dwt_dwt", "histogram"], "classifiers": ["logistic"]}

    def after_editing(name=None):
        if name:
            with (clone / name).open("a") as stream:
                stream.write("\n# edited\n")
        return snakemake(work, "studies", workflow=clone, repeats=1, studies={"mine": study})

    after_editing()
    assert extracted(work, "studies/mine", "vectors_extracted") == 3 * 24  # texture finds the patients
    assert "Nothing to be done" in after_editing()
    assert rules_run(after_editing("scripts/subband/report/drawing.py")) == {"study_report", "overview", "studies"}
    assert rules_run(after_editing("resources/templates/study.html")) == {"study_report", "overview", "studies"}
    shutil.rmtree(work / ".snakemake")
    shutil.rmtree(work / "cache/" / next(work.glob("cache/histogram-*")).name)
    assert "Nothing to be done" in after_editing()
    shard = "work/studies/mine/features/histogram/2of2.npz"
    (work / shard).unlink()
    snakemake(work, shard, workflow=clone, repeats=1, studies={"mine": study})
    assert np.load(work / shard)["mine/histogram/values"].shape == (12, 34)
    snakemake(work, shard.replace("2of2", "1of2"), "--force", workflow=clone, repeats=1, studies={"mine": study})
    shutil.rmtree(work / ".snakemake")
    assert {"extract_studies_mine", "train_studies_mine", "conclude"} <= rules_run(
        after_editing("scripts/subband/features/dwt_dwt.py")
    )
    assert extracted(work, "studies/mine", "vectors_extracted") == 24


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"sead": 1}, "'sead' was unexpected"),
        ({"offline": "false"}, "config.offline: 'false' is not of type 'boolean'"),
        ({"studies": {"mine": {"images": "x", "resize": 5}}}, "config.studies.mine.resize"),
    ],
)
def test_a_bad_config_is_refused_before_any_job(tmp_path, config, cause):
    said = snakemake(tmp_path, "demo", code=1, **config)
    assert cause in said
    assert "Traceback" not in said
    assert not (tmp_path / "work").exists()


def test_without_data_all_builds_the_demo_and_names_what_is_missing(tmp_path):
    said = snakemake(tmp_path, "all")
    report = (tmp_path / "results/report.html").read_text()
    for name in ("mias", "ddsm", "stare", "aanlib", "emphysema", "sunnybrook"):
        assert f"Could not get {name}" in said.rpartition("steps (100%) done")[2]
        assert report.index(f"<strong>{name}</strong>") < report.index("synthetic phantoms")
    assert str(tmp_path) not in report
    for name in PAPERS:
        assert {row["verdict"] for row in rows(tmp_path / f"results/papers/{name}/claims.csv")} == {"not run"}
    demo = tmp_path / "results/studies/demo"
    assert 0.6 < headline(demo) < headline(demo, "split_by_image")
    assert "Nothing to be done" in snakemake(tmp_path, "all")
    with serve(tmp_path / "results") as nothing_there:
        online = {"offline": False, "mirror": nothing_there.url}
        snakemake(tmp_path, "results/papers/dct_dpa/claims.csv", **online)
        assert rules_run(snakemake(tmp_path, "results/papers/dct_dpa/claims.csv", **online)) == {"fetch"}

    assert "all-mias.tar.gz" in snakemake(tmp_path, "dct_dpa", code=1).rpartition("Error: ")[2]
    write_data_dir(tmp_path / "data")
    target = "results/papers/dwt_dwt/claims.csv"
    said = snakemake(tmp_path, target, tables=write_tables(tmp_path / "tables"), draws=1, shuffles=1)
    assert "not run" not in {row["verdict"] for row in rows(tmp_path / target)}
    assert set(re.findall(r"dataset=(\w+)", said)) == {"stare"}
