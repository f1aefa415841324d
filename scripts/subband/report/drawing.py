"""The look of every figure, and the pieces that figures are made of."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from math import ceil
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np

from subband.arrays import Array
from subband.files import atomic

# Matplotlib is imported only to draw: the Snakefile reads modules that use this one.
Figure = Any
Axes = Any

# Okabe and Ito's colour-blind-safe palette. Marks differ in shape too.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
GREY = "#777777"
DPI = 130
SOURCES: dict[str, dict[str, Any]] = {
    "published": {"label": "published", "color": "black", "marker": "D", "markerfacecolor": "white"},
    "reproduced": {"label": "paper's protocol", "color": ORANGE, "marker": "s"},
    "leak_free": {"label": "leak-free", "color": BLUE, "marker": "o"},
    "shuffled": {
        "label": "paper's protocol, shuffled labels",
        "color": GREY,
        "marker": "x",
        "linestyle": ":",
    },
}
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.markersize": 5.5,
    "text.parse_math": False,  # a label such as $x^$ is text
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "subband",
    "pdf.fonttype": 42,
}


def new_figure(width: float, height: float) -> Figure:
    """Sizes are in inches."""
    import matplotlib.figure

    matplotlib.rcParams.update(STYLE)
    return matplotlib.figure.Figure((width, height), layout="constrained")


def save_figure(figure: Figure, *paths: str | Path) -> None:
    """In the format of each suffix, without a date."""
    undated = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
    for path in map(Path, paths):
        with atomic(path) as scratch:
            figure.savefig(scratch, dpi=DPI, metadata=undated.get(path.suffix))
        figure.set_layout_engine("none")  # laid out once, for all formats


def png_bytes(figure: Figure) -> bytes:
    figure.savefig(stream := BytesIO(), dpi=DPI, format="png")
    return stream.getvalue()


def notice(text: str) -> Figure:
    """Stands in the place of a figure that there is no data for."""
    figure = new_figure(5, 0.5)
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure


def legend_above(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5)


def draw_picture(axes: Axes, image: Array, title: str, scale: tuple[float, float] | None = None) -> None:
    low, high = scale or (image.min(), np.percentile(image.astype(np.float32), 99.7))  # a few bright pixels darken MR
    axes.imshow(image.astype(np.float32), cmap="gray", vmin=low, vmax=high)
    axes.set_title(title.replace("_", " "))
    axes.set_axis_off()


def pictures(
    images: Mapping[str, Array | None],
    columns: int = 5,
    lettered: bool = False,
    size: float = 2.3,
    scale: tuple[float, float] | None = None,
) -> Figure:
    """Grey images by title, each over its own range unless there is a `scale`. None leaves a gap."""
    columns = min(columns, len(images))
    rows = ceil(len(images) / columns)
    figure = new_figure(size * columns, (size + 0.25) * rows)
    for place, (title, image) in enumerate(images.items()):
        if image is not None:
            heading = f"({ascii_lowercase[place]}) {title}" if lettered else title
            draw_picture(figure.add_subplot(rows, columns, place + 1), image, heading, scale)
    return figure


def draw_mesh(axes: Axes, values: Array, title: str, height: str) -> None:
    rows, columns = np.indices(values.shape)
    axes.plot_surface(columns, rows, values, cmap="viridis", linewidth=0, rasterized=True)
    axes.set(title=title, xlabel="column", ylabel="row", zlabel=height)
    axes.locator_params(nbins=4)
    axes.set_box_aspect(None, zoom=0.85)


def confusion_matrices(counts: Mapping[str, Array], classes: Sequence[str]) -> Figure:
    """Each matrix is (true class, predicted class), and is shaded by the share of its row."""
    figure = new_figure(3.3 * len(counts), 3.1)
    for axes, (title, matrix) in zip(figure.subplots(1, len(counts), squeeze=False)[0], counts.items(), strict=True):
        shares = matrix / matrix.sum(axis=1, keepdims=True).clip(1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            text = f"{matrix[row, column]}\n{share:.0%}"
            axes.text(column, row, text, ha="center", va="center", color="white" if share > 0.6 else "black")
        axes.set(title=title, xlabel="predicted", ylabel="true")
        axes.set_xticks(range(len(classes)), classes)
        axes.set_yticks(range(len(classes)), classes, rotation=90, va="center")
    return figure


def draw_interval(axes: Axes, place: float, value: float, low: float, high: float, **style: Any) -> None:
    """A mark with a horizontal line through it."""
    axes.hlines(place, low, high, color=style["color"], linewidth=1.3)
    axes.plot(value, place, **style | {"linestyle": "none"})
