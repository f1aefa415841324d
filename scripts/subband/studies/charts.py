"""A study's charts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from subband.evaluation.reliability import THRESHOLDS
from subband.report.drawing import BLUE, GREY, ORANGE, Axes, Figure, draw_interval, legend_above, new_figure, notice
from subband.studies.explanation import Explanation
from subband.studies.wording import Outcome

SQUARE = (3.5, 3.5)
LINES = ("-", "--", "-.", (0, (1, 1)))


def ranking_chart(outcome: Outcome) -> Figure:
    found = outcome.conclusion
    best = (found.cross_validated.score, found.by_image.value if found.by_image else None)
    title = "the chosen pipeline" if found.held_out else "the answer"
    rows = {"picking the best, corrected" if len(outcome.plan.candidates) > 1 else title: best}
    rows |= {f"{row.features}, {row.classifier}": (row.score, row.by_image) for row in found.ranking[: outcome.listed]}
    figure = new_figure(8, 1.3 + 0.2 * len(rows))
    where = "of the saved model" if outcome.plan.is_external else "in cross-validation"
    axes = figure.add_subplot(xlabel=f"balanced accuracy {where}", xlim=(0, 1.01), ylim=(len(rows) - 0.4, -0.6))
    for place, row in enumerate(rows.values()):
        style: dict[str, Any] = {"color": "black", "marker": "D"} if row is best else {"color": BLUE, "marker": "o"}
        draw_interval(axes, place, *row[0], **style, label=f"{outcome.unseen}, with 95% interval" * (not place))
        if row[1] is not None:
            axes.plot(row[1], place, "s", color=ORANGE, markersize=4, label="split by image (leaky)" * (not place))
    axes.axvline(found.cross_validated.chance, color=GREY, linestyle=":", label="chance")
    axes.set_yticks(range(len(rows)), list(rows))
    legend_above(figure, axes)
    return figure


def roc_chart(outcome: Outcome) -> Figure:
    curves, figure = outcome.conclusion.roc, new_figure(*SQUARE)
    axes = figure.add_subplot(xlabel="1 \N{MINUS SIGN} specificity", ylabel=f"sensitivity{_of_positive(outcome)}")
    _draw_curves(axes, list(curves), list(curves.values()), "lower right")
    return figure


def calibration_chart(outcome: Outcome) -> Figure:
    if not (fit := outcome.conclusion.reliability):
        return notice("This model gives no probabilities.")
    figure, classes = new_figure(*SQUARE), outcome.plan.design.task.class_names
    axes = figure.add_subplot(xlabel=f"predicted probability{_of_positive(outcome)}", ylabel="observed share")
    names = [classes[number] for number in fit.curves] * (len(classes) > 2)
    _draw_curves(axes, names, list(fit.curves.values()), "best", marker="o", markersize=3)
    return figure


def decision_chart(outcome: Outcome) -> Figure:
    if not (fit := outcome.conclusion.reliability) or not fit.net_benefit:
        return notice("A decision curve needs probabilities of two classes.")
    figure, share = new_figure(*SQUARE), fit.prevalence
    axes = figure.add_subplot(xlabel=f"threshold probability{_of_positive(outcome)}", ylabel="net benefit")
    axes.plot(THRESHOLDS, fit.net_benefit, color=BLUE, label="by the model")
    axes.plot(THRESHOLDS, share - (1 - share) * THRESHOLDS / (1 - THRESHOLDS), "--", color=ORANGE, label="for all")
    axes.axhline(0, color=GREY, linewidth=0.7, label="for none")
    axes.set(xlim=(0, 1), ylim=(-0.15 * share, 1.3 * share))
    axes.legend(loc="upper right", title="acting", alignment="left").set_in_layout(False)
    return figure


def importance_chart(explanation: Explanation) -> Figure:
    if not (families := explanation.families[:12]):
        return notice("No signal was found, so there is nothing to explain.")
    figure = new_figure(6, 0.8 + 0.22 * len(families))
    axes = figure.add_subplot(xlabel="share of the evidence, %", ylim=(len(families) - 0.4, -0.6))
    axes.barh(range(len(families)), [100 * each.share for each in families], color=BLUE)
    axes.set_yticks(np.arange(len(families)), [_short(each.title) for each in families])
    return figure


def _draw_curves(axes: Axes, names: Sequence[str], curves: Sequence[Any], legend_at: str, **style: Any) -> None:
    lines = [axes.plot(*curve, linestyle=LINES[place % 4], **style)[0] for place, curve in enumerate(curves)]
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7)
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    if names:
        shown = [f" {_short(name)}" for name in names]  # Matplotlib hides those that start with _
        axes.legend(lines, shown, loc=legend_at, fontsize=8 if len(names) < 8 else 6).set_in_layout(False)


def _of_positive(outcome: Outcome) -> str:
    return f" ({_short(positive)})" if (positive := outcome.plan.design.task.positive) else ""


def _short(name: str) -> str:
    return name[:28] + "..." * (len(name) > 28)
