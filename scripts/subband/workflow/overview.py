"""results/report.html and docs/results.md: the findings of every analysis together."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from subband.cohorts.cohort import load_cohorts
from subband.comparison.scoring import ScoreRow, by_entry
from subband.comparison.section import findings, lead, score
from subband.datasets.registry import dataset
from subband.errors import InputError
from subband.files import digest, read_json, write_json, write_text
from subband.papers.chart import headline_chart
from subband.papers.provenance import Provenance
from subband.papers.section import PaperSection
from subband.report.drawing import png_bytes
from subband.report.pages import data_address, render, write_pages
from subband.workflow.fetching import SKIPPED, dataset_state, unavailable
from subband.workflow.job import Job

DEMO = "study-demo"


def load_provenance(job: Job) -> Provenance:
    """From the inputs that a section on public data has for each data set."""
    files = zip(job.input.contact_sheets, job.input.checks, strict=True)
    missing = {each.name: each.missing for each in unavailable(*job.input.statuses)}
    return Provenance(
        load_cohorts(*job.input.cohorts), missing, dict(zip(job.params.analysis.datasets, files, strict=True))
    )


def unchecked(record: str, asked: Collection[str], depends_on: Mapping[str, tuple[str, Sequence[Path]]]) -> list[str]:
    """The sections whose code, settings or data have changed since a run last asked for them.

    Each section has a digest and the folders of its data sets, which are looked at only now, after any download.
    """
    checked = read_json(record, dict[str, str]) if Path(record).exists() else {}
    now = {file: digest(known, list(map(_state, folders))) for file, (known, folders) in depends_on.items()}
    checked |= {file: now[file] for file in asked}
    write_json(record, checked)
    return [file for file in now if checked.get(file) != now[file]]


def _state(folder: Path) -> str:
    try:
        return dataset_state(folder)
    except InputError as error:  # a broken sheet must not stop a run that does not need it
        return str(error)


def write_overview(report: str, images: str, sections: Sequence[PaperSection], earlier: Sequence[str]) -> None:
    """`earlier` names the sections that may be out of date."""
    chart = headline_chart(sections)
    missing = {name: why for section in sections for name, why in section.missing.items()}
    # The demo goes last once there are real results.
    has_results = any(section.data and section.name != DEMO for section in sections)
    last = [section for section in sections if not section.data or (has_results and section.name == DEMO)]
    write_pages(
        report,
        images,
        sorted(sections, key=lambda section: (section in last, not section.data)),
        papers=[section for section in sections if section.claims and section.data],
        last=last,
        settings=vars(sections[0].settings),
        earlier=earlier,
        chart=chart and data_address(png_bytes(chart), ".png"),
        missing=[(dataset(name), _without_paths(why)) for name, why in missing.items() if why != SKIPPED],
        skipped=[name for name, why in missing.items() if why == SKIPPED],
        contact_sheets=list(dict.fromkeys(sheet for section in sections for sheet in section.contact_sheets)),
    )


def write_results_page(page: str, sections: Sequence[PaperSection], comparison: Sequence[ScoreRow]) -> None:
    text = render(
        "results.md",
        papers=[section for section in sections if section.claims],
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
