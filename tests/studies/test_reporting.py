"""What a manuscript needs beyond the answer: clinical columns, subgroups, the cohort, and why it works."""

import numpy as np
import pandas as pd
import pytest

from commands import save, write_sheet
from pictures import LABELS, tissue
from subband import InputError
from subband.evaluation.training import fit_experiment
from subband.features.families import family_of, in_words, table_families
from subband.images.preparation import prepare, read_sample
from subband.studies.description import cohort_table, flow
from subband.studies.evidence import evidence_map
from subband.studies.explanation import explain
from subband.studies.results_text import results_paragraph
from whole_study import study_of


def clinic(path, in_images=1.0, in_age=0.0, count=160):
    """A feature table whose columns `glcm_0` and `glcm_1` may tell the class, as may the age."""
    rng, ill = np.random.default_rng(0), np.arange(count) % 2
    names = [f"{kind}_{n}" for kind in ("glcm", "firstorder") for n in range(15)]
    table = pd.DataFrame(
        rng.normal(size=(count, 30)) + 1.5 * in_images * ill[:, None] * (np.arange(30) < 2), columns=names
    )
    table.assign(
        ID=[f"case{n}" for n in range(count)],
        label=np.array(LABELS)[ill],
        Age=np.where(np.arange(count) % 20, rng.normal(50 + 10 * in_age * ill, 8).round(), np.nan),
        sex=rng.choice(["f", "m"], count),
        hospital=rng.choice(["north", "south", "west"], count),
    ).to_csv(path / "table.csv", index=False)
    return path / "table.csv"


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    return study_of(clinic(folder, in_age=1), folder, covariates=["age", "sex"], repeats=1)


def gains(studied):
    rows = studied.outcome.conclusion.clinical_differences
    return {(row.features, row.other_features): row for row in rows if row.metric == "auc"}


def test_images_and_clinical_columns_that_each_tell_something_add_up(both):
    assert gains(both)["best+clinical", "clinical"].low > 0
    assert gains(both)["best+clinical", "best"].value > 0
    assert "So the other features add to them" in both.said
    assert "Age" not in both.model().table_columns


def test_a_covariate_is_no_feature_of_a_table(tmp_path):
    studied = study_of(clinic(tmp_path, in_images=0, in_age=1), tmp_path, covariates=["Age"], repeats=1)
    assert studied.answer.verdict == "no_signal"
    assert gains(studied)["best", "clinical"].high < 0
    assert "are not shown to add" in studied.said
    with pytest.raises(InputError, match="no column 'weight'"):
        study_of(tmp_path / "table.csv", tmp_path, covariates=["weight"])


def test_subgroups_part_the_cohort_and_each_site_is_also_held_out(both):
    rows = pd.DataFrame(map(vars, both.outcome.conclusion.subgroups)).query("metric == 'auc'")
    assert set(rows.groupby(["column", "protocol"])["n_images"].sum().drop("Age")) == {160}
    assert rows.query("protocol == 'leave_one_site_out'")["subgroup"].tolist() == ["north", "south", "west"]
    assert len(rows.query("column == 'Age'")) == 3  # those of unknown age are all healthy
    assert rows["value"].min() > 0.75


def test_the_cohort_is_described_by_class(both):
    table = cohort_table(both.outcome.cohort, ["age", "sex"]).set_index(["characteristic", "value"])
    assert table.loc["Age", "unknown"].tolist() == ["8", "8", "0"]
    healthy, ill = (float(cell.split()[0]) for cell in table.loc["Age", "median (quartiles)"].iloc[1:])
    assert ill - healthy == pytest.approx(10, abs=4)


def test_the_features_that_carry_the_result_are_named(both):
    plan = both.outcome.plan
    explanation = explain(plan, plan.candidates[0], both.features)
    first = explanation.families[0]
    assert (first.title, first.share > 0.9) == ("co-occurrence (GLCM)", True)
    assert {(each.column, each.highest_in) for each in first.features[:2]} == {("glcm_0", "ill"), ("glcm_1", "ill")}
    assert first.features[0].auc > 0.75 > first.features[2].auc
    text = results_paragraph(both.outcome, explanation)
    assert all(word in text for word in ("within sites", "PPV", "Brier", "slope", "each site held out", "GLCM"))


def test_one_site_can_be_the_test_set(tmp_path):
    studied = study_of(clinic(tmp_path), tmp_path, test_site="west", repeats=1)
    west = int((pd.read_csv(tmp_path / "table.csv")["hospital"] == "west").sum())
    assert (studied.answer.verdict, studied.scores.loc[0, "protocol"]) == ("signal", "held_out")
    assert [stage[1] for stage in flow(studied.outcome.cohort, 0, False)] == [160, 160 - west, west]
    with pytest.raises(InputError, match="no site 'east'"):
        study_of(tmp_path / "table.csv", tmp_path, test_site="east")


@pytest.mark.parametrize("shift", [0, 0.15, 0.3, 0.45])
def test_the_words_never_set_test_and_interval_against_each_other(tmp_path, shift):
    answer = study_of(clinic(tmp_path, shift, count=50), tmp_path, audit=False, repeats=1, trust_ids=True).answer
    if answer.verdict == "signal":
        assert answer.p <= 0.05
        assert ("how well is still open" in answer.text) == (answer.low <= 0.5)
    else:
        assert answer.low <= 0.5


def test_the_map_finds_a_planted_lesion(tmp_path):
    rng, listed, (y, x) = np.random.default_rng(0), [], np.mgrid[:96, :96]
    centres = rng.uniform(14, 82, (46, 2))
    for n, (row, column) in enumerate(centres):
        lesion = 70 * np.exp(-((y - row) ** 2 + (x - column) ** 2) / 40)
        background = np.block([[tissue(rng, contrast=12) for _ in range(2)] for _ in range(2)])
        save(tmp_path / f"{n}.png", (background + n % 2 * lesion).clip(0, 255).astype(np.uint8))
        listed.append({"image": f"{n}.png", "label": LABELS[n % 2], "patient": n, "split": ("train", "test")[n >= 36]})
    studied = study_of(write_sheet(tmp_path / "sheet.csv", listed), tmp_path, repeats=1, audit=False)
    plan = studied.outcome.plan
    estimator, (source,) = fit_experiment(plan.candidates[0], studied.features, 0), plan.candidates[0].pipeline.features
    for sample in (each for each in studied.outcome.cohort.samples if (each.split, each.label) == ("test", "ill")):
        scan = prepare(read_sample(sample), sample, source.preparation)
        falls = evidence_map(
            scan, lambda scans: np.log(estimator.predict_proba(np.array([*map(source.extract, scans)]))[:, 1])
        )
        assert falls[tuple(centres[int(sample.image[:-4])].astype(int))] >= np.quantile(falls, 0.88)
    assert len(explain(plan, plan.candidates[0], studied.features).maps) == 4


def test_columns_have_families_and_words():
    column = "texture_label_2_red_green_scale1_peak_dark_line"
    assert family_of("texture", column) == "texture of the colours"
    assert in_words(column) == "label 2: red-against-green peak dark line, at a fine scale"
    assert family_of("hh", "hh_mean") == "hh"
    assert set(table_families([f"{kind}.{n}" for kind in "ab" for n in range(20)])) == {
        f"columns named {k}..." for k in "ab"
    }
