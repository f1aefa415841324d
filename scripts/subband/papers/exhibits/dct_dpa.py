"""The tables and figures of `dct_dpa`, and what a reader of them must know."""

from functools import partial
from typing import Any

import pandas as pd

from subband.datasets.mammogram import Stages, stages
from subband.images.preparation import Preparation
from subband.papers import rule
from subband.papers.dct_dpa import FOUR_CLASSIFIERS, ON_ALL, grid_1, grid_2, trial
from subband.papers.declaration import Exhibit
from subband.papers.exhibits.curves import curves
from subband.papers.exhibits.literature import with_literature
from subband.papers.findings import Findings, sentences
from subband.papers.measurements import Measurements
from subband.report.drawing import Figure, confusion_matrices, pictures
from subband.report.pages import number


def table_3(measured: Measurements) -> pd.DataFrame:
    cells = next(c for row, c in grid_2(measured.planner, measured.reading) if tuple(row.values()) == (512, 100))
    headings = {"work": "this paper", "year": "2020", "database": "MIAS", "classes": "2"}
    return with_literature([(headings | {"classifier": n}, c) for n, c in cells.items()], measured)


def _film(measured: Measurements) -> tuple[Any, Stages]:
    """A film that needs flipping if there is one, so that every step shows."""
    films = [(film, stages(film)) for film in measured.examples("mias", Preparation()).values()]
    return max(films, key=lambda pair: pair[1].mirrored)


def figure_2(measured: Measurements) -> Figure:
    film, steps = _film(measured)
    titles = (
        "original",
        "median filtered",
        "thresholded",
        "largest region",
        "chest wall left",
        "muscle removed",
    )
    images = (film, steps.denoised, steps.binary, steps.largest, steps.flipped, steps.cleaned)
    return pictures(dict(zip(titles, images, strict=True)), columns=3, lettered=True)


def figure_3(measured: Measurements) -> Figure:
    steps = _film(measured)[1]
    figure = pictures({"upper-left quadrant": steps.quadrant}, size=4)
    bottom, right = (extent - 1 for extent in steps.triangle.shape)
    axes = figure.axes[0]
    axes.plot([0, right, 0, 0], [0, 0, bottom, 0], color="#E69F00", linewidth=3)
    for letter, x, y in (("A", 0.05, 0.93), ("B", 0.82, 0.93), ("C", 0.05, 0.13)):
        axes.text(x, y, letter, color="#E69F00", size=16, weight="bold", transform=axes.transAxes)
    return figure


def figure_4(measured: Measurements) -> Figure:
    steps = _film(measured)[1]
    inside = steps.quadrant * steps.triangle
    titles = ("quadrant", "triangle", "masked", "muscle removed", "quadrant without muscle")
    images = (steps.quadrant, steps.triangle, inside, inside * ~steps.muscle, steps.quadrant * ~steps.muscle)
    return pictures(dict(zip(titles, images, strict=True)), columns=5, lettered=True, scale=(0, 1))


def figure_5(measured: Measurements) -> Figure:
    steps = _film(measured)[1]
    return pictures({"without muscle": steps.cleaned, "region of interest": steps.profile}, lettered=True)


def accuracy_against(varied: str, fixed: tuple[str, int], label: str, measured: Measurements) -> Figure:
    rows = [pair for pair in grid_2(measured.planner, measured.reading) if pair[0][fixed[0]] == fixed[1]]
    panels = {name: {headings[varied]: cells[name] for headings, cells in rows} for name in FOUR_CLASSIFIERS}
    return curves(panels, measured, label, "accuracy")


def figure_8(measured: Measurements) -> Figure:
    ann = partial(trial, measured.planner, measured.reading, "ANN")
    experiments = {
        "training images": ann(test_from="train").reproduced,
        "test images, paper's protocol": ann().reproduced,
        "test images, leak-free": ann().leak_free,
    }
    results = measured.results
    counts = {title: results.predictions[e].confusion() for title, e in experiments.items() if results.ran(e)}
    return confusion_matrices(counts, ann().task.class_names)


def summary(found: Findings) -> str:
    (lead,) = found.leads
    if lead.survives != rule.LEAKAGE:
        return sentences(found.numbers(), found.reasons())
    cells = [row for row in found.under(ON_ALL) if row.claim.startswith("Table 2")]
    near = sum(abs(row.reproduced - row.published) <= rule.TOLERANCE for row in cells)
    on_all = next(row for row in found.under(ON_ALL) if row.claim == lead.claim)
    return sentences(
        f"{found.numbers()}, or {number(on_all.reproduced)} if the coefficients are selected on all images, which "
        f"brings {near} of Table 2's {len(cells)} cells within {rule.TOLERANCE}",
        f"in section 3's order of steps, test images help to select the coefficients, so the protocol also scores "
        f"{number(lead.shuffled)} on shuffled labels; leak-free it scores {number(lead.leak_free)}",
    )


EXHIBITS = {
    "table1": Exhibit(
        "Four classifiers on 100 coefficients of the 512 corner.",
        lambda e: e.table(grid_1(e.planner, e.reading)),
    ),
    "table2": Exhibit(
        "Accuracy by corner and number of coefficients.", lambda e: e.table(grid_2(e.planner, e.reading))
    ),
    "table3": Exhibit("The literature, as the paper quotes it.", table_3),
    "figure2": Exhibit("The steps of preparation.", figure_2, "mias"),
    "figure3": Exhibit("The triangle in which the muscle is sought.", figure_3, "mias"),
    "figure4": Exhibit("Removal of the pectoral muscle.", figure_4, "mias"),
    "figure5": Exhibit("The region of interest.", figure_5, "mias"),
    "figure6": Exhibit(
        "Accuracy against the corner's size, with 100 coefficients.",
        partial(accuracy_against, "corner", ("coefficients", 100), "side of the DCT corner"),
    ),
    "figure7": Exhibit(
        "Accuracy against the number of coefficients, in the 512 corner.",
        partial(accuracy_against, "coefficients", ("corner", 512), "coefficients kept"),
    ),
    "figure8": Exhibit(
        "The ANN's confusion matrices, summed over runs. Ours has no validation set; leak-free takes that panel.",
        figure_8,
    ),
}
NOTES = (
    "Section 3 of the paper computes discriminant power on 50 + 50 images and then splits them into training "
    "and test sets, so most test labels take part in choosing the coefficients. Section 2.2.2 speaks of "
    "training images. We follow section 3, and run section 2.2.2 as an alternative reading.",
    "The paper leaves the muscle's seed point and tolerance open. Ours come from a curve fitted to the muscle's "
    "edge, in a quadrant that starts at the chest wall. Muscle below the triangle stays, as in the paper.",
    "MIAS has 63 benign and 52 malignant images, where the paper counts 61 and 54. It uses 113; we use all 115.",
    "The paper's definitions swap false negatives and false positives. We use the usual ones.",
    "Naive Bayes has an accuracy of 96.7% in Table 1 and 97.6% in Table 2, for the same setting.",
)
