"""A study's part of the report: its two charts, and its gallery."""

from collections.abc import Iterator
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
from subband.report.pages import CohortCounts, Section, data_address, render_parts
from subband.report.thumbnails import jpeg, thumbnail
from subband.sample import Sample
from subband.settings import Settings
from subband.studies.wording import Outcome

EXAMPLES_PER_CLASS, MOST_PAIRS, SIDE = 12, 18, 168


def study_section(outcome: Outcome, settings: Settings, ranking: str, roc: str) -> Section:
    """Also saves the two charts, at the given paths."""
    study, task = outcome.study, outcome.plan.design.task
    for path, figure in ((ranking, ranking_chart(outcome)), (roc, roc_chart(outcome))):
        if study.synthetic:
            figure.supxlabel("synthetic phantoms", color=RED, size=9)
        save_figure(figure, path)
    title = "Demo on synthetic phantoms" if study.synthetic else f"Study: {study.name}".removesuffix(": study")
    finding, body, gallery = render_parts(
        "study.html",
        title=title,
        outcome=outcome,
        found=outcome.conclusion,
        task=task,
        ranking=ranking,
        roc=roc,
        pictures=list(_pictures(outcome)),
    )
    name = "study-" + study.name
    return Section(name, title, finding, body, gallery, settings, [CohortCounts.of(title, outcome.cohort)])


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
        draw_interval(axes, place, *row[0], **style, label="unseen patients, with 95% interval" * last)
        if row[1] is not None:
            axes.plot(row[1], place, "s", color=ORANGE, markersize=4, label="split by image (leaky)" * last)
    axes.axvline(found.cross_validated.chance, color=GREY, linestyle=":", label="chance")
    axes.set_yticks(range(len(rows)), list(rows))
    legend_above(figure, axes)
    return figure


def roc_chart(outcome: Outcome) -> Figure:
    figure, curves = new_figure(4.4, 4.3), outcome.conclusion.roc
    axes = figure.add_subplot(xlabel="1 \N{MINUS SIGN} specificity", ylabel="sensitivity", xlim=(0, 1), ylim=(0, 1.01))
    lines = [
        axes.plot(*rates, linestyle=("-", "--", "-.", (0, (1, 1)))[place % 4])[0]
        for place, rates in enumerate(curves.values())
    ]
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7)
    names = [f" {name[:28]}{'...' * (len(name) > 28)}" for name in curves]  # Matplotlib hides those that start with _
    axes.legend(lines, names, loc="lower right", fontsize=9 if len(names) < 8 else 6).set_in_layout(False)
    return figure


def _pictures(outcome: Outcome) -> Iterator[tuple[str, list[dict[str, str]]]]:
    samples, task = outcome.cohort.samples, outcome.plan.design.task
    preparation = outcome.study.preparation(outcome.cohort)

    def picture(sample: Sample, remark: str) -> dict[str, str]:
        address = data_address(jpeg(thumbnail(sample, preparation, SIDE)), ".jpg")
        return {"address": address, "image": sample.image, "remark": remark}

    for label in task.class_names:
        having = [sample for sample in samples if sample.label == label]
        shown = having[:: max(1, len(having) // EXAMPLES_PER_CLASS)][:EXAMPLES_PER_CLASS]
        yield (
            f"As the methods saw them: {label} ({len(shown)} of {len(having)})",
            [picture(each, "") for each in shown],
        )

    named = {sample.image: sample for sample in samples}
    copies = [
        each for each in outcome.findings if "duplicate" in each.check and {each.image, each.other} <= named.keys()
    ]
    copies.sort(key=lambda each: (named[each.image].patient == named[each.other].patient != "", each.check))
    yield (
        f"Duplicates and near-duplicates, in pairs ({min(len(copies), MOST_PAIRS)} of {len(copies)})",
        [
            picture(named[image], f"{named[image].label}; {role}")
            for each in copies[:MOST_PAIRS]
            for image, role in ((each.other, "first"), (each.image, each.check.replace("_", "-")))
        ],
    )
    repeats = outcome.plan.design.protocol.repeats
    yield (
        "Most often misclassified",
        [
            picture(
                samples[each.row],
                f"{samples[each.row].label}, taken for {task.class_names[each.taken_for]}; "
                f"wrong in {each.times} of {repeats}",
            )
            for each in outcome.conclusion.missed
        ],
    )
