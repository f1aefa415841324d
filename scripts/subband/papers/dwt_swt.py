"""Rajkumar and Raju 2011: the largest DWT and SWT coefficients with class core vectors, on MIAS regions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

from subband.evaluation.experiment import Pipeline, Task, each_alone
from subband.evaluation.splits import Holdout
from subband.features.sources import ImageFeatures
from subband.papers.declaration import AFTERWARDS, Claim, Grid, Paper, Planner, Trial, preparation
from subband.step import step

TESTED = {"normal": 98, "benign": 38, "malignant": 26}
TRANSFORMS, DISTANCES = ("dwt", "swt"), ("euclidean", "braycurtis")
DISTANCE_NAMES = {"euclidean": "Euclidean", "braycurtis": "Bray-Curtis"}
DAUBECHIES = ("db4", "db8", "db16")
WAVELETS, FRACTIONS = (*DAUBECHIES, "haar", "bior2.8"), (0.25, 0.5, 0.75, 1.0)
# The figures in the prose: (transform, distance, class or "" for all, wavelets, fraction, percent).
# Where it names no wavelet or fraction, we take db8 and 50%; where it names several, their mean.
PROSE = (
    ("dwt", "euclidean", "", ("db8",), 0.5, 83),
    ("swt", "euclidean", "", ("db8",), 0.5, 76),
    ("swt", "braycurtis", "", ("db8",), 0.5, 72),
    ("dwt", "euclidean", "normal", (*DAUBECHIES, "haar"), 0.5, 76),
    ("dwt", "braycurtis", "normal", (*DAUBECHIES, "haar"), 0.5, 74),
    ("dwt", "braycurtis", "benign", WAVELETS, 0.5, 100),
    ("dwt", "euclidean", "benign", (*DAUBECHIES, "haar"), 0.5, 100),
    ("dwt", "euclidean", "benign", ("db8", "db16"), 0.25, 100),
    ("dwt", "euclidean", "malignant", WAVELETS, 0.75, 88),
    ("dwt", "euclidean", "malignant", ("db8",), 0.75, 88),
    ("dwt", "braycurtis", "malignant", ("db8",), 0.75, 85),
    ("swt", "euclidean", "normal", (*DAUBECHIES, "bior2.8"), 0.5, 80),
    ("swt", "braycurtis", "normal", (*DAUBECHIES, "bior2.8"), 0.5, 79),
    ("swt", "euclidean", "benign", ("bior2.8",), 0.25, 79),
    ("swt", "braycurtis", "benign", ("bior2.8",), 0.25, 76),
    ("swt", "euclidean", "malignant", ("db16",), 1.0, 65),
    ("swt", "braycurtis", "malignant", ("haar",), 1.0, 65),
)


@dataclass(frozen=True)
class Reading:
    side: int = 128
    coefficients: str = "sorted"
    test_from: str = "rest"
    gain: float = 1


def main_task(planner: Planner) -> Task:
    return planner.task("normal, benign or malignant", "mias_regions", tuple(TESTED))


def trial(
    planner: Planner, reading: Reading, task: Task, transform: str, distance: str, wavelet: str, fraction: float
) -> Trial:
    features = step(
        "dwt_swt",
        transform=transform,
        wavelet=wavelet,
        fraction=fraction,
        coefficients=reading.coefficients,
        side=reading.side,
    )
    prepared = preparation(task.cohort, region_size=reading.side, gain=reading.gain)
    pipeline = Pipeline((ImageFeatures(features, prepared),), step("class_core", distance=distance), scaled=False)
    counts = tuple(TESTED.values()) if task.class_names == list(TESTED) else ()
    return planner.trial(task, pipeline, Holdout(0.9, counts, reading.test_from))


def grid(planner: Planner, reading: Reading, transform: str, distance: str) -> Grid:
    task, rows = main_task(planner), []
    metrics = {name: f"recall of {name}" for name in task.class_names} | {"all": "accuracy"}
    for wavelet, fraction in product(WAVELETS, FRACTIONS):
        trials = [trial(planner, reading, task, transform, distance, wavelet, fraction)]
        cells = {column: Claim("", metric, trials) for column, metric in metrics.items()}
        rows.append(({"wavelet": wavelet, "kept": f"{fraction:.0%}"}, cells))
    return rows


def claims(planner: Planner, reading: Reading) -> list[Claim]:
    task = main_task(planner)

    def trials(
        transforms: Sequence[str] = TRANSFORMS,
        distances: Sequence[str] = DISTANCES,
        wavelets: Sequence[str] = WAVELETS,
        fractions: Sequence[float] = FRACTIONS,
    ) -> list[Trial]:
        return [trial(planner, reading, task, *each) for each in product(transforms, distances, wavelets, fractions)]

    found: list[Claim] = []
    for transform, distance, label, wavelets, fraction, percent in PROSE:
        setting = f"{transform.upper()}, {DISTANCE_NAMES[distance]}, {'/'.join(wavelets)} at {fraction:.0%}"
        metric = f"recall of {label}" if label else "accuracy"
        these = trials([transform], [distance], wavelets, [fraction])
        lead = "three classes of mammogram" * (not found)
        found.append(Claim(f"{setting}: {metric}", metric, these, percent / 100, headline=not label, lead=lead))

    dwt, swt = trials(["dwt"]), trials(["swt"])
    beats = partial(Claim, ordering=True, note="A mean over the settings of Tables 1 to 4.")
    found += [
        beats("DWT beats SWT", "accuracy", dwt, against=swt),
        beats("DWT beats SWT on benign regions", "recall of benign", dwt, against=swt),
        beats("DWT beats SWT on malignant regions", "recall of malignant", dwt, against=swt),
        beats("SWT beats DWT on normal regions", "recall of normal", swt, against=dwt),
        beats(
            "Euclidean beats Bray-Curtis",
            "accuracy",
            trials(distances=DISTANCES[:1]),
            against=trials(distances=DISTANCES[1:]),
        ),
        beats(
            "The other wavelets beat Haar on benign regions",
            "recall of benign",
            trials(wavelets=[*DAUBECHIES, "bior2.8"]),
            against=trials(wavelets=["haar"]),
        ),
    ]
    if not planner.is_own("mias_positions"):
        position = Task("centre against lesion site", "mias_positions", each_alone("centre", "lesion_site"))
        control = [trial(planner, reading, position, "dwt", "euclidean", "db8", 0.5)]
        note = "On normal films alone: the film's centre against a lesion's position. Chance is 0.5."
        found.append(Claim("Control: position alone", "accuracy", control, control=True, note=note))
    return found


PAPER = Paper(
    title="DWT against SWT with class core vectors",
    citation="Rajkumar and Raju 2011, Int. J. Machine Intelligence 3(4), doi:10.9735/0975-2927.3.4.310-317",
    datasets=("mias",),
    reading=Reading(),
    alternatives={
        "regions of 124 px": {"side": 124},
        "all four bands": {"coefficients": "all_bands"},
        "coefficients kept in place": {"coefficients": "in_place"},
        "test images drawn from all": {"test_from": "all"},
        "intensities 0..255": {"gain": 255},
        "in place, and tested on all" + AFTERWARDS: {"coefficients": "in_place", "test_from": "all"},
    },
    claims=claims,
)
