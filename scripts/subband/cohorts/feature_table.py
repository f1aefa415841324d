"""Which columns of a sheet without images are features, and their numbers."""

import re
import unicodedata
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from subband.arrays import Array
from subband.cohorts.columns import FIRST_COUNTS, other_columns, role_of
from subband.cohorts.entries import FORMULA_ERRORS, known
from subband.cohorts.table import Table

if TYPE_CHECKING:
    import pandas as pd

ROLES = ("label", "patient", "split", "id", "site", "scanner")
MOSTLY = 0.9  # a column with this share of numbers is meant to hold nothing else
FEWEST_COUNTED = 8  # rows; fewer whole numbers could be in a row by chance
_BOOKKEEPING = re.compile(r"(^|[\W_])(diagnostics|general_info)[_.]", re.IGNORECASE)
_PYRADIOMICS = re.compile(r"original_(shape|firstorder|gl[a-z]+m|ngtdm)|diagnostics_(Versions|Image|Mask)")
_ID = re.compile(
    r"(?i:(.*[\W_])?(u?id|mrn|accession|serial)([\W_]*(no|nr|number))?[\W_]*)|.*[a-z](ID|Id)"
    r"|(?i:(patient|case|lesion|nodule|image|scan|series|slide|visit|exam|study|sample|record)[\W_]*"
    r"(id|no|nr|num|number|code|index)\.?)"
)
_INDEX = re.compile(r"(?i)unnamed\W*\d*|(level_\d|index|idx|row([\W_]?(names?|no|nr|num(ber)?))?|no|nr)\.?|#")
# A number whose mark can only be a decimal one, since a thousands group has three digits and no leading 0.
_DECIMAL = r"^[-+]?(0?M\d+([eE].*)?|[\d., ']*M(\d\d?|\d{4,}|\d+[eE].*)|(\d{4,}|[\d.,]+[.,]\d{3})M\d+)$"
_DECIMALS = {mark: re.compile(_DECIMAL.replace("M", re.escape(mark)), re.MULTILINE) for mark in ",."}
_GROUPS = {mark: re.compile(rf"(?<=\d){re.escape(mark)}(?=\d{{3}}(?!\d))") for mark in ",."}


class Features(NamedTuple):
    numbers: "pd.DataFrame"  # by row number
    others: dict[int, str]  # the names of the columns of text and of ids, by place
    faults: list[tuple[int, str]]


def is_pyradiomics(header: list[str]) -> bool:
    return any(map(_PYRADIOMICS.search, header))


def is_measured(role: str, cells: Array) -> bool:
    """Whether a column that is headed like an id or a site is a feature, as the co-occurrence matrix's `Id` is."""
    return role in FIRST_COUNTS and any(re.fullmatch(r"-?\d*[.,]\d\d+([eE].*)?", cell) for cell in cells[:20])


def read_features(table: Table, taken: set[int], *, labelled: bool) -> Features:
    """A table to be predicted keeps every column of numbers, since the model picks its own by name."""
    import pandas as pd

    cells = table.cells.to_numpy()
    names = {place: name for place, name in other_columns(table.header, taken).items() if not _BOOKKEEPING.search(name)}
    mark = _decimal_mark("\n".join(cells[:20, list(names)].ravel()))
    columns, others, faults = {}, {}, []
    for place, name in names.items():
        if (role := role_of(name)) in ("image", "mask", "mask_label") or _INDEX.fullmatch(name):
            continue
        has_role = role in ROLES and not is_measured(role, cells[:, place])
        numbers, strays = (np.empty(0), []) if has_role else _numbers(cells[:, place], mark)
        count = int(np.count_nonzero(~np.isnan(numbers)))
        # 1,234 may mean two things, but it is no text.
        words = [row for row in strays if not re.fullmatch(r"-?\d{1,3}(,\d{3})+", cells[row, place])]
        is_text = has_role or len(words) > max(count > 2, (1 - MOSTLY) * (count + len(strays)))
        if is_text or (labelled and not strays and (not count or _is_id(name, numbers))):
            others[place] = name
            continue
        columns[name] = numbers
        faults += [
            (table.cells.index[row], f"{name} is {cells[row, place]!r}. Write one plain number, or empty the cell.")
            for row in strays[:1]
        ]
    matrix = np.array(list(columns.values()), float).reshape(len(columns), len(cells)).T
    return Features(pd.DataFrame(matrix, table.cells.index, list(columns)), others, faults)


def _decimal_mark(text: str) -> str:
    """Empty if the numbers, one in each line, do not tell."""
    found = [mark for mark, pattern in _DECIMALS.items() if mark in text and pattern.search(text)]
    return found[0] if len(found) == 1 else ""


def _numbers(cells: Array, mark: str) -> tuple[Array, list[int]]:
    """With NaN for what is missing, and the rows that hold something else. `mark` is the table's decimal mark."""
    text = "\n".join(cells)
    if "," in text or mark == ",":
        mark = _decimal_mark(text) or mark
        if mark == ",":
            text = (_GROUPS["."].sub("", text) if "." in text else text).replace(",", ".")
        elif mark == ".":
            text = _GROUPS[","].sub("", text)
    lines = text.split("\n")
    if "_" in text or len(lines) != len(cells):  # Python would read the id 1_2 as 12
        lines = [cell if "_" not in cell and "\n" not in cell else "text" for cell in cells]
    strays = []
    try:
        numbers = np.array(lines, float)
    except ValueError:
        numbers = np.full(len(lines), np.nan)
        for row, line in enumerate(lines):
            try:
                numbers[row] = float(line)
            except ValueError:
                if re.fullmatch(r"-?\d*\.?\d+", plain := _plain(line)):
                    numbers[row] = float(plain)
                elif known(line) and line not in FORMULA_ERRORS:
                    strays.append(row)
    numbers[np.isinf(numbers)] = np.nan
    return numbers, strays


def _plain(number: str) -> str:
    """Without what typesetters and accountants add."""
    number = re.sub(r"[\s'\u2019]|%$", "", unicodedata.normalize("NFKC", number)).replace("\u2212", "-")
    return re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", number)


def _is_id(name: str, numbers: Array) -> bool:
    """Whole numbers that are named as an id, or that count the rows. pyradiomics has a feature `glcm_Id`."""
    numbers = numbers[~np.isnan(numbers)]
    steps = np.diff(numbers)
    if (numbers % 1).any():  # a row number may have been standardised with the rest
        return len(numbers) >= FEWEST_COUNTED and bool(np.ptp(steps) < 1e-6 * abs(steps[0]))
    if _ID.fullmatch(name) and not _PYRADIOMICS.search(name):
        return True
    counts = (steps > 0).all() or (np.diff(np.sort(numbers)) == 1).all()
    return bool(counts) and len(numbers) >= FEWEST_COUNTED
