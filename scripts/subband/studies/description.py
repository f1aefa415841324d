"""A study's cohort in numbers: the flow of cases, and a table by class."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from subband.cohorts.cohort import FILE, HEADER, LEFT_OUT, Cohort
from subband.studies.covariates import describing_columns, measures, subgroups_by, title_of

ACQUISITION = {HEADER + "Modality": "modality", HEADER + "Manufacturer": "scanner's maker"}
SIZES = {
    FILE + "width": "width, px",
    FILE + "height": "height, px",
    FILE + "spacing_x": "pixel spacing, mm",
    FILE + "spacing_z": "slice spacing, mm",
}


def flow(cohort: Cohort, unchosen: int, is_external: bool) -> Iterator[tuple[str, int, int | None]]:
    """Each stage with its images, and its patients if they are known."""

    def counted(title: str, rows: np.ndarray) -> tuple[str, int, int | None]:
        return title, int(rows.sum()), Cohort(cohort.table[rows]).patient_count

    is_out = (cohort.table["split"] == LEFT_OUT).to_numpy()
    yield "listed", len(cohort) + unchosen, None if unchosen else cohort.patient_count
    if unchosen:
        yield "left out: not of the chosen classes", unchosen, None
    if is_out.any():
        yield counted(
            "left out: " + ("the model's training had them" if is_external else "tied to the test set"), is_out
        )
    yield counted("scored by the saved model" if is_external else "in cross-validation", cohort.in_training)
    if cohort.in_test.any():
        yield counted("in the test set", cohort.in_test)


def cohort_table(cohort: Cohort, covariates: Sequence[str]) -> pd.DataFrame:
    """Counts with their percentages, and medians with their quartiles; all over the images."""
    cohort, table = cohort.kept, cohort.kept.table
    parts = [
        ("all", np.ones(len(cohort), bool)),
        *((label, cohort.labels == label) for label in cohort.images_by_label),
    ]
    parts += [("training set", cohort.in_training), ("test set", cohort.in_test)] * bool(cohort.in_test.any())
    masks, rows = [mask for _, mask in parts], []

    def add_counts(title: str, names: pd.Series) -> None:
        for name in names.cat.categories:
            rows.append([title, name, *(_count(names[mask] == name) for mask in masks)])

    def add_measure(title: str, numbers: pd.Series) -> None:
        rows.append([title, "median (quartiles)", *(_quartiles(numbers[mask].dropna()) for mask in masks)])
        if numbers.isna().any():
            rows.append([title, "unknown", *(str(numbers[mask].isna().sum()) for mask in masks)])

    rows.append(["rows" if cohort.is_table else "images", "", *(str(mask.sum()) for mask in masks)])
    units = ("patients", "person") if cohort.patient_count else ("independent groups", "group")
    rows.append([units[0], "", *(str(table[units[1]][mask].nunique()) for mask in masks)])
    if cohort.in_test.any():
        add_counts("class", table["label"].astype("category"))
    for column in [*describing_columns(cohort, covariates), *(each for each in ACQUISITION if each in table)]:
        title, numbers = ACQUISITION.get(column) or title_of(column), measures(cohort, column)
        add_counts(title, subgroups_by(cohort, column)) if numbers is None else add_measure(title, numbers)
    for column in (each for each in SIZES if table[each].any()):
        add_measure(SIZES[column], table[column].where(table[column] > 0))
    headers = ["characteristic", "value", "all", *(f"class {name}" for name in cohort.images_by_label)]
    return pd.DataFrame(rows, columns=[*headers, *(name for name, _ in parts[len(headers) - 2 :])])


def _count(flags: pd.Series) -> str:
    return f"{flags.sum()} ({flags.mean():.0%})" if 0 < flags.mean() < 1 else str(flags.sum())


def _quartiles(numbers: pd.Series) -> str:
    low, median, high = (f"{each:.4g}" for each in numbers.quantile([0.25, 0.5, 0.75]))
    return "" if numbers.empty else median if low == high else f"{median} ({low} to {high})"
