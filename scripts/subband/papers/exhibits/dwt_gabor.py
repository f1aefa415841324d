"""The tables and figures of `dwt_gabor`, and what a reader of them must know."""

from functools import partial

import numpy as np
import pandas as pd

from subband.datasets import palette
from subband.features.gabor import FILTERS, responses
from subband.images.preparation import Preparation, prepared_picture
from subband.papers import rule
from subband.papers.declaration import Exhibit
from subband.papers.dwt_gabor import COHORTS, INDICES, METHODS, PUBLISHED, grid, grid_4, preparations
from subband.papers.exhibits.literature import with_literature
from subband.papers.findings import Findings, sentences
from subband.papers.lahmiri import SVM_NOTE, normal_label
from subband.papers.measurements import Measurements
from subband.report.drawing import Figure, draw_picture, new_figure, notice, pictures
from subband.report.pages import number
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


def palettes(measured: Measurements) -> Figure:
    """Each class's median GIF as shown and as stored, and how far the two agree in all of them."""
    by_label = palette.orders_by_label(measured.results.cohorts["ddsm"].samples)
    if not by_label:
        return notice("None of these images is a GIF.")
    figure = new_figure(9, 3.1 * len(by_label))
    grid = figure.subplots(len(by_label), 3, width_ratios=(1, 1, 2.4), squeeze=False)
    for (shown, stored, spread), (label, orders) in zip(grid, by_label.items(), strict=True):
        sample = sorted(orders, key=orders.__getitem__)[len(orders) // 2]
        draw_picture(shown, prepared_picture(sample, Preparation()), f"{label}: grey levels")
        draw_picture(stored, prepared_picture(sample, Preparation(cleanup=INDICES)), f"{label}: palette indices")
        spread.hist(list(orders.values()), np.linspace(-1, 1, 21))
        title = f"{label}: the index follows the grey level in {palette.in_order(orders.values())}"
        spread.set(title=title, xlabel="correlation of index and grey level", ylabel="images", ylim=(0, len(orders)))
    return figure


def summary(found: Findings) -> str:
    mammograms, known = found.leads[0], {}
    if mammograms.survives == rule.ARTEFACT:
        orders = palette.orders_by_label(found.cohorts["ddsm"].samples)
        cancers, normals = (palette.in_order(orders.get(label, {}).values()) for label in ("cancer", "normal"))
        known[mammograms.lead] = (
            "we found afterwards that reading the mammograms' GIFs as palette indices, as MATLAB does, is enough for "
            f"{number(mammograms.under_reading)}, because the index follows the grey level in {cancers} cancers "
            f"and {normals} normals"
        )
    return sentences(found.numbers(), found.reasons(known))


EXHIBITS = {
    **{
        f"table{number}": Exhibit(f"{metric.capitalize()} by method and level.", partial(table, metric))
        for number, metric in enumerate(PUBLISHED, 1)
    },
    "table4": Exhibit("Gabor filters on the image itself.", lambda e: e.table(grid_4(e.planner, e.reading))),
    "table5": Exhibit("The literature, as the paper quotes it.", table_5),
    "figure1": Exhibit("Brain MR slices.", partial(examples, "brain"), "aanlib"),
    "figure2": Exhibit("Retinas.", partial(examples, "retina"), "stare"),
    "figure3": Exhibit("Mammograms, as the paper's protocol takes them.", partial(examples, "mammograms"), "ddsm"),
    "figure7": Exhibit("A normal retina through the method.", partial(analysis, "normal"), "stare"),
    "figure8": Exhibit("An abnormal retina through the method.", partial(analysis, "circinate"), "stare"),
    "figure_palette": Exhibit(
        "A GIF holds indices into a palette, and MATLAB's imread returns the indices. Where the palette is out of "
        "order, they look like noise, which any high-pass filter detects.",
        palettes,
        "ddsm",
    ),
}
NOTES = (
    SVM_NOTE,
    "The authors used MATLAB, but we know neither their files nor how they read them. The palette reading shows what "
    "is enough to get their numbers, and not what they did. Leak-free runs see the grey breast alone.",
    "As written, the Gabor frequencies (2, 2.5 and 3 cycles per pixel) alias: at 0 and 90 degrees, f = 2 and "
    "f = 3 are the same plain Gaussian.",
    "The brain counts add up to 59, where the paper says 56. Of those, 88% are abnormal, which is about the accuracy "
    "published for DWT alone and for Gabor alone.",
    "Table 4 gives 0% sensitivity and 100% specificity on 50 + 50 mammograms. That is an accuracy of 50%, "
    "where the table has 68.03%. Its rows for mammograms and retinas would fit if exchanged.",
    "The retinas' 100% sensitivity with 2.32% specificity is an accuracy of 67.4%, where Table 1 has 90.98%.",
    "The brain DWT-Gabor columns imply that 13 to 14% of images are abnormal, and the DWT columns 86%: "
    "sensitivity and specificity appear to be swapped.",
)
