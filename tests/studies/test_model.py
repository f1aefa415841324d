import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import skops.io

from commands import picture, rows, save, write_sheet, write_study
from subband import InputError, extract
from subband.evaluation.training import Rows, fit_whole
from subband.features.registry import probe_image
from subband.images.preparation import Preparation
from subband.step import step
from subband.studies.model import Model, load_model, save_model
from subband.studies.options import USER_CLASSIFIERS
from subband.studies.prediction import cohort_for, predict
from subband.studies.study import calibrated, pipeline_of

RNG = np.random.default_rng(0)
PICTURES = [picture(RNG, blur) for blur in (0.5, 1.5) * 10]
PREPARATION = Preparation(window=(0, 255), resize=(48, 48))
STORED = Path(__file__).parent / "stored"


def model_of(method="hh", classifier="logistic"):
    pipeline = calibrated(pipeline_of([step(method)], PREPARATION, step(classifier)))
    features = np.array([extract(method, each) for each in PICTURES])
    estimator = fit_whole(pipeline, Rows(features, np.arange(20)), np.arange(20) % 2, 0)
    probe = extract(method, probe_image())
    return Model(
        ["fine", "coarse"], PREPARATION, (step(method),), estimator, False, False, ["8-bit"], [48, 48], probe
    ), features


@pytest.mark.parametrize(
    ("method", "classifier"),
    [
        *(("hh", name) for name in USER_CLASSIFIERS),
        *((name, "logistic") for name in ("dct_dpa", "el_dahshan", "sorensen")),
    ],
)
def test_every_fitted_step_survives_saving(tmp_path, method, classifier):
    model, features = model_of(method, classifier)
    save_model(tmp_path / "model.skops", model)
    loaded = load_model(tmp_path / "model.skops")
    assert (loaded.preparation, loaded.features) == (model.preparation, model.features)
    assert loaded.estimator.predict_proba(features) == pytest.approx(model.estimator.predict_proba(features), abs=1e-4)


def test_a_model_of_format_1_still_opens_and_predicts(tmp_path):
    for number, blur in enumerate((0.5, 1.5)):
        save(tmp_path / f"{number}.png", picture(np.random.default_rng(7), blur))
    model = load_model(STORED / "format1.skops")
    assert predict(model, cohort_for(model, tmp_path, 1)[0])["predicted"].tolist() == ["fine", "coarse"]


@pytest.mark.parametrize(("name", "source"), [("format1_mask", ""), ("format1_region", "regions.csv")])
def test_models_of_format_1_with_masks_regions_and_windows_give_the_scores_that_they_gave(tmp_path, name, source):
    listed, rng, (y, x) = write_study(tmp_path, patients=6, views=1), np.random.default_rng(0), np.mgrid[:48, :48]
    for row in listed:
        row |= {"x": 20, "y": 40, "size": 32, "mask": row["image"].replace(".png", "_mask.png")}
        save(tmp_path / row["mask"], (np.hypot(y - 22, x - 25) < rng.uniform(12, 20)).astype(np.uint8))
    write_sheet(tmp_path / "regions.csv", listed)
    model = load_model(STORED / f"{name}.skops")
    scores = predict(model, cohort_for(model, tmp_path / source, 1)[0])["score_fine"]
    assert scores.tolist() == pytest.approx(
        [float(row["score_fine"]) for row in rows(STORED / f"{name}.csv")], abs=1e-4
    )


class Foreign:
    pass


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda _: pickle.dumps({"format": 1}), "not a Subband model"),
        (lambda whole: whole[: len(whole) // 2], "damaged"),
        (lambda _: skops.io.dumps({"format": 1, "estimator": Foreign()}), "Untrusted types"),
        (lambda _: skops.io.dumps({"format": 3}), "Upgrade Subband"),
    ],
)
def test_a_foreign_or_damaged_file_is_refused(tmp_path, content, cause):
    path = tmp_path / "model.skops"
    save_model(path, model_of()[0])
    path.write_bytes(content(path.read_bytes()))
    with pytest.raises(InputError, match=cause):
        load_model(path)


def test_a_forest_that_points_outside_itself_is_refused(tmp_path):
    model = model_of(classifier="forest")[0]
    model.estimator[-1].classifier.estimators_[0].tree_.children_left[0] = 10**6
    save_model(tmp_path / "model.skops", model)
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "model.skops")


def test_a_model_whose_features_have_changed_is_refused(tmp_path):
    model = model_of()[0]
    save_model(tmp_path / "model.skops", replace(model, probe=model.probe * 1.1))
    with pytest.raises(InputError, match="has changed"):
        load_model(tmp_path / "model.skops")


def test_two_cores_predict_as_one_does(tmp_path):
    for number in range(70):
        save(tmp_path / f"{number}.png", PICTURES[number % 20])
    model = model_of()[0]
    one, two = (predict(model, cohort_for(model, tmp_path, cores)[0]) for cores in (1, 2))
    assert one.equals(two)


def test_images_of_another_size_get_a_warning(tmp_path):
    save(tmp_path / "same.png", PICTURES[0])
    assert cohort_for(model_of()[0], tmp_path, 1)[1] == []
    save(tmp_path / "large.png", picture(RNG, 1, side=100))
    assert "such as large.png" in cohort_for(model_of()[0], tmp_path, 1)[1][0]


def test_images_unlike_the_training_ones_get_no_label(tmp_path):
    model = model_of()[0]
    np.save(tmp_path / "hounsfield.npy", PICTURES[0].astype(np.int16) - 1000)
    (row,) = predict(model, cohort_for(model, tmp_path, 1)[0]).itertuples()
    assert (row.predicted, row.reason[:23]) == ("", "another intensity scale")
    with pytest.raises(InputError, match="trained with regions"):
        cohort_for(replace(model, with_regions=True, scales=["own units"]), tmp_path, 1)
