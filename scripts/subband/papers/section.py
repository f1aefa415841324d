"""A paper's part of the report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module

from subband.papers.findings import Findings
from subband.papers.planning import PaperAnalysis
from subband.papers.provenance import Provenance
from subband.papers.verdicts import ClaimRow, ReadingRow
from subband.report.pages import Section, render_parts
from subband.report.tables import read_csv, read_rows


@dataclass(frozen=True)
class PaperSection(Section):
    claims: list[ClaimRow] = field(default_factory=list)
    summary: str = ""  # two sentences: what we got, and why


def paper_section(analysis: PaperAnalysis, provenance: Provenance, files: Mapping[str, str]) -> PaperSection:
    """`files` holds the claims, the readings, and each table and figure, by name."""
    claims, remarks = read_rows(files["claims"], ClaimRow), import_module(analysis.exhibits_module)
    readings = read_rows(files["readings"], ReadingRow)
    summary = remarks.summary(Findings(claims, readings, provenance.cohorts))
    used = analysis.plan(provenance.cohorts).as_far_as(provenance.cohorts).cohorts
    exhibits = [
        (key, exhibit)
        for key, exhibit in analysis.exhibits.items()
        if used and (not exhibit.scans_of or exhibit.scans_of in provenance.cohorts)
    ]
    finding, body, gallery = render_parts(
        "paper.html",
        name=analysis.name,
        paper=analysis.paper,
        summary=summary,
        claims=claims,
        readings=readings,
        caveats=provenance.caveats(used),
        notes=remarks.NOTES,
        tables=[(key, each.caption, read_csv(files[key])) for key, each in exhibits if key.startswith("table")],
        figures=[(key, each, files[key]) for key, each in exhibits if key.startswith("figure")],
    )
    about_data = (provenance.counts(used), provenance.missing, provenance.sheets())
    texts = (analysis.name, analysis.paper.title, finding, body, gallery)
    return PaperSection(*texts, analysis.settings, *about_data, claims, summary)
