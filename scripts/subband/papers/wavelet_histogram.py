"""Histograms of five wavelet approximations (article 9571262, 2017), on lung CT and heart MR."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from subband.evaluation.experiment import Pipeline, Task
from subband.evaluation.splits import Holdout, LeaveOneOut
from subband.features.registry import find
from subband.features.sources import ImageFeatures
from subband.papers.declaration import AFTERWARDS, Claim, Grid, Paper, Planner, Trial, preparation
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
WITHOUT_PLE, SORENSEN_2010 = "lung CT without PLE", "Sorensen's own result on the patches"
NOTES = {"heart MR": "The leak's size is partly our sampling of frames."}


@dataclass(frozen=True)
class Reading:
    wavelet: str = "db4"
    neighbours: int = 1
    across_images: bool = False
    frequencies: bool = False
    binning: str = "range"
    lung_window: bool = False  # the paper mentions none
    gain: float = 1


def task(planner: Planner, images: str) -> Task:
    return planner.task(f"{images}, by class", COHORTS[images], CLASSES[images])


def pipeline(reading: Reading, cohort: str, method: str, classifier: str, **changes: Any) -> Pipeline:
    features, reduction = step(METHODS[method]), find(METHODS[method]).reduction
    if method == "proposed":
        settings = {"wavelet": reading.wavelet, "reduce": not reading.across_images, "binning": reading.binning}
        features = step("wavelet_histogram", frequencies=reading.frequencies, **settings | changes)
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
    return Claim(
        SORENSEN_2010, "accuracy", [by_subject], 0.952, headline=True, lead="its baseline, Sorensen 2010", note=note
    )


def splits(
    planner: Planner, reading: Reading, images: str, method: str, classifier: str, **changes: Any
) -> list[Trial]:
    return [trial(planner, reading, images, share, method, classifier, **changes) for share in TEST_SHARES]


def claims_on(planner: Planner, reading: Reading, images: str, classifier: str) -> list[Claim]:
    """What the paper says of each data set: its method is better "in all the cases"."""
    of = partial(splits, planner, reading, images, classifier=classifier)
    versus = partial(Claim, metric="accuracy", trials=of("proposed"), note=NOTES.get(images, ""))
    found = [
        versus(
            beats(images, method, classifier),
            against=of(method),
            ordering=True,
            interpreted=method in INTERPRETED,
            headline=method not in INTERPRETED,
            lead="hearts, over Sorensen" * ((images, method, classifier) == ("heart MR", "Sorensen", "kNN")),
        )
        for method in GAINS[classifier]
    ]
    name, unreduced = f"{images}: one column is as accurate as five, {classifier}", of("proposed", reduce=False)
    found.append(versus(name, published=0, against=unreduced, note="The paper calls the change negligible."))
    for levels in (4, 6):
        name = f"{images}: five levels beat {levels}, {classifier}"
        found.append(versus(name, against=of("proposed", levels=levels), ordering=True, note=""))
    return found


def beats(images: str, method: str, classifier: str) -> str:
    return f"{images}: the proposed method beats {method}, {classifier}"


def lungs_without_ple(planner: Planner, reading: Reading) -> Claim:
    """PLE has two subjects, which is too few for a second answer on all four classes."""
    three = planner.task(WITHOUT_PLE, COHORTS["lung CT"], CLASSES["lung CT"][:3])
    ours, theirs = (
        [planner.trial(three, pipeline(reading, three.cohort, method, "kNN"), Holdout(share)) for share in TEST_SHARES]
        for method in ("proposed", "Sorensen")
    )
    name, note = beats(WITHOUT_PLE, "Sorensen", "kNN"), "On the three classes that have enough subjects."
    return Claim(
        name,
        "accuracy",
        ours,
        against=theirs,
        ordering=True,
        headline=True,
        lead="lungs (no PLE), over Sorensen",
        note=note,
    )


def claims(planner: Planner, reading: Reading) -> list[Claim]:
    def everywhere(method: str, classifier: str) -> list[Trial]:
        return [each for images in COHORTS for each in splits(planner, reading, images, method, classifier)]

    found = [
        Claim(
            f"Mean gain over {method}, {classifier}",
            "accuracy",
            everywhere("proposed", classifier),
            gain,
            against=everywhere(method, classifier),
            interpreted=method in INTERPRETED,
            headline=True,
        )
        for classifier, gains in GAINS.items()
        for method, gain in gains.items()
    ]
    found.append(lungs_without_ple(planner, reading))
    for images, classifier in product(COHORTS, GAINS):
        found += claims_on(planner, reading, images, classifier)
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
    for images, method in (("lung CT", "proposed"), ("heart MR", "proposed"), ("heart MR", "El-Dahshan")):
        alone = splits(planner, reading, images, method, "kNN")
        found.append(
            Claim(f"Control: {images}, {method}, kNN", "accuracy", alone, control=True, note=NOTES.get(images, ""))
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
        "frequencies within each level": {"frequencies": True},
        "histogram of 0..1": {"binning": "unit"},
        "CT in a lung window": {"lung_window": True},
        "intensities 0..255": {"gain": 255},
        "histogram of 0..1, CT in a lung window" + AFTERWARDS: {"binning": "unit", "lung_window": True},
    },
    claims=claims,
)
