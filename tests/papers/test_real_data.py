import pytest

from commands import rows, snakemake


def test_the_dct_paper_scores_as_well_on_shuffled_labels_and_chance_leak_free(real_data, tmp_path):
    snakemake(tmp_path, "results/papers/dct_dpa/claims.csv", data_dir=real_data("mias").parent)
    for name in ("SVM", "NB", "ANN"):
        (claim,) = rows(tmp_path / "results/papers/dct_dpa/claims.csv", claim=f"Table 1: {name} accuracy")
        assert float(claim["reproduced"]) > 0.87
        assert float(claim["shuffled"]) == pytest.approx(float(claim["reproduced"]), abs=0.06)
        assert 0.4 < float(claim["leak_free"]) < 0.6
        assert claim["matched"] != "no"
        assert (claim["survives"], claim["verdict"]) == ("leakage", "inflated by leakage")


def test_an_own_cohort_runs_on_its_own_classes_and_gets_no_verdict(real_data, tmp_path):
    target = "results/papers/dwt_dwt/claims.csv"
    snakemake(tmp_path, target, data_dir=real_data("stare").parent, draws=2, shuffles=2)
    verdicts = {(row["task"].removeprefix("normal against "), row["verdict"]) for row in rows(tmp_path / target)}
    assert verdicts == {
        *((label, "not run") for label in ("microaneurysm", "exudate")),
        *((label, "own cohort") for label in ("drusen", "diabetic_retinopathy")),
    }
