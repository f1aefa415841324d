"""A sheet's clinical columns: finding them, and sorting the cases by them."""

import re
from collections.abc import Sequence

import pandas as pd

from subband.cohorts.cohort import FEATURE, SHEET, Cohort
from subband.cohorts.entries import keyword, known
from subband.errors import refuse
from subband.features.sources import as_numbers

DEMOGRAPHIC = re.compile(r"(patient)?(age(approx|years?|at\w+)?|sex|gender|race|ethnicity|skintype|fitzpatrick\w*)")
# A value that fewer patients have is not shown: it says little, and might point to a person.
FEWEST_PATIENTS, MOST_VALUES = 5, 12
OTHER, UNKNOWN = "other", "unknown"


def with_covariates(cohort: Cohort, names: Sequence[str]) -> Cohort:
    """In a feature table, they are no longer among the features. Raises InputError if one is not there."""
    table, offered = cohort.table.copy(), [*cohort.with_role(SHEET), *cohort.with_role(FEATURE)]
    problems = []
    for name in names:
        if not (column := _column_named(name, cohort)):
            problems.append(f"no column {name!r} among {str(offered)[:200]}. Correct --covariates.")
        elif column.startswith(FEATURE):
            numbers = table.pop(column)
            table[SHEET + column.removeprefix(FEATURE)] = numbers.map("{:.7g}".format).where(numbers.notna(), "")
    if cohort.is_table and not table.columns.str.startswith(FEATURE).any():
        problems.append("every feature is among the covariates. Leave some out of --covariates.")
    refuse(problems)
    return Cohort(table)


def covariate_columns(cohort: Cohort, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_column_named(name, cohort) for name in names))


def _column_named(name: str, cohort: Cohort) -> str:
    columns = [column for column in cohort.table if column.startswith((SHEET, FEATURE))]
    columns += ["site"] * bool(cohort.sites.any())
    exact = [column for column in columns if title_of(column) == name]
    return next(iter(exact or [column for column in columns if keyword(title_of(column)) == keyword(name)]), "")


def title_of(column: str) -> str:
    return column.removeprefix(SHEET).removeprefix(FEATURE)


def describing_columns(cohort: Cohort, covariates: Sequence[str]) -> list[str]:
    """The site, the covariates, and any column that is named like age or sex."""
    usual = [SHEET + name for name in cohort.with_role(SHEET) if DEMOGRAPHIC.fullmatch(keyword(name))]
    return list(dict.fromkeys([*["site"] * bool(cohort.sites.any()), *covariate_columns(cohort, covariates), *usual]))


def measures(cohort: Cohort, column: str) -> pd.Series | None:
    """The column as numbers, if it is a measure and not a few codes."""
    numbers = as_numbers(cohort.table[column]) if column != "site" else None
    return numbers if numbers is not None and numbers.nunique() > 6 else None


def subgroups_by(cohort: Cohort, column: str) -> pd.Series:
    """Ordered categories: a measure's thirds, or else the commonest values."""
    if (numbers := measures(cohort, column)) is not None:
        thirds = numbers.groupby(numbers.rank(pct=True).mul(3).sub(1e-9).floordiv(1))
        names = thirds.transform("min").map("{:g}".format) + thirds.transform("max").map(" to {:g}".format)
        return _ordered(
            names.where(numbers.notna(), UNKNOWN), list(names[numbers.dropna().sort_values().index].unique())
        )
    cells = cohort.table[column].map(known)
    patients = cohort.table["group"][cells != ""].groupby(cells).nunique()
    shown = patients.index if column == "site" else patients[patients >= FEWEST_PATIENTS].nlargest(MOST_VALUES).index
    return _ordered(cells.where(cells.isin(shown), OTHER).where(cells != "", UNKNOWN), sorted(shown))


def _ordered(names: pd.Series, first: list[str]) -> pd.Series:
    kind = pd.CategoricalDtype(list(dict.fromkeys([*first, OTHER, UNKNOWN])))
    return names.astype(kind).cat.remove_unused_categories()
