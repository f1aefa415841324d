"""Histograms of five wavelet approximations (article 9571262, 2017), on lung CT and heart MR."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from subband.evaluation.experiment import Pipeline, Task
from subband.evaluation.splits import Holdout, LeaveOneOut
from subband.features.registry import find
from subband.features.sources import ImageFeatures
from subband.papers.declaration import Claim, Grid, Paper, Planner, Trial, preparation
from subband.step import step

COHORTS = {"lung CT": "emphysema_slices", "heart MR": "sunnybrook"}
CLASSES = {"lung CT": ("NT", "CLE", "PSE", "PLE"), "heart MR": ("N", "HF-I", "HF-NI", "HYP")}
PUBLISHED_SIZES = {"lung CT": (115, 39), "heart MR": (180, 49)}  # images, subjects
METHODS = {
    "proposed": "wavelet_histogram",
    "El-Dahshan": "el_dahshan",
    "Saritha": "saritha",
    "Sorensen": "sorensen",
}
INTERPRETED = ("El-Dahshan", "Saritha")
TEST_SHARES = (0.25, 0.2, 0.15)
GAINS = {
    "kNN": {"El-Dahshan": 0.033, "Saritha": 0.1275, "Sorensen": 0.1375},
    "ANN": {"El-Dahshan": 0.0622, "Saritha": 0.139, "Sorensen": 0.141},
}


@dataclass(frozen=True)
class Reading:
    wavelet: str = "db4"
    neighbours: int = 1
    across_images: bool = False
    binning: str = "range"
    lung_window: bool = False  # the paper mentions none
    gain: float = 1


def task(planner: Planner, images: str) -> Task:
    return planner.task(f"{images}, by class", COHORTS[images], CLASSES[images])


def pipeline(reading: Reading, cohort: str, method: str, classifier: str, **changes: Any) -> Pipeline:
    features, reduction = step(METHODS[method]), find(METHODS[method]).reduction
    if method == "proposed":
        settings = {"wavelet": reading.wavelet, "reduce": not reading.across_images, "binning": reading.binning}
        features = step("wavelet_histogram", **settings | changes)
        reduction = step("pca", components=5) if reading.across_images else None
    neighbours = step("knn_intersection" if method == "Sorensen" else "knn", k=reading.neighbours)
    prepared = preparation(cohort, gain=reading.gain if method == "proposed" else 1)
    if cohort == COHORTS["lung CT"] and not reading.lung_window:
        prepared = replace(prepared, cleanup="")
    if classifier == "ANN":
        return Pipeline((ImageFeatures(features, prepared),), step("ann"), reduction)
    return Pipeline((ImageFeatures(features, prepared),), neighbours, reduction, scaled=False)


def trial(
    planner: Planner, reading: Reading, images: str, share: float, method: str, classifier: str, **changes: Any
) -> Trial:
    return planner.trial(
        task(planner, images), pipeline(reading, COHORTS[images], method, classifier, **changes), Holdout(share)
    )


def grid(planner: Planner, reading: Reading, share: float, metric: str = "accuracy") -> Grid:
    return [
        (
            {"images": images, "classifier": classifier},
            {
                method: Claim("", metric, [trial(planner, reading, images, share, method, classifier)])
                for method in METHODS
            },
        )
        for images in COHORTS
        for classifier in GAINS
    ]


def sorensen_2010(planner: Planner, reading: Reading) -> Claim:
    patches = planner.task("emphysema patches, by class", "emphysema_patches", CLASSES["lung CT"][:3])
    # The original works on Hounsfield units as they are, in the central 31 x 31 pixels.
    prepared = preparation(patches.cohort, cleanup="", region_size=31)
    source = ImageFeatures(step("sorensen"), prepared)
    original = replace(pipeline(reading, patches.cohort, "Sorensen", "kNN"), features=(source,))
    by_subject = planner.trial(patches, original, LeaveOneOut(by_patient=True), runs=1)
    note = "From Sorensen et al. 2010, whose protocol is already leak-free."
    return Claim("Sorensen's own result on the patches", "accuracy", [by_subject], 0.952, headline=True, note=note)


def claims(planner: Planner, reading: Reading) -> list[Claim]:
    def everywhere(method: str, classifier: str, **changes: Any) -> list[Trial]:
        return [
            trial(planner, reading, images, share, method, classifier, **changes)
            for images in COHORTS
            for share in TEST_SHARES
        ]

    found = []
    for classifier, gains in GAINS.items():
        proposed = everywhere("proposed", classifier)
        for method, gain in gains.items():
            versus = partial(Claim, metric="accuracy", trials=proposed, against=everywhere(method, classifier))
            versus = partial(versus, interpreted=method in INTERPRETED)
            found.append(versus(f"Mean gain over {method}, {classifier}", published=gain, headline=True))
            found.append(versus(f"The proposed method beats {method}, {classifier}", ordering=True))
        name, unreduced = (
            f"One column is as accurate as five, {classifier}",
            everywhere("proposed", classifier, reduce=False),
        )
        found.append(
            Claim(name, "accuracy", proposed, 0, against=unreduced, note="The paper calls the change negligible.")
        )
        for levels in (4, 6):
            other = everywhere("proposed", classifier, levels=levels)
            found.append(
                Claim(
                    f"Five levels beat {levels}, {classifier}",
                    "accuracy",
                    proposed,
                    against=other,
                    ordering=True,
                )
            )
    for slower, faster in (("El-Dahshan", "proposed"), ("proposed", "Saritha"), ("proposed", "Sorensen")):
        found.append(
            Claim(
                f"Table 5: {slower} takes longer than {faster}",
                "seconds_per_run",
                everywhere(slower, "kNN"),
                against=everywhere(faster, "kNN"),
                ordering=True,
                interpreted=slower in INTERPRETED or faster in INTERPRETED,
            )
        )
    return [*found, sorensen_2010(planner, reading)]


PAPER = Paper(
    title="Histograms of five wavelet approximations",
    citation="Applied Computational Intelligence and Soft Computing 2017, article 9571262",
    datasets=("emphysema", "sunnybrook"),
    reading=Reading(),
    alternatives={
        "db2 wavelet": {"wavelet": "db2"},
        "k = 3": {"neighbours": 3},
        "k = 5": {"neighbours": 5},
        "PPCA across training images": {"across_images": True},
        "histogram of 0..1": {"binning": "unit"},
        "CT in a lung window": {"lung_window": True},
        "intensities 0..255": {"gain": 255},
    },
    claims=claims,
)
