"""The chart that several papers share: a score against a setting, under each protocol."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from subband.papers.declaration import COLUMNS, Claim
from subband.papers.measurements import Measurements
from subband.report.drawing import SOURCES, Figure, legend_above, new_figure


def curves(
    panels: Mapping[str, Mapping[Any, Claim]], measured: Measurements, across: str, upward: str, rows: int = 1
) -> Figure:
    """Each panel maps the values of a setting to the claim measured there."""
    figure = new_figure(10, 0.6 + 2.6 * rows)
    grid = figure.subplots(rows, len(panels) // rows, sharex=True, sharey=True, squeeze=False)
    for axes, (title, claims) in zip(grid.flat, panels.items(), strict=True):
        places = range(len(claims))
        published = [claim.published for claim in claims.values()]
        if None not in published:
            axes.plot(places, published, **SOURCES["published"])
        for column in COLUMNS:
            value, low, high = np.transpose([measured.estimate(claim, column) for claim in claims.values()])
            axes.plot(places, value, **SOURCES[column])
            if column == "leak_free":
                axes.fill_between(
                    places,
                    low,
                    high,
                    color=SOURCES[column]["color"],
                    alpha=0.13,
                    linewidth=0,
                    label="its 95% interval",
                )
        axes.set(title=title, ylim=(0, 1.04), xlabel=across, ylabel=upward)
        axes.set_xticks(places, [str(setting) for setting in claims])
        axes.label_outer()
    legend_above(figure, grid[0, 0])
    return figure
