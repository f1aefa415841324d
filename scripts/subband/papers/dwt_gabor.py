"""Lahmiri and Boukadoum 2013: Gabor filters on the HH wavelet band, on mammograms, retinas and brains."""

from dataclasses import dataclass, replace
from functools import partial

from subband.evaluation.experiment import Pipeline, Task
from subband.evaluation.splits import KFold, LeaveOneOut
from subband.features.sources import ImageFeatures
from subband.images.preparation import Preparation
from subband.papers.declaration import AFTERWARDS, Claim, Grid, Paper, Planner, Trial, preparation
from subband.papers.lahmiri import (
    SHARED_ALTERNATIVES,
    normal_against,
    own_abnormal_labels,
    retina_preparation,
)
from subband.step import Step, step

COHORTS = {"mammograms": "ddsm", "retina": "stare", "brain": "aanlib"}
PLURALS = {"mammograms": "mammograms", "retina": "retinas", "brain": "brains"}
NORMALS = {"mammograms": 50, "retina": 23, "brain": 7}
ABNORMAL = {
    "mammograms": {"cancer": 50},
    "retina": {"microaneurysm": 24, "circinate": 22},
    "brain": {"alzheimer": 9, "glioma": 13, "herpes": 8, "carcinoma": 8, "multiple_sclerosis": 14},
}
METHODS = ("DWT level 1", "DWT-Gabor level 1", "DWT level 2", "DWT-Gabor level 2")
# Tables 1 to 3, as (percent, standard deviation) in the order of METHODS.
PUBLISHED: dict[str, dict[str, tuple[tuple[float, float | None], ...]]] = {
    "accuracy": {
        "mammograms": ((95.98, 0.04), (96.67, 0.05), (89.13, 0.01), (91.09, 0.05)),
        "retina": ((74.69, 0.05), (100, None), (90.98, 0.03), (100, None)),
        "brain": ((87.80, 0), (97.36, 0.02), (85.76, 0), (91.18, 0.04)),
    },
    "specificity": {
        "mammograms": ((97.81, 0.02), (100, None), (88.85, 0.05), (92.09, 0.06)),
        "retina": ((6.81, 0.04), (100, None), (2.32, 0.10), (100, None)),
        "brain": ((21.55, 0.01), (99.58, 0.01), (0, None), (97.24, 0.01)),
    },
    "sensitivity": {
        "mammograms": ((94.14, 0.06), (93.33, 0.06), (90.29, 0.039), (89.78, 0.04)),
        "retina": ((100, None),) * 4,
        "brain": ((93.84, 0), (82.51, 0.16), (100, None), (53.84, 0.23)),
    },
}
TABLE_4 = {"mammograms": (68.03, 0.01), "retina": (50, 0), "brain": (86.61, 0.03)}
ORDERINGS = (
    ("DWT-Gabor level 1", "DWT level 1"),
    ("DWT-Gabor level 2", "DWT level 2"),
    ("DWT-Gabor level 1", "Gabor"),
    ("DWT level 1", "Gabor"),
    ("DWT-Gabor level 1", "DWT-Gabor level 2"),
    ("DWT level 1", "DWT level 2"),
)
SECONDS = {"mammograms": (0.17, 0.32), "retina": (0.15, 0.35), "brain": (0.19, 0.31)}
INDICES = "subband.datasets.palette:indices"
AS_MATLAB, AS_INDICES = "palette indices, histogram of 0..1" + AFTERWARDS, "palette indices" + AFTERWARDS
INPAINTED = "lesion outlines removed"


@dataclass(frozen=True)
class Reading:
    tau: float = 4
    frequency: str = "cycles"
    pooled: bool = True
    thumbnails: str = ""  # what is done to a mammogram before the paper's protocol
    thumbnail_binning: str = ""  # if not that of the other images
    channel: str = "luma"
    gain: float = 1
    binning: str = "range"


def tasks(planner: Planner, reading: Reading, images: str) -> list[Task]:
    cohort, sizes = COHORTS[images], ABNORMAL[images]
    usual = round(sum(sizes.values()) / len(sizes))
    sizes = {label: sizes.get(label, usual) for label in own_abnormal_labels(planner, cohort)} or sizes
    if reading.pooled or len(sizes) == 1:
        return [normal_against("abnormal", planner, cohort, NORMALS[images], sizes)]
    return [normal_against(label, planner, cohort, NORMALS[images], {label: size}) for label, size in sizes.items()]


