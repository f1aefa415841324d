"""The comparison's heat map, and its accuracy against extraction time."""

from collections.abc import Sequence

import numpy as np

from subband.comparison.planning import DEFAULT
from subband.comparison.scoring import MEAN, SHUFFLED, ScoreRow, by_entry
from subband.papers.declaration import COPY, OWN
from subband.report.drawing import BLUE, GREY, ORANGE, Figure, new_figure
from subband.report.pages import number


def heat_map(rows: Sequence[ScoreRow]) -> Figure:
    """Shaded by the share of the way from chance to perfect, since cohorts differ in their number of classes."""
    grid = by_entry(rows)
    columns = next(iter(grid.values()))
    value, chance = (
        np.array([[getattr(row, key) for row in cells.values()] for cells in grid.values()])
        for key in ("value", "chance")
    )
    above = (value - chance) / (1 - chance)
    figure = new_figure(3.6 + 0.72 * len(columns), 1.4 + 0.25 * len(grid))
    axes = figure.add_subplot(xlabel="cohort", ylabel="method")
    shading = axes.imshow(above, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), score in np.ndenumerate(value):
        colour = "white" if above[row, column] > 0.55 else "black"
        axes.text(column, row, number(score), ha="center", va="center", color=colour, size=8)
    headings = [
        "\n".join(title.removesuffix(OWN).removesuffix(COPY).replace(",", "").split())
        + ("" if row.role == MEAN else f"\n({row.role})")
        + "\nown cohort" * title.endswith(OWN)
        + "\ncopy" * title.endswith(COPY)
        for title, row in columns.items()
    ]
    axes.set_xticks(range(len(columns)), headings, size=7.5)
    axes.set_yticks(range(len(grid)), list(grid))
    axes.set_title("Balanced accuracy, leak-free")
    figure.colorbar(shading, label="share of the way from chance to perfect", shrink=0.6)
    return figure


def speed_chart(rows: Sequence[ScoreRow]) -> Figure:
    """Each method with its better classifier. The marks are numbered, since names would collide."""
    best: dict[str, ScoreRow] = {}
    for cells in by_entry(rows).values():
        row = cells.get(MEAN) or next(iter(cells.values()))
        if row.ms_per_image and row.features != SHUFFLED[0]:
            best.setdefault(row.features, row)
    figure = new_figure(8, 4.6)
    axes = figure.add_subplot(
        xscale="log", xlabel="extraction time (ms per image, one thread)", ylabel="mean balanced accuracy"
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    for place, (name, row) in enumerate(best.items(), 1):
        colour = BLUE if name == DEFAULT else ORANGE if "embedding" in name else GREY
        point = (row.ms_per_image, row.value)
        axes.vlines(point[0], row.low, row.high, color=colour, linewidth=0.8)
        axes.plot(*point, "o", color=colour, markersize=12, label=f"{place}  {name}")
        axes.text(*point, str(place), color="white", size=7, weight="bold", ha="center", va="center")
    axes.axhline(row.chance, color=GREY, linestyle=":", label="chance")
    figure.legend(loc="outside right center", markerscale=0.5)
    return figure
