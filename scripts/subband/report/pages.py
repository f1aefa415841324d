"""The two pages, put together from one section per analysis."""

import base64
import mimetypes
import platform
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from math import isfinite
from pathlib import Path
from typing import Any

import jinja2

from subband import __version__
from subband.code_digests import library_versions
from subband.cohorts.cohort import Cohort
from subband.files import RESOURCES, write_text
from subband.settings import Settings


@dataclass(frozen=True)
class CohortCounts:
    cohort: str
    images: int
    patients: int | None
    checksum: str

    @classmethod
    def of(cls, name: str, cohort: Cohort) -> "CohortCounts":
        return cls(name, len(cohort), cohort.patient_count, cohort.checksum)


@dataclass(frozen=True)
class ContactSheet:
    title: str
    address: str
    check: str


@dataclass(frozen=True)
class Section:
    """An analysis's part of the pages. Only `gallery` and `contact_sheets` may hold a scan or a name."""

    name: str
    title: str
    finding: str  # HTML, as are the next two
    body: str
    gallery: str
    settings: Settings
    data: list[CohortCounts]
    missing: dict[str, str] = field(default_factory=dict)  # by data set, why it could not be had
    contact_sheets: list[ContactSheet] = field(default_factory=list)


def write_pages(report: str | Path, images: str | Path, sections: Sequence[Section], **extras: Any) -> None:
    versions = {"Subband": __version__, "Python": platform.python_version()} | library_versions()
    context = {"sections": sections, "chart": None, "earlier": [], "missing": [], "contact_sheets": []} | extras
    write_text(report, render("report.html", versions=versions, **context))
    write_text(images, render("images.html", **context))


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(**context)


def render_parts(template: str, **context: Any) -> list[str]:
    """A section's template has three blocks: finding, body and gallery."""
    loaded = _environment().get_template(template)
    return ["".join(loaded.blocks[name](loaded.new_context(context))) for name in ("finding", "body", "gallery")]


def data_address(content: bytes, suffix: str) -> str:
    return f"data:{mimetypes.types_map[suffix]};base64,{base64.b64encode(content).decode()}"


def embedded(path: str | Path) -> str:
    return data_address(Path(path).read_bytes(), Path(path).suffix)


def number(value: Any, signed: bool = False) -> str:
    if value is None or not isfinite(value):
        return "\N{EN DASH}"
    text = f"{value:.2g}" if 0 < abs(value) < 0.005 and not signed else f"{round(value, 2) + 0.0:{'+' * signed}.2f}"
    return text.replace("-", "\N{MINUS SIGN}")


def interval(estimate: Sequence[Any], signed: bool = False) -> str:
    value, low, high = (number(each, signed) for each in estimate)
    return value if low == high else f"{value} ({low} to {high})"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "templates"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "number": number,
        "interval": interval,
        "embedded": embedded,
    }
    environment.tests["known"] = lambda value: value is not None and isfinite(value)
    return environment
