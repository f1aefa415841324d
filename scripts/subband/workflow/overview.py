"""results/report.html and docs/results.md: the findings of every analysis together."""

import re
from collections.abc import Sequence

from subband.cohorts.cohort import load_cohorts
from subband.comparison.scoring import ScoreRow, by_entry
from subband.comparison.section import findings, lead, score
from subband.datasets.registry import dataset
from subband.files import write_text
from subband.papers.provenance import Provenance
from subband.papers.section import PaperSection, count_verdicts, headline_chart, short_name
from subband.report.drawing import png_bytes
from subband.report.pages import data_address, render, write_pages
from subband.workflow.fetching import unavailable
from subband.workflow.job import Job


def load_provenance(job: Job) -> Provenance:
    """From the inputs that a section on public data has for each data set."""
    files = zip(job.input.contact_sheets, job.input.checks, strict=True)
    missing = {each.name: each.missing for each in unavailable(*job.input.statuses)}
    return Provenance(
        load_cohorts(*job.input.cohorts), missing, dict(zip(job.params.analysis.datasets, files, strict=True))
    )


def write_overview(report: str, images: str, sections: Sequence[PaperSection], earlier: Sequence[str]) -> None:
    """`earlier` names the sections that this run did not bring up to date."""
    chart = headline_chart(sections)
    missing = {name: why for section in sections for name, why in section.missing.items()}
    write_pages(
        report,
        images,
        sorted(sections, key=lambda section: not section.data),  # what was not run goes last
        settings=vars(sections[0].settings),
        earlier=earlier,
        chart=chart and data_address(png_bytes(chart), ".png"),
        missing=[(dataset(name), _without_paths(why)) for name, why in missing.items()],
        contact_sheets=list(dict.fromkeys(sheet for section in sections for sheet in section.contact_sheets)),
    )


def write_results_page(page: str, sections: Sequence[PaperSection], comparison: Sequence[ScoreRow]) -> None:
    text = render(
        "results.md",
        papers=[(section, count_verdicts(section.claims)) for section in sections if section.claims],
        short_name=short_name,
        sentences=findings(comparison),
        grid=by_entry(comparison),
        score=score,
        lead=lead,
        settings=vars(sections[0].settings),
        data={row.cohort: row for section in sections for row in section.data},
    )
    write_text(page, text)


def _without_paths(reason: str) -> str:
    """The report is for forwarding, and a folder's name may be a person's."""
    return re.sub(r"(?<![\w:/])/\S*[^\s.,:)]", "the folder", reason).rstrip(".")
