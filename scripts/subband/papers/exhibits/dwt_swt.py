"""The tables and figures of `dwt_swt`, and what a reader of them must know."""

from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from subband.papers import rule
from subband.papers.declaration import Claim, Exhibit
from subband.papers.dwt_swt import DISTANCE_NAMES, DISTANCES, TRANSFORMS, WAVELETS, grid
from subband.papers.exhibits.curves import curves
from subband.papers.findings import Findings, sentences
from subband.papers.measurements import Measurements
from subband.report.drawing import Figure


def table(transform: str, distance: str, measured: Measurements) -> pd.DataFrame:
    return measured.table(grid(measured.planner, measured.reading, transform, distance))


def recall_curves(wavelet: str, measured: Measurements) -> Figure:
    panels: dict[str, dict[Any, Claim]] = {}
    for transform in TRANSFORMS:
        for headings, cells in grid(measured.planner, measured.reading, transform, "euclidean"):
            for column, claim in cells.items() if headings["wavelet"] == wavelet else ():
                panels.setdefault(f"{transform.upper()}, {wavelet}: {column}", {})[headings["kept"]] = claim
    return curves(panels, measured, "coefficients kept", "share classed rightly", rows=2)


def summary(found: Findings) -> str:
    is_unexplained = found.leads[0].matched == rule.NO and found.leads[0].survives != rule.LEAKAGE
    return sentences(found.numbers(), "we found no cause for the gap: " * is_unexplained + found.reasons())


EXHIBITS = {
    **{
        f"table{number}": Exhibit(
            f"Share classed rightly: {transform.upper()}, {DISTANCE_NAMES[distance]} distance.",
            partial(table, transform, distance),
        )
        for number, (transform, distance) in enumerate(product(TRANSFORMS, DISTANCES), 1)
    },
    **{
        f"figure{number}": Exhibit(f"The {wavelet} wavelet, by Euclidean distance.", partial(recall_curves, wavelet))
        for number, wavelet in enumerate(WAVELETS, 3)
    },
}
NOTES = (
    "Our copy of the text lacks the tables' cells, so the claims are the figures in its prose. Where it names "
    "no wavelet or fraction, we take db8 and 50%.",
    "Normal regions are cut at the film's centre and lesions where they lie, so position alone may tell them apart. "
    "Our control measures that.",
    "Nothing in this protocol is fitted on test images. Leak-free cores are means of far more images, which moves "
    "hits from one class to another.",
    "The paper gives the regions' side as 128 px in one place and 124 px in another.",
    "The published 83% is what its best rates for each class add up to (76% of 98, 100% of 38 and 88% of 26), "
    "and the prose gives those for different fractions.",
)