def preparations(reading: Reading, images: str) -> tuple[Preparation, Preparation]:
    """For the paper's protocol, and for the leak-free one: there, mammograms lose their outlines and film labels."""
    if images == "mammograms":
        sound = preparation("ddsm", resize=(171, 364), gain=reading.gain)
        return replace(sound, cleanup=reading.thumbnails), sound
    if images == "retina":
        return (retina_preparation(reading.channel, reading.gain),) * 2
    return (preparation("aanlib", resize=(256, 256), gain=reading.gain),) * 2


def features(reading: Reading, images: str, method: str) -> Step:
    is_thumbnail = images == "mammograms"
    bank = {"tau": reading.tau if is_thumbnail else None, "frequency": reading.frequency}
    binning = reading.thumbnail_binning * is_thumbnail or reading.binning
    if method == "Gabor":
        return step("gabor", binning=binning, **bank)
    on_band = partial(step, level=int(method[-1]), binning=binning)
    return on_band("dwt_gabor", **bank) if "Gabor" in method else on_band("hh")


def trials(planner: Planner, reading: Reading, images: str, method: str) -> list[Trial]:
    published, sound = (
        Pipeline((ImageFeatures(features(reading, images, method), each),), step("svm_poly"))
        for each in preparations(reading, images)
    )
    splitter = LeaveOneOut(by_patient=False) if images == "brain" else KFold(10, by_patient=False)
    made = [planner.trial(task, published, splitter) for task in tasks(planner, reading, images)]
    return [replace(trial, leak_free=replace(trial.leak_free, pipeline=sound)) for trial in made]


def grid(planner: Planner, reading: Reading, metric: str) -> Grid:
    def cell(images: str, method: str, percent: float, deviation: float | None) -> Claim:
        name = f"Table {list(PUBLISHED).index(metric) + 1}: {images}, {method}, {metric}"
        headline = (metric, method) == ("accuracy", METHODS[1])
        these, lead = trials(planner, reading, images, method), PLURALS[images] * headline
        return Claim(name, metric, these, percent / 100, deviation, headline=headline, lead=lead)

    return [
        (
            {"images": images},
            {method: cell(images, method, *pair) for method, pair in zip(METHODS, row, strict=True)},
        )
        for images, row in PUBLISHED[metric].items()
    ]


def grid_4(planner: Planner, reading: Reading) -> Grid:
    def cell(images: str, metric: str, percent: float, deviation: float | None) -> Claim:
        name = f"Table 4: {images}, Gabor alone, {metric}"
        return Claim(name, metric, trials(planner, reading, images, "Gabor"), percent / 100, deviation)

    return [
        (
            {"images": images},
            {m: cell(images, m, *pair) for m, pair in zip(PUBLISHED, (accuracy, (100, None), (0, None)), strict=True)},
        )
        for images, accuracy in TABLE_4.items()
    ]


def claims(planner: Planner, reading: Reading) -> list[Claim]:
    grids = [*(grid(planner, reading, metric) for metric in PUBLISHED), grid_4(planner, reading)]
    found = [claim for rows in grids for _, cells in rows for claim in cells.values()]
    for images in COHORTS:
        of = {method: trials(planner, reading, images, method) for method in (*METHODS, "Gabor")}
        for metric, table in PUBLISHED.items():
            for plain, hybrid in ((0, 1), (2, 3)):
                gain = round(table[images][hybrid][0] - table[images][plain][0], 2) / 100
                name = f"{images}: {metric} gained by {METHODS[hybrid]} over DWT"
                found.append(Claim(name, metric, of[METHODS[hybrid]], gain, against=of[METHODS[plain]]))
        for better, worse in ORDERINGS:
            name = f"{images}: {better} beats {worse}"
            found.append(Claim(name, "accuracy", of[better], against=of[worse], ordering=True))
        for method, seconds in zip(METHODS[:2], SECONDS[images], strict=True):
            found.append(Claim(f"Section 5: {images}, {method}, time", "seconds_per_image", of[method], seconds))
    return found


PAPER = Paper(
    title="Gabor filters on the HH wavelet band",
    citation="Lahmiri and Boukadoum 2013, Journal of Medical Engineering, doi:10.1155/2013/104684",
    datasets=tuple(COHORTS.values()),
    reading=Reading(),
    alternatives={
        "tau = 2 px": {"tau": 2},
        "tau = 8 px": {"tau": 8},
        "f is a wavelength": {"frequency": "wavelength"},
        "each pathology apart": {"pooled": False},
        INPAINTED: {"thumbnails": "subband.datasets.outlines:without_outlines"},
        **SHARED_ALTERNATIVES,
        AS_INDICES: {"thumbnails": INDICES},
        AS_MATLAB: {"thumbnails": INDICES, "thumbnail_binning": "unit"},
    },
    claims=claims,
    throughout=(AS_MATLAB,),
    of_files=(AS_INDICES, AS_MATLAB),
)
