"""Tables to and from CSV, and to LaTeX. Text stays text in all of them."""

import re
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from subband.files import Value, atomic, write_text

_FORMULA = re.compile(r"[=+\-@\t\r].", re.DOTALL)
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]?\d+)?")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


def as_text(text: str) -> str:
    """A spreadsheet would run text such as =1+1, so it gets the apostrophe that marks it as text."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def table_of(rows: Iterable[Value], kind: type[Value]) -> pd.DataFrame:
    """From dataclasses. With no rows, it still has its columns."""
    return pd.DataFrame(map(vars, rows), columns=[field.name for field in fields(kind)])  # type: ignore[arg-type]


def write_csv(path: str | Path, table: pd.DataFrame) -> None:
    shown = pd.DataFrame({as_text(name): _shown(column) for name, column in table.items()})
    with atomic(path) as scratch:
        shown.to_csv(scratch, index=False, float_format="%.6g", lineterminator="\n")


def read_csv(path: str | Path) -> pd.DataFrame:
    """One of our own tables. Only an empty cell is missing: a class may be called NA."""
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def read_rows(path: str | Path, kind: type[Value]) -> list[Value]:
    """What `table_of` made, as its dataclasses again."""
    texts = {field.name: str for field in fields(kind) if field.type is str}  # type: ignore[arg-type]
    table = pd.read_csv(path, dtype=texts, keep_default_na=False, na_values=[""]).fillna(dict.fromkeys(texts, ""))
    return [kind(**row) for row in table.to_dict("records")]


def write_latex(path: str | Path, table: pd.DataFrame) -> None:
    """A tabular for the booktabs package."""

    def cell(value: Any) -> str:
        return (
            "--" if pd.isna(value) else (f"{value:.3f}" if isinstance(value, float) else str(value)).translate(_LATEX)
        )

    alignment = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    write_text(path, table.map(cell).rename(columns=cell).to_latex(index=False, column_format=alignment))


def _shown(column: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(column):
        return column.astype(float).round(6) + 0.0  # and no negative zero
    if pd.api.types.is_numeric_dtype(column):
        return column
    values = column.dropna().unique()
    return column.map({value: f"{value:.6g}" if isinstance(value, float) else as_text(str(value)) for value in values})
