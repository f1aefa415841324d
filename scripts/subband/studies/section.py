"""A study's part of the report: its two charts."""

from typing import Any

from subband.report.drawing import (
    BLUE,
    GREY,
    ORANGE,
    RED,
    Figure,
    draw_interval,
    legend_above,
    new_figure,
    save_figure,
)
from subband.report.pages import CohortCounts, Section, render_parts
from subband.settings import Settings
from subband.studies.gallery import gallery
from subband.studies.methods_text import methods_paragraph
from subband.studies.wording import Outcome


def study_section(outcome: Outcome, settings: Settings, ranking: str, roc: str) -> Section:
    """Also saves the two charts, at the given paths."""
    study, task = outcome.study, outcome.plan.design.task
    for path, figure in ((ranking, ranking_chart(outcome)), (roc, roc_chart(outcome))):
        if study.synthetic:
            figure.supxlabel("synthetic phantoms", color=RED, size=9)
        save_figure(figure, path)
    title = "Demo on synthetic phantoms" if study.synthetic else f"Study: {study.name}".removesuffix(": study")
    finding, body, pictures = render_parts(
        "study.html",
        title=title,
        outcome=outcome,
        found=outcome.conclusion,
        task=task,
        ranking=ranking,
        roc=roc,
        methods=methods_paragraph(outcome),
        pictures=[] if outcome.cohort.is_table else list(gallery(outcome)),
    )
    name = "study-" + study.name
    return Section(name, title, finding, body, pictures, settings, [CohortCounts.of(title, outcome.cohort.kept)])


def ranking_chart(outcome: Outcome) -> Figure:
    found = outcome.conclusion
    best = (found.cross_validated.score, found.by_image.value if found.by_image else None)
    rows = {"picking the best, corrected": best} if len(found.ranking) > 1 else {}
    rows |= {f"{row.features}, {row.classifier}": (row.score, row.by_image) for row in found.ranking}
    figure = new_figure(8, 1.3 + 0.2 * len(rows))
    axes = figure.add_subplot(
        xlabel="balanced accuracy in cross-validation", xlim=(0, 1.01), ylim=(len(rows) - 0.4, -0.6)
    )
    for place, row in enumerate(rows.values()):
        style: dict[str, Any] = {"color": "black", "marker": "D"} if row is best else {"color": BLUE, "marker": "o"}
        last = place == len(rows) - 1
        draw_interval(axes, place, *row[0], **style, label=f"{outcome.unseen}, with 95% interval" * last)
        if row[1] is not None:
            axes.plot(row[1], place, "s", color=ORANGE, markersize=4, label="split by image (leaky)" * last)
    axes.axvline(found.cross_validated.chance, color=GREY, linestyle=":", label="chance")
    axes.set_yticks(range(len(rows)), list(rows))
    legend_above(figure, axes)
    return figure


def roc_chart(outcome: Outcome) -> Figure:
    figure, curves = new_figure(4.4, 4.3), outcome.conclusion.roc
    of_class = f" ({positive[:28]})" if (positive := outcome.plan.design.task.positive) else ""
    axes = figure.add_subplot(
        xlabel="1 \N{MINUS SIGN} specificity", ylabel=f"sensitivity{of_class}", xlim=(0, 1), ylim=(0, 1.01)
    )
    lines = [
        axes.plot(*rates, linestyle=("-", "--", "-.", (0, (1, 1)))[place % 4])[0]
        for place, rates in enumerate(curves.values())
    ]
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7)
    names = [f" {name[:28]}{'...' * (len(name) > 28)}" for name in curves]  # Matplotlib hides those that start with _
    axes.legend(lines, names, loc="lower right", fontsize=9 if len(names) < 8 else 6).set_in_layout(False)
    return figure
