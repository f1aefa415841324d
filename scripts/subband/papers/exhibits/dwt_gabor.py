"""The tables and figures of `dwt_gabor`, and what a reader of them must know."""

from functools import partial

import pandas as pd

from subband.features.gabor import FILTERS, responses
from subband.papers.declaration import Exhibit
from subband.papers.dwt_gabor import COHORTS, METHODS, PUBLISHED, grid, grid_4, preparations
from subband.papers.exhibits.literature import with_literature
from subband.papers.lahmiri import (
    normal_label,
)
from subband.papers.measurements import Measurements
from subband.report.drawing import Figure, pictures
from subband.transforms.wavelets import band


def table(metric: str, measured: Measurements) -> pd.DataFrame:
    return measured.table(grid(measured.planner, measured.reading, metric))


def table_5(measured: Measurements) -> pd.DataFrame:
    ours = {"work": "this paper", "features": "DWT-Gabor", "classifier": "SVM"}
    rows = grid(measured.planner, measured.reading, "accuracy")
    return with_literature([(row | ours, cells[METHODS[1]]) for row, cells in rows], measured)


def examples(images: str, measured: Measurements) -> Figure:
    return pictures(measured.examples(COHORTS[images], preparations(measured.reading, images)[0]))


def analysis(label: str, measured: Measurements) -> Figure:
    label = normal_label(measured.planner, "stare") if label == "normal" else label
    shown, image = measured.example("stare", preparations(measured.reading, "retina")[0], label)
    detail = band(image, "HH")
    filtered = {f"f = {f}, {angle}°": each for (f, angle), each in zip(FILTERS, responses(detail), strict=True)}
    return pictures({shown: image, "HH band": detail, "": None, " ": None} | filtered, columns=4)


EXHIBITS = {
    **{
        f"table{number}": Exhibit(f"{metric.capitalize()} by method and level.", partial(table, metric))
        for number, metric in enumerate(PUBLISHED, 1)
    },
    "table4": Exhibit("Gabor filters on the image itself.", lambda e: e.table(grid_4(e.planner, e.reading))),
    "table5": Exhibit("The literature, as the paper quotes it.", table_5),
    "figure1": Exhibit("Brain MR slices.", partial(examples, "brain"), "aanlib"),
    "figure2": Exhibit("Retinas.", partial(examples, "retina"), "stare"),
    "figure3": Exhibit("Mammograms, without their outlines.", partial(examples, "mammograms"), "ddsm"),
    "figure7": Exhibit("A normal retina through the method.", partial(analysis, "normal"), "stare"),
    "figure8": Exhibit("An abnormal retina through the method.", partial(analysis, "circinate"), "stare"),
}
NOTES = (
    "As written, the Gabor frequencies (2, 2.5 and 3 cycles per pixel) alias: at 0 and 90 degrees, f = 2 and "
    "f = 3 are the same plain Gaussian.",
    "The brain counts add up to 59, where the paper says 56.",
    "Table 4 gives 0% sensitivity and 100% specificity on 50 + 50 mammograms. That is an accuracy of 50%, "
    "where the table has 68.03%.",
    "The brain DWT-Gabor columns imply that 13 to 14% of images are abnormal, and the DWT columns 86%: "
    "sensitivity and specificity appear to be swapped.",
)
