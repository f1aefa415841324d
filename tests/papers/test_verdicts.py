from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cohorts import SETTINGS, cohort_of, features_of, pipeline, task_of
from subband.cohorts.labels import healthy_label
from subband.datasets.registry import dataset
from subband.evaluation.experiment import Plan
from subband.evaluation.metrics import Estimate
from subband.evaluation.splits import Holdout, LeaveOneOut
from subband.evaluation.training import evaluate
from subband.images.preparation import Preparation
from subband.papers import rule
from subband.papers.declaration import RUNNING, Claim, Planner
from subband.papers.measurements import Measurements
from subband.papers.planning import PAPERS, PaperAnalysis, alternative_claims
from subband.report.tables import write_csv, write_latex
from subband.step import step

CLAIM = Claim("claim", "accuracy", (), published=0.9)
GAIN = Claim("gain", "accuracy", (), published=0.02, against=["another method"])
BEATS = replace(GAIN, published=None, ordering=True)
FAR, NEAR, WIDE = Estimate(0.6, 0.5, 0.7), Estimate(0.86, 0.85, 0.87), Estimate(0.8, 0.7, 0.91)
CLEAR, UNCLEAR, LOSS = Estimate(0.05, 0.01, 0.1), Estimate(0.02, -0.01, 0.1), Estimate(-0.01, -0.1, 0.1)
SOUND = rule.Checks(fewest_patients=5, leaks=False, beats_chance=True, leak_free=NEAR)


@pytest.mark.parametrize(
    ("claim", "runs", "interval", "expected"),
    [
        (CLAIM, NEAR, NEAR, True),
        (CLAIM, WIDE, FAR, True),
        (CLAIM, FAR, WIDE, False),
        (GAIN, UNCLEAR, UNCLEAR, True),
        (GAIN, LOSS, LOSS, False),
        (replace(GAIN, published=0), LOSS, LOSS, True),
        (BEATS, UNCLEAR, CLEAR, True),
        (BEATS, CLEAR, UNCLEAR, False),
    ],
)
def test_when_a_number_is_matched(claim, runs, interval, expected):
    assert rule.agrees(claim, runs, interval) == expected


@pytest.mark.parametrize(
    ("claim", "obstacle", "reading", "checks", "expected"),
    [
        (CLAIM, "own cohort", "default", {"leaks": True}, ("not testable", "not testable", "own cohort")),
        (CLAIM, "", "default", {"leaks": True, "fewest_patients": 4}, ("yes", "not testable", "too few patients")),
        (CLAIM, "", "file", {"leaks": True}, ("under another reading", "leakage", "inflated by leakage")),
        (BEATS, "", "", {"leaks": True}, ("no", "leakage", "not reproduced on this cohort")),
        (CLAIM, "", "file", {"beats_chance": False}, ("under another reading", "artefact", "artefact of the files")),
        (CLAIM, "", "default", {"beats_chance": False}, ("yes", "no signal", "matched, but no signal")),
        (CLAIM, "", "", {"leak_free": FAR}, ("no", "smaller", "not reproduced on this cohort")),
        (GAIN, "", "default", {"leak_free": UNCLEAR}, ("yes", "smaller", "matched, but smaller")),
        (GAIN, "", "other", {"leak_free": CLEAR}, ("under another reading", "yes", "depends on reading")),
        (CLAIM, "", "default", {}, ("yes", "yes", "reproduced")),
    ],
)
def test_the_first_answer_that_applies_wins(claim, obstacle, reading, checks, expected):
    answers = (
        rule.matched(obstacle, reading),
        rule.survives(claim, obstacle, reading == "file", SOUND._replace(**checks)),
    )
    assert (*answers, rule.verdict(claim, obstacle, *answers)) == expected


def measure(features, cohort, splitter):
    """One trial on a table of features, and what was measured."""
    settings = replace(SETTINGS, draws=3)
    trial = Planner(settings, {}).trial(task_of(cohort), pipeline("knn"), splitter)
    results = evaluate(Plan(tuple(vars(trial).values()), 0), features_of(features, cohort))
    return trial, Measurements(PaperAnalysis("dwt_dwt", settings), results)


@pytest.mark.parametrize(("signature", "signal", "expected"), [(5, 0, (True, False)), (0, 2, (False, True))])
def test_a_patients_signature_is_a_leak_and_a_class_signal_is_none(signature, signal, expected):
    rng, patients = np.random.default_rng(0), np.repeat(range(30), 6)
    features = (
        rng.normal(size=(180, 8)) + signature * rng.normal(size=(30, 8))[patients] + signal * (patients % 2)[:, None]
    )
    trial, measured = measure(features, cohort_of(patients % 2, patients), Holdout(0.25))
    assert (measured.leaks([trial]), measured.beats_chance([trial], "leak_free")) == expected


def test_a_running_accuracy_is_the_mean_of_the_accuracies_so_far():
    labels = np.arange(20) % 2
    trial, measured = measure(np.random.default_rng(0).normal(size=(20, 3)), cohort_of(labels), LeaveOneOut(False))
    tested = measured.results.predictions[trial.reproduced][np.arange(20)]
    right = np.concatenate([tested.predicted[labels == label] == label for label in (0, 1)])
    expected = np.mean(np.cumsum(right) / np.arange(1, 21))
    assert expected != pytest.approx(right.mean())
    assert measured.single_runs(Claim("", RUNNING, [trial])) == pytest.approx((expected,) * 3)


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
