"""Snakemake sees the whole workflow before any of it has run."""

import re

import pytest

from commands import snakemake, write_study
from subband.papers.planning import PAPERS

STAGES = ("extract", "folds", "train")
ANALYSES = [*(f"papers_{name}" for name in PAPERS), "comparison", "studies_demo", "studies_my-own"]


def dry(folder, *arguments):
    said = snakemake(folder / "clone", *arguments, studies={"my-own": {"images": folder / "scans"}})
    assert {path.name for path in (folder / "clone").iterdir()} <= {".snakemake", "config.yaml"}
    return said


@pytest.mark.parametrize("option", ["--dry-run", "--dag", "--rulegraph"])
def test_every_target_can_be_drawn_in_a_fresh_folder(tmp_path, option):
    write_study(tmp_path / "scans")
    targets = ["all", "demo", "studies", *PAPERS, "comparison", "results_page", "results/simulation.csv"]
    words = set(re.findall(r"[\w-]+", dry(tmp_path, *targets, option).replace("\\n", " ")))
    assert {"folds", "simulate", *(f"{stage}_{name}" for stage in ("extract", "train") for name in ANALYSES)} <= words


@pytest.mark.parametrize(
    ("target", "analysis"),
    [
        ("dct_dpa", "papers_dct_dpa"),
        ("work/studies/demo/predictions/texture/1of2.npz", "studies_demo"),
        ("work/papers/dwt_swt/predictions/dwt_swt/3of7.npz", "papers_dwt_swt"),
    ],
)
def test_one_target_brings_its_own_extraction_folds_and_training(tmp_path, target, analysis):
    rules = re.findall(r'label = "(\w+)"', dry(tmp_path, target, "--rulegraph"))
    assert {rule for rule in rules if rule.startswith(STAGES)} == {f"extract_{analysis}", "folds", f"train_{analysis}"}
