"""Benhassine et al. 2020: DCT coefficients chosen by discriminant power, on the MIAS mammograms."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from subband.evaluation.experiment import Pipeline
from subband.evaluation.splits import Holdout
from subband.features.sources import ImageFeatures
from subband.papers.declaration import Claim, Grid, Paper, Planner, Trial, preparation
from subband.step import step

FOUR_CLASSIFIERS = ("ANN", "SVM", "NB", "KNN")
CORNERS, COUNTS = (128, 256, 512, 1024), (60, 80, 100)
METRICS = ("sensitivity", "specificity", "accuracy")
TABLE_1 = {
    "KNN": (91.05, 82.67, 87.3),
    "NB": (97.9, 97.3, 96.7),
    "SVM": (99.5, 98.1, 98.8),
    "ANN": (100,) * 3,
}
TABLE_2 = {
    (128, 60): (95.6, 86.76, 90.6, 77.9),
    (128, 80): (96.5, 90.3, 92.3, 78.5),
    (128, 100): (98.2, 94.7, 92.6, 79.7),
    (256, 60): (98.2, 91.2, 93.2, 75.0),
    (256, 80): (97.3, 91.7, 95.3, 75.8),
    (256, 100): (98.2, 93.8, 93.8, 76.1),
    (512, 60): (98.2, 92.1, 93.8, 77.0),
    (512, 80): (99.1, 97.3, 97.3, 79.1),
    (512, 100): (100, 98.8, 97.6, 87.3),
    (1024, 60): (98.2, 92.6, 93.1, 82.6),
    (1024, 80): (96.5, 88.5, 93.2, 83.5),
    (1024, 100): (97.3, 91.7, 94.1, 85.6),
}
ON_ALL = "selection on all images"


@dataclass(frozen=True)
class Reading:
    selection: Literal["train", "all"] | int = 50
    svm: str = "svm_linear"
    neighbours: int = 5
    scaled: tuple[str, ...] = ("ANN", "SVM")
    gain: float = 1


def trial(
    planner: Planner, reading: Reading, name: str, corner: int = 512, count: int = 100, test_from: str = "rest"
) -> Trial:
    classifier = {
        "ANN": step("ann"),
        "SVM": step(reading.svm),
        "NB": step("naive_bayes"),
        "KNN": step("knn", k=reading.neighbours),
    }[name]
    pipeline = Pipeline(
        (ImageFeatures(step("dct_dpa", corner=corner), preparation("mias", gain=reading.gain)),),
        classifier,
        step("discriminant_power", count=count),
        scaled=name in reading.scaled,
    )
    task = planner.task("benign against malignant", "mias", ("benign", "malignant"))
    return planner.trial(task, pipeline, Holdout(0.3, test_from=test_from), runs=10, selection=reading.selection)


def grid_1(planner: Planner, reading: Reading) -> Grid:
    def cell(name: str, metric: str, percent: float) -> Claim:
        trials = [trial(planner, reading, name)]
        lead = "benign against malignant" * ((name, metric) == ("ANN", "accuracy"))
        return Claim(
            f"Table 1: {name} {metric}", metric, trials, percent / 100, headline=metric == "accuracy", lead=lead
        )

    return [
        (
            {"classifier": name},
            {metric: cell(name, metric, p) for metric, p in zip(METRICS, row, strict=True)},
        )
        for name, row in TABLE_1.items()
    ]


def grid_2(planner: Planner, reading: Reading) -> Grid:
    def cell(name: str, corner: int, count: int, percent: float) -> Claim:
        title = f"Table 2: {name}, corner {corner}, {count} coefficients"
        return Claim(title, "accuracy", [trial(planner, reading, name, corner, count)], percent / 100)

    return [
        (
            {"corner": corner, "coefficients": count},
            {name: cell(name, corner, count, p) for name, p in zip(FOUR_CLASSIFIERS, row, strict=True)},
        )
        for (corner, count), row in TABLE_2.items()
    ]


def claims(planner: Planner, reading: Reading) -> list[Claim]:
    def all_four(corners: tuple[int, ...], counts: tuple[int, ...]) -> list[Trial]:
        return [trial(planner, reading, name, c, n) for name in FOUR_CLASSIFIERS for c in corners for n in counts]

    beats = partial(Claim, metric="accuracy", trials=all_four((512,), (100,)), ordering=True)
    return [
        *(claim for grid in (grid_1, grid_2) for _, cells in grid(planner, reading) for claim in cells.values()),
        beats("A corner of 512 beats the other sizes", against=all_four((128, 256, 1024), (100,))),
        beats("100 coefficients beat 60 and 80", against=all_four((512,), (60, 80))),
        beats(
            "Selection on 50 + 50 images beats 30 + 30",
            against=[trial(planner, replace(reading, selection=30), name) for name in FOUR_CLASSIFIERS],
            note="The paper does not say which other numbers it tried.",
        ),
        Claim("ANN on its training images", "accuracy", [trial(planner, reading, "ANN", test_from="train")]),
    ]


PAPER = Paper(
    title="DCT coefficients by discriminant power",
    citation="Benhassine, Boukaache and Boudjehem 2020, IntechOpen, doi:10.5772/intechopen.94026",
    datasets=("mias",),
    reading=Reading(),
    alternatives={
        ON_ALL: {"selection": "all"},
        "selection on training images only": {"selection": "train"},
        "RBF kernel": {"svm": "svm"},
        "k = 1": {"neighbours": 1},
        "k = 3": {"neighbours": 3},
        "kNN on standardised features": {"scaled": ("ANN", "SVM", "KNN")},
        "intensities 0..255": {"gain": 255},
    },
    claims=claims,
    throughout=(ON_ALL,),
)
