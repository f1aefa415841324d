"""Studies of feature tables."""

import numpy as np
import pandas as pd
import pytest

from commands import headline, rows, subband
from subband import InputError
from whole_study import labels_for, study_of


def table(count=60, shift=1.2, seed=0):
    rng, outcome = np.random.default_rng(seed), np.arange(count) % 2
    values = rng.normal(size=(count, 12)) + shift * outcome[:, None] * (np.arange(12) < 5)
    values[rng.random(values.shape) < 0.05] = np.nan
    return pd.DataFrame(values).add_prefix("glcm_").assign(ID=[f"case{seed}x{n}" for n in range(count)], label=outcome)


def written(frame, path):
    frame.to_csv(path, index=False)
    return path


def test_a_table_with_gaps_runs_and_predicts_from_the_command_line(tmp_path):
    three = pd.concat([table(), table(9, seed=1).assign(label=2), table(9, seed=2).assign(label=3)])
    sheet = written(three.rename(columns={"label": "Outcome"}), tmp_path / "table.csv")
    subband("run", sheet, "--out", tmp_path / "out", "--column", "label=Outcome", "--classes", "0+2,1")
    assert headline(tmp_path / "out") > 0.7
    assert {row["label"] for row in rows(tmp_path / "out/samples.csv")} == {"0+2", "1"}
    assert list(rows(tmp_path / "out/features.csv")[0])[3:] == [f"glcm_{n}" for n in range(12)]
    new = table(20, seed=3).drop(columns="label").iloc[:, ::-1]
    new.iloc[-1, 1:] = 1000
    subband("predict", tmp_path / "out", written(new, tmp_path / "new.csv"), "--out", tmp_path / "labels.csv")
    *labels, foreign = (row["predicted"] for row in rows(tmp_path / "labels.csv"))
    assert foreign == ""
    assert np.mean([label == ("0+2", "1")[n % 2] for n, label in enumerate(labels)]) > 0.7


def test_a_column_that_restates_the_label_is_no_feature(tmp_path):
    frame = table(shift=0).assign(grade=lambda each: 3 * each["label"] + np.arange(60) // 30)
    studied = study_of(written(frame, tmp_path / "table.csv"), tmp_path)
    assert studied.answer.verdict == "no_signal"
    assert "The column grade gives the label away" in studied.said
    with pytest.raises(InputError, match="no column 'glcm_3'"):
        labels_for(studied.model(), written(frame.drop(columns="glcm_3"), tmp_path / "new.csv"))


def test_one_measurement_that_parts_the_classes_is_named(tmp_path):
    frame = table(shift=0).assign(days_survived=lambda each: 900 * each["label"] + 100 * each["glcm_0"].fillna(0))
    answer = study_of(written(frame, tmp_path / "table.csv"), tmp_path).answer
    assert answer.explained_by == ["days_survived"]


def test_faint_patients_without_ids_seldom_pass_for_a_signal(tmp_path):
    verdicts, groups = [], np.repeat(np.arange(30), 3)
    for rng in map(np.random.default_rng, range(8)):
        values = rng.normal(size=(30, 25))[groups] + rng.normal(size=(90, 25))
        frame = pd.DataFrame(values @ rng.normal(size=(25, 100))).add_prefix("f").assign(label=groups % 2)
        verdicts.append(study_of(written(frame, tmp_path / "table.csv"), tmp_path, repeats=1).answer.verdict)
    assert verdicts.count("signal") <= 1
