"""The project's own tables: where files come from, and which of them make a cohort."""

from pathlib import Path
from typing import NamedTuple

from subband.cohorts.table import read_records


class Source(NamedTuple):
    url: str
    sha256: str  # as a third party reports it, so never a reason to refuse a file


def source_rows(tables: Path, dataset: str) -> list[dict[str, str]]:
    """A data set's rows of sources.csv. The first carries its terms and citation."""
    rows = read_records(Path(tables, "sources.csv"), "dataset", "file", "url")
    return [row for row in rows if row["dataset"] == dataset]


def read_sources(tables: Path, dataset: str, mirror: str = "") -> dict[str, Source]:
    """Sources by file name. A name that ends in a slash is a folder on the server."""
    return {
        row["file"]: Source(
            f"{mirror.rstrip('/')}/{dataset}/{row['file']}" if mirror else row["url"], row.get("sha256", "")
        )
        for row in source_rows(tables, dataset)
    }
