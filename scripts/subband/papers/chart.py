"""The one chart of the papers' leading claims."""

from collections.abc import Sequence
from math import isfinite
from textwrap import fill

from subband.papers import rule
from subband.papers.section import PaperSection
from subband.papers.verdicts import ClaimRow
from subband.report.drawing import BLUE, GREEN, GREY, ORANGE, RED, Axes, Figure, new_figure
from subband.report.pages import number

BAR = 0.26  # of a row's height
BARS = {
    "published": ("published", "#30343b"),
    "reproduced": ("ours, by the paper's protocol", ORANGE),
    "leak_free": ("ours, leak-free", BLUE),
}
COLOURS = {rule.YES: GREEN, rule.UNTESTABLE: GREY, rule.OTHER_READING: "black", rule.SMALLER: "black"}


def headline_chart(sections: Sequence[PaperSection]) -> Figure | None:
    """Accuracies above, and leads over another method below. None if nothing could be tested."""
    rows = [(each.name, claim) for each in sections for claim in each.claims if claim.lead and claim.is_tested]
    panels = [among for kind in (False, True) if (among := [row for row in rows if row[1].is_difference == kind])]
    if not panels:
        return None
    figure = new_figure(10, 0.6 + 0.4 * len(panels) + 0.48 * len(rows))
    heights = [len(among) for among in panels]
    grid = figure.subplots(len(panels), 2, height_ratios=heights, width_ratios=(3, 1.45), squeeze=False)
    for (bars, words), among in zip(grid, panels, strict=True):
        for place, (_, claim) in enumerate(among):
            _draw_bars(bars, place, claim)
            _write_answers(words, place, claim)
        bars.set_yticks(range(len(among)), [f"{name}:\n{claim.lead}" for name, claim in among])
        bars.tick_params(axis="y", length=0)
        if among[0][1].is_difference:
            bars.axvline(0, color="black", linewidth=0.8)
            bars.set(xlabel="lead in accuracy over another method", xlim=(-0.55, 0.55))
            bars.spines["left"].set_visible(False)
        else:
            bars.set(xlabel="accuracy", xlim=(0, 1.08))
        words.set_axis_off()
        for axes in (bars, words):
            axes.set_ylim(len(among) - 0.5, -0.5)
    for across, question in ((0, "Is it matched?"), (0.58, "Does it survive?")):
        grid[0, 1].text(across, -0.55, question, va="bottom", weight="bold")
    handles, labels = grid[0, 0].get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries, loc="outside upper left", ncols=4)
    return figure


def _draw_bars(axes: Axes, place: int, claim: ClaimRow) -> None:
    for offset, (column, (label, colour)) in enumerate(BARS.items(), -1):
        height, value = place + offset * BAR, getattr(claim, column)
        if isfinite(value):
            bar = axes.barh(height, value, BAR, color=colour, label=label)
            texts = axes.bar_label(bar, [number(value, claim.is_difference)], padding=3, size=8)
            texts[0].set_bbox({"facecolor": "white", "linewidth": 0, "pad": 0})
        elif column == "published":
            axes.text(0.01, height, "published: above 0", va="center", size=8)
    if isfinite(claim.majority):
        span = (place - 1.6 * BAR, place + 1.6 * BAR)
        axes.vlines(claim.majority, *span, color="#9aa0aa", linewidth=1.5, label="always naming the largest class")


def _write_answers(axes: Axes, place: int, claim: ClaimRow) -> None:
    elsewhere = f": {number(claim.under_reading, claim.is_difference)}" * (claim.matched == rule.OTHER_READING)
    second = rule.TOO_FEW if claim.survives == rule.UNTESTABLE else claim.survives
    for across, answer, text in ((0, claim.matched, claim.matched + elsewhere), (0.58, claim.survives, second)):
        axes.text(across, place, fill(text, 16), va="center", size=10, color=COLOURS.get(answer, RED))
