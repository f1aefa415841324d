"""A competent plain script for a study: the same features, calibrated classifiers and folds, on ordinary library calls.

usage: plain_study.py IMAGES PREDICTIONS.csv CORES, where the folds are read from Subband's predictions.
It does less than `subband run`: no checks, audit, split by image, intervals, report or saved model.
"""

import sys
from functools import partial

import cv2
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from plain import PLAIN
from plain_texture import texture
from subband.arrays import Array
from subband.models.intensity_bins import IntensityBins

METHODS = {"texture": texture} | PLAIN
REDUCTIONS = {"dct_dpa": [SelectKBest(k=100)], "el_dahshan": [PCA(7)], "sorensen": [IntensityBins()]}
CLASSIFIERS = {
    "logistic": LogisticRegression(C=0.01, max_iter=300, class_weight="balanced"),
    "svm": SVC(class_weight="balanced"),
}


def describe(path: str, methods: list[str]) -> list[Array]:
    cv2.setNumThreads(1)
    image = np.asarray(cv2.imread(path, cv2.IMREAD_GRAYSCALE), np.float32) / 255
    return [np.asarray(METHODS[name](image), np.float32) for name in methods]


def main(images: str, predictions: str, cores: int) -> None:
    table = pd.read_csv(predictions)
    methods = list(table.features.unique())
    folds = table.groupby(["image", "label", "repeat"]).fold.first().unstack().reset_index("label")
    vectors = Parallel(cores)(delayed(describe)(f"{images}/{image}", methods) for image in folds.index)
    labels = folds.pop("label").to_numpy()
    classes, sizes = np.unique(labels, return_counts=True)
    for name, features in zip(methods, zip(*vectors, strict=True), strict=True):
        for classifier in table.classifier.unique():
            model = make_pipeline(*REDUCTIONS.get(name, []), StandardScaler(), CLASSIFIERS[classifier])
            model = CalibratedClassifierCV(model, cv=3, ensemble=False)
            splits = [PredefinedSplit(folds[repeat]) for repeat in folds]
            ask = partial(cross_val_predict, model, np.array(features), labels, n_jobs=cores, method="predict_proba")
            predicted = [classes[(ask(cv=cv) / sizes).argmax(axis=1)] for cv in splits]
            print(name, classifier, np.mean([balanced_accuracy_score(labels, each) for each in predicted]))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
