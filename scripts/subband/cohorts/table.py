"""From a CSV, TSV or xlsx file, as people save it, to a table of text."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from subband.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # rows that are not empty
# Each row that is not empty, by the number that an editor or a spreadsheet shows beside it.
Rows = dict[int, list[str]]
# What a row would give the caller, if it were the header.
Known = Callable[[list[str]], set[str]]


class Table(NamedTuple):
    header: list[str]
    header_row: int
    cells: "pd.DataFrame"  # text, by row number and by place in the header
    overlong: list[int]  # rows with cells past the header's end, which are left out of `cells`


def read_records(path: Path, *required: str) -> list[dict[str, str]]:
    """The rows of a plain table, by header in lower case. Each has a value in every required column."""
    table = read_table(path, lambda row: {cell.lower() for cell in row} & set(required), set(required))
    cells = table.cells.set_axis([name.lower() for name in table.header], axis="columns")
    cells = cells.loc[:, ~cells.columns.duplicated()]
    incomplete = cells.reindex(columns=list(required), fill_value="").eq("").any(axis="columns")
    if faulty := [*table.overlong, *cells.index[incomplete]]:
        raise InputError(
            f"{path}, line {min(faulty)}: expected one value under each of the headings "
            f"{', '.join(required)}. Correct the line or the headings."
        )
    if cells.empty:
        raise InputError(f"{path} has no rows. Restore this table.")
    return cells.to_dict("records")


def read_table(path: Path, known: Known, required: set[str]) -> Table:
    """The header is the first row that gives the most. The worksheet is the one that gives all that is required."""
    import pandas as pd

    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a table that you may read.") from None
    is_workbook = content.startswith(b"PK\3\4")
    rows = _worksheet(content, path, known, required) if is_workbook else _delimited(content, path, known)
    if not rows:
        raise InputError(f"{path}: the sheet is empty. Add a header, and a row for each image.")
    header = rows.pop(header_row := min(rows))
    overlong = [number for number, cells in rows.items() if any(cells[len(header) :])]
    blank = [""] * len(header)
    # Joined files repeat the header.
    body = {n: (cells + blank)[: len(header)] for n, cells in rows.items() if cells != header}
    cells = pd.DataFrame(list(body.values()), index=list(body), columns=range(len(header)), dtype=object)
    return Table(header, header_row, cells.drop(overlong), overlong)


def _filled(rows: Iterable[list[str]], most: int | None = None) -> Rows:
    stripped = ((number, list(map(str.strip, cells))) for number, cells in enumerate(rows, 1))
    return dict(islice(((number, cells) for number, cells in stripped if any(cells)), most))


def _from_header(rows: Rows, known: Known) -> Rows:
    """Drop titles, which give less than the header, or are much narrower."""
    head = dict(islice(rows.items(), HEADER_WITHIN))
    given = {number: len(known(cells)) for number, cells in head.items()}
    widths = {n: len(head[n]) - head[n].count("") for n in head if given[n] == max(given.values())}
    first = next((number for number, width in widths.items() if 2 * width >= max(widths.values())), 0)
    return {number: cells for number, cells in rows.items() if number >= first}


def _header(rows: Rows) -> list[str]:
    return next(iter(rows.values()), [])


def _delimited(content: bytes, path: Path, known: Known) -> Rows:
    from charset_normalizer import from_bytes

    # File names look like noise to the library, so its threshold for noise is lifted.
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    # It may rank Windows-1252 higher, but text is hardly ever valid UTF-8 by chance.
    match = next((each for each in matches if each.encoding == "utf_8" and b"\0" not in content), matches.best())
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path}: not a sample sheet that can be read. Save it as CSV (UTF-8) or xlsx.")
    # As bytes, only CR and LF end a line. A table that was pasted from a chat has a fence around it.
    lines = ["" if line.startswith(b"```") else line.decode() for line in text.encode().splitlines(keepends=True)]
    delimiter = max(DELIMITERS, key=lambda delimiter: _fit(lines, delimiter, known))
    try:
        rows = _from_header(_filled(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)), known)
    except csv.Error as error:
        raise InputError(f"{path}: {error}. Look for a quotation mark that is never closed.") from None
    for number, cells in rows.items() if any(line.count('"') % 2 for line in lines) else ():
        # A note may span lines, but a line as wide as the header is a row that a stray quote swallowed.
        later_lines = (line for cell in cells for line in cell.splitlines()[1:])
        if any(line.count(delimiter) + 1 >= len(_header(rows)) for line in later_lines):
            raise InputError(f"{path.name} row {number}: a quotation mark takes in the next rows. Close it.")
    return rows


def _fit(lines: list[str], delimiter: str, known: Known) -> tuple[int, int]:
    """What the header gives when parted so; then how many of its cells look like names."""
    reader = csv.reader((line[:4096] for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        header = _header(_from_header(_filled(reader, HEADER_WITHIN), known))
    except csv.Error:
        return 0, 0
    names = sum(bool(re.fullmatch(rf"[^\W\d][^{DELIMITERS}]*", cell)) for cell in header)
    return len(known(header)), names


def _worksheet(content: bytes, path: Path, known: Known, required: set[str]) -> Rows:
    """Not through pandas, which drops the number formats."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that are not read
            book = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    except Exception as error:  # zip, XML and key errors alike
        raise InputError(f"{path}: not a workbook that can be read ({error}). Save it as xlsx or CSV.") from None
    sheets = {
        sheet.title: _from_header(_filled(list(map(_shown, row)) for row in sheet.iter_rows(min_row=1)), known)
        for sheet in book.worksheets
    }
    serving = [title for title, rows in sheets.items() if rows and required <= known(_header(rows))]
    if len(serving) > 1:
        raise InputError(f"{path}: the worksheets {serving} each list images. Keep one, or merge them.")
    if serving:
        return sheets[serving[0]]
    return max(filter(None, sheets.values()), key=lambda rows: len(known(_header(rows))), default={})


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet shows it: the number 1 in the format 000 is patient 001."""
    if type(cell.value) in (int, float) and cell.value % 1 == 0:
        return str(int(cell.value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if cell.value is None else str(cell.value)
