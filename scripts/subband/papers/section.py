"""A paper's part of the report, and the chart of every paper's headline claims."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from math import isfinite
from typing import Any

from subband.papers.declaration import OWN
from subband.papers.planning import TIMES, PaperAnalysis
from subband.papers.provenance import Provenance
from subband.papers.verdicts import ClaimRow
from subband.report.drawing import GREY, SOURCES, Figure, draw_interval, new_figure
from subband.report.pages import Section, render_parts
from subband.report.tables import read_csv, read_rows


@dataclass(frozen=True)
class PaperSection(Section):
    claims: list[ClaimRow] = field(default_factory=list)
    about_verdicts: str = ""  # stands beside their count


def paper_section(analysis: PaperAnalysis, provenance: Provenance, files: Mapping[str, str]) -> PaperSection:
    """`files` holds the claims, the readings, and each table and figure, by name."""
    claims, remarks = read_rows(files["claims"], ClaimRow), import_module(analysis.exhibits_module)
    plan, about_verdicts = analysis.plan(provenance.cohorts), getattr(remarks, "ABOUT_VERDICTS", "")
    used = plan.as_far_as(provenance.cohorts).cohorts
    exhibits = [
        (key, exhibit)
        for key, exhibit in analysis.exhibits.items()
        if used and (not exhibit.scans_of or exhibit.scans_of in provenance.cohorts)
    ]
    finding, body, gallery = render_parts(
        "paper.html",
        name=analysis.name,
        paper=analysis.paper,
        about_verdicts=about_verdicts,
        claims=claims,
        headlines=[claim for claim in claims if claim.headline],
        controls=[claim for claim in claims if claim.verdict == "control"],
        verdicts=count_verdicts(claims),
        readings=read_csv(files["readings"]),
        caveats=[*provenance.caveats(), *remarks.NOTES],
        tables=[(key, each.caption, read_csv(files[key])) for key, each in exhibits if key.startswith("table")],
        figures=[(key, each, files[key]) for key, each in exhibits if key.startswith("figure")],
    )
    about_data = (provenance.counts(used), provenance.missing, provenance.sheets())
    texts = (analysis.name, analysis.paper.title, finding, body, gallery)
    return PaperSection(*texts, analysis.settings, *about_data, claims, about_verdicts)


def count_verdicts(claims: Sequence[ClaimRow]) -> list[tuple[str, int]]:
    """Running times say more of the machines than of the papers, so they are left out."""
    counted = [claim for claim in claims if claim.verdict != "control" and not claim.metric.endswith(TIMES)]
    return Counter(claim.verdict for claim in counted).most_common()


def headline_chart(sections: Sequence[PaperSection]) -> Figure | None:
    """Accuracies above, and differences in accuracy below. None if nothing was run."""
    rows = [
        (each.name, claim)
        for each in sections
        for claim in each.claims
        if claim.headline and isfinite(claim.reproduced)
    ]
    panels = {
        metric: among
        for metric in ("accuracy", "difference in accuracy")
        if (among := [(name, claim) for name, claim in rows if claim.metric == metric])
    }
    if not panels:
        return None
    figure = new_figure(10, 0.5 + 0.55 * len(panels) + 0.3 * len(rows))
    grid = figure.subplots(len(panels), height_ratios=[len(each) for each in panels.values()], squeeze=False)
    for axes, (metric, among) in zip(grid.flat, panels.items(), strict=True):
        for place, (_, claim) in enumerate(among):
            _draw_claim(axes, place, claim)
        axes.set_yticks(range(len(among)), [f"{name}: {short_name(claim)}" for name, claim in among])
        axes.set(xlabel=f"{metric}, with 95% intervals", ylim=(len(among) - 0.5, -0.5))
        if metric == "accuracy":
            axes.set_xlim(0, 1.02)
        else:
            axes.axvline(0, color=GREY, linewidth=0.8)
    entries = {
        label: handle for axes in grid.flat for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=5)
    return figure


def short_name(claim: ClaimRow) -> str:
    name = claim.claim.split(": ", 1)[-1] if claim.claim.startswith("Table") else claim.claim
    return name.removesuffix("accuracy").rstrip(" ,:") + OWN * (claim.verdict == "own cohort")


def _draw_claim(axes: Any, place: int, claim: ClaimRow) -> None:
    if place % 2 == 0:
        axes.axhspan(place - 0.5, place + 0.5, color="#f3f4f6", linewidth=0)
    if isfinite(claim.majority):
        axes.plot(claim.majority, place, "|", color=GREY, markersize=15, label="majority class")
    for source, offset in (("published", 0), ("reproduced", -0.18), ("leak_free", 0.18), ("shuffled", 0)):
        if isfinite(value := getattr(claim, source)):
            low, high = (getattr(claim, f"{source}_{end}", value) for end in ("low", "high"))
            draw_interval(axes, place + offset, value, low, high, **SOURCES[source])
