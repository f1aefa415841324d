from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cohorts import SETTINGS, cohort_of
from subband.cohorts.labels import healthy_label
from subband.datasets.registry import dataset
from subband.evaluation.metrics import Estimate
from subband.images.preparation import Preparation
from subband.papers.declaration import Claim, Planner
from subband.papers.planning import PAPERS, PaperAnalysis, alternative_claims
from subband.papers.verdicts import verdict
from subband.report.tables import write_csv, write_latex
from subband.step import step

CLAIM = Claim("claim", "accuracy", (), published=0.9)
FAR, NEAR, WIDE = Estimate(0.6, 0.5, 0.7), Estimate(0.86, 0.85, 0.87), Estimate(0.8, 0.7, 0.91)
LEAK, NO_LEAK = Estimate(0.3, 0.01, 0.5), Estimate(0.1, -0.01, 0.2)


@pytest.mark.parametrize(
    ("claim", "reproduced", "inflation", "alternatives", "own", "patients", "expected"),
    [
        (CLAIM, Estimate(*[np.nan] * 3), LEAK, [], True, 0, "not run"),
        (replace(CLAIM, interpreted=True), NEAR, LEAK, [], True, 2, "own cohort"),
        (replace(CLAIM, interpreted=True), NEAR, LEAK, [], False, 2, "interpreted"),
        (CLAIM, NEAR, LEAK, [], False, 4, "too few patients"),
        (CLAIM, NEAR, LEAK, [], False, 5, "inflated by leakage"),
        (CLAIM, NEAR, NO_LEAK, [], False, 5, "reproduced"),
        (CLAIM, WIDE, NO_LEAK, [], False, 5, "reproduced"),
        (CLAIM, FAR, NO_LEAK, [FAR, NEAR], False, 5, "depends on reading"),
        (CLAIM, FAR, NO_LEAK, [FAR], False, 5, "not reproduced on this cohort"),
        (Claim("", "", (), ordering=True), LEAK, NO_LEAK, [], False, 5, "reproduced"),
        (Claim("", "", (), ordering=True), NO_LEAK, NO_LEAK, [], False, 5, "not reproduced on this cohort"),
    ],
)
def test_the_first_verdict_that_applies_wins(claim, reproduced, inflation, alternatives, own, patients, expected):
    assert verdict(claim, reproduced, inflation, alternatives, own, patients) == expected


@pytest.mark.parametrize("name", PAPERS)
def test_every_alternative_reading_changes_a_headline_claim(name):
    paper = PaperAnalysis(name, SETTINGS).paper
    forms = alternative_claims(paper, Planner(SETTINGS, {})).values()
    assert {reading for each in forms for reading in each} == set(paper.alternatives)


@pytest.mark.parametrize("name", PAPERS)
def test_an_own_sheet_with_other_classes_runs_on_those(name):
    analysis, own = PaperAnalysis(name, SETTINGS), cohort_of(["Ill", "Healthy"] * 9, own=True)
    cohorts = {cohort: own for each in analysis.datasets for cohort in dataset(each).cohorts}
    plan = analysis.plan(cohorts).as_far_as(cohorts)
    assert {frozenset(design.task.class_of) for design in plan.designs} == {frozenset(own.images_by_label)}
    foreseen = {each.folder for each in analysis.outline().experiments}
    assert {each.folder for each in plan.experiments} <= foreseen


@pytest.mark.parametrize("name", PAPERS)
def test_every_experiment_has_a_place_of_its_own(name):
    analysis = PaperAnalysis(name, SETTINGS)
    experiments = analysis.outline().experiments
    assert len({each.name for each in experiments}) == len(experiments)


@pytest.mark.parametrize(
    "labels",
    [
        ("cancer", "non_cancer"),
        ("glioma", "notumor"),
        ("nodule", "normal"),
        ("COVID", "non-COVID"),
        ("abnormal", "Normal"),
        ("malignant", "benign"),
        ("benign", "normal"),
        ("Parasitized", "Uninfected"),
        ("mel", "nv"),
        ("DR", "NoDR"),
        ("non-benign", "benign"),
    ],
)
def test_the_healthy_class_is_recognised(labels):
    assert healthy_label(labels) == healthy_label(labels[::-1]) == labels[1]


def test_equal_recipes_are_spelt_alike_and_so_share_a_cache_key():
    assert repr(Preparation(gain=1, window=(0, 9))) == repr(Preparation(window=(0.0, 9.0)))
    assert repr(step("gabor", tau=4)) == repr(step("gabor", tau=4.0))


def test_text_stays_text_in_spreadsheets_and_latex(tmp_path):
    write_csv(tmp_path / "table.csv", pd.DataFrame({"=a": ["=1+1", "@x", "-1", "-"], "b": [-0.25, np.nan, -1e-9, 1]}))
    assert (tmp_path / "table.csv").read_text().split() == ["'=a,b", "'=1+1,-0.25", "'@x,", "-1,0", "-,1"]
    write_latex(tmp_path / "table.tex", pd.DataFrame([{"a_b & 5%": "$x^$", "<b>": 0.5}]))
    text = (tmp_path / "table.tex").read_text()
    assert r"a\_b \& 5\% & \textless{}b\textgreater{} \\" in text
    assert r"\$x\textasciicircum{}\$ & 0.500 \\" in text
