"""Samples from a sheet, which lists images or else holds their features."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from subband.cohorts import feature_table
from subband.cohorts.classes import chosen_classes, one_hot_columns, one_hot_labels
from subband.cohorts.columns import HEADERS, column_roles, lacking, other_columns, places_of_roles, roles_in
from subband.cohorts.entries import (
    FORMULA_ERRORS,
    Listing,
    Request,
    held_out,
    known,
    spelling_problems,
    split_named,
    tidy,
)
from subband.cohorts.locating import Locator
from subband.cohorts.table import Table, read_table
from subband.errors import InputError, refuse
from subband.images.formats import IMAGE_SUFFIX
from subband.sample import Region, Sample

if TYPE_CHECKING:
    import pandas as pd

# Three decimals could be a thousands group, and are left out.
NUMBER = re.compile(r"\+?\d{1,9}([.,](\d{0,2}|\d{4,}))?|\d([.,]\d+)?[eE][-+]?0?\d")
WIDE = 30  # columns; a sheet with more is no list of images, unless a header says so
Faults = list[tuple[int, str]]  # by row number


def read_sheet(path: str | Path, labelled: bool = True) -> list[Sample]:
    """Raises InputError, with every problem at once."""
    listing = list_sheet(Path(path), Request(labelled=labelled))
    refuse(listing.problems)
    return listing.samples


def list_sheet(path: Path, request: Request) -> Listing:
    """Raises InputError for a fault of the whole sheet, and collects those of single rows."""
    required = {"image"} | ({"label"} if request.labelled else set()) | ({"mask"} if request.masks else set())
    table = read_table(path, partial(roles_in, chosen=request.columns), required)
    where, locator = f"{path.name} row {table.header_row}", Locator(path.parent.resolve())
    roles = column_roles(table.header, request.columns, where)
    if table.cells.empty and not table.overlong and any(roles):
        raise InputError(f"{path}: no rows below the header. Add a row for each image.")
    if not _lists_images(table, roles, request, locator):
        return _list_features(path, table, roles, request)
    places = places_of_roles(table.header, roles, HEADERS, where)
    if (ids := places.pop("id", None)) is not None:
        places.setdefault("image", ids)
    classes = one_hot_columns(table, places) if request.labelled and "label" not in places else []
    missing = required - set(places) - ({"label"} if classes else set())
    refuse([f"{where}: {lacking(role, table.header)}" for role in sorted(missing)])
    if "x" not in places or "y" not in places:
        places = {role: place for role, place in places.items() if role not in Region._fields}
    elif "size" not in places and not request.region_size:
        raise InputError(f"{path}: a region needs a size beside x and y. Add a 'size' column, or --region-size.")
    rows = table.cells[list(places.values())].set_axis(list(places), axis="columns")
    if request.region_size and "x" in places:
        rows["size"] = (rows.x + rows.y).map(lambda centre: str(request.region_size) if centre else "")
    listing = Listing()
    faults: Faults = []
    if classes:
        rows["label"], faults = one_hot_labels(table, classes)
        rows = rows.drop([number for number, _ in faults])
        named = ", ".join(table.header[place] for place in classes)
        listing.notes.append(f"The classes were taken from the 0/1 columns {named}.")
    others = other_columns(table.header, {*places.values(), *classes})
    _fill(listing, path, table, rows, others, faults, request, locator)
    if not listing.samples and len(table.header) > len(places) + 2 and " is no file. " in "".join(listing.problems[:1]):
        hint = f"--column id={table.header[places['image']]}"
        listing.problems.insert(0, f"{path.name}: no image was found. If the sheet holds features, give {hint}.")
    listing.samples = _named_apart(listing.samples, _region_text, _mask_text, lambda each: f" [{each.mask_label}]")
    return listing


def _lists_images(table: Table, roles: list[str], request: Request, locator: Locator) -> bool:
    if request.columns.get("image") or request.masks:
        return True
    if feature_table.is_pyradiomics(table.header):
        return False
    if "image" in roles or "id" not in roles or "image" in request.columns or "id" in request.columns:
        return "image" in roles
    ids = table.cells[roles.index("id")]
    return len(roles) <= WIDE and any(locator.matches(cell) for cell in ids.iloc[:20] if cell)


def _list_features(path: Path, table: Table, roles: list[str], request: Request) -> Listing:
    where = f"{path.name} row {table.header_row}"
    cells = table.cells.to_numpy()
    roles = [
        "" if role not in request.columns and feature_table.is_measured(role, cells[:, place]) else role
        for place, role in enumerate(roles)
    ]
    places = places_of_roles(table.header, roles, feature_table.ROLES, where)
    numbers, others, faults = feature_table.read_features(table, set(places.values()), labelled=request.labelled)
    # A few numbers beside a column of file names are more likely age and weight than all that is to be studied.
    has_files = any(IMAGE_SUFFIX.search(cell) for cell in table.cells[list(others)].head(3).to_numpy().ravel())
    is_meant = len(roles) > WIDE or "image" in request.columns or feature_table.is_pyradiomics(table.header)
    missing = ["image"] if numbers.columns.empty or (has_files and not is_meant) else []
    missing += ["label"] if request.labelled and "label" not in places else []
    refuse([f"{where}: {lacking(role, table.header)}" for role in missing])
    rows = table.cells[list(places.values())].set_axis(list(places), axis="columns")
    ids = rows.pop("id") if "id" in places else _row_names(table, roles, rows)
    if "id" in places and "patient" not in places and ids.map(known).replace("", None).dropna().duplicated().any():
        rows["patient"] = ids
    rows["name"] = [
        f"{name} [row {number}]" if name and repeated else name or f"row {number}"
        for (number, name), repeated in zip(ids.map(known).items(), ids.duplicated(keep=False), strict=True)
    ]
    listing = Listing()
    left_out = f" These are no features: {', '.join(list(others.values())[:20])}." if others else ""
    listing.notes.append(f"The sheet was read as a table of {numbers.shape[1]} features, not of images.{left_out}")
    kept = _fill(listing, path, table, rows, others, faults, request, None)
    listing.features = numbers.loc[kept].reset_index(drop=True)
    return listing


def _row_names(table: Table, roles: list[str], rows: "pd.DataFrame") -> "pd.Series":
    """Without an id column: the image, an unnamed index of text, or the patient."""
    first = table.cells[0]
    if "image" in roles:
        return table.cells[roles.index("image")]
    if not table.header[0] and not first.map(str.isdigit).all():
        return first
    return rows.get("patient", first.map(lambda _: ""))


def _fill(
    listing: Listing,
    path: Path,
    table: Table,
    rows: "pd.DataFrame",
    others: dict[int, str],
    faults: Faults,
    request: Request,
    locator: Locator | None,
) -> list[int]:
    """Add the samples and problems of `rows`, whose columns are roles. Returns each sample's row number."""
    if request.classes:
        labels = rows.label.map(tidy)
        pooled = chosen_classes(labels.tolist(), request.classes, listing)
        rows = rows.assign(label=labels.map(pooled))[labels.isin(pooled)]
    faults += [(n, "more cells than the header has. Quote cells that hold the separator.") for n in table.overlong]
    samples: dict[int, Sample] = {}
    first_rows: dict[tuple[object, ...], int] = {}
    other_cells = table.cells.loc[rows.index, list(others)].to_numpy()
    for (number, row), cells in zip(rows.to_dict("index").items(), other_cells, strict=True):
        sample, found = _read_row(row, tuple(zip(others.values(), cells, strict=True)), locator, request.labelled)
        first = first_rows.setdefault((sample.path or number, sample.mask, sample.mask_label, sample.region), number)
        if first != number and not found:
            found.append(f"{sample.image} repeats row {first}. Remove one of the two.")
        faults += [(number, fault) for fault in found]
        if not found:
            samples[number] = sample
    listing.problems += [f"{path.name} row {number}: {fault}" for number, fault in sorted(faults)]
    for kind in ("label", "patient") if request.labelled else ():
        uses = ((getattr(sample, kind), f"row {number}") for number, sample in samples.items())
        listing.problems += [f"{path.name}: {problem}" for problem in spelling_problems(f"{kind}s", uses)]
    listing.samples = held_out(list(samples.values()))
    listing.patients_from = "column" if any(sample.patient for sample in listing.samples) else ""
    return list(samples)


def _read_row(
    row: dict[str, str], others: tuple[tuple[str, str], ...], locator: Locator | None, labelled: bool
) -> tuple[Sample, list[str]]:
    needed = ("image", "mask", "label", "split") if labelled else ("image", "mask")
    faults = [
        f"the {name} is {row[name] or 'empty'}. Fill it in, or remove the row."
        for name in needed
        if name in row and (not tidy(row[name]) or row[name] in FORMULA_ERRORS)
    ]
    label, patient, site = tidy(row.get("label", "")), known(row.get("patient", "")), known(row.get("site", ""))
    if labelled and patient in FORMULA_ERRORS:
        faults.append(f"the patient is {patient}. Mend the formula, or empty the cell.")
    if any("\r" in cell or "\n" in cell for role, cell in row.items() if role != "site"):
        faults.append("a cell spans several lines. Remove the line break, or close its quotation mark.")
    paths = {"image": "", "mask": ""}
    for role in filter(row.get, list(paths)):
        try:
            paths[role] = locator.path(row[role], role) if locator else ""
        except InputError as error:
            faults.append(str(error))
    split = split_named(row.get("split", "")) if labelled else ""
    if labelled and row.get("split") and not split:
        faults.append(f"the split {row['split']!r} is unknown. Write train, validation or test.")
    try:
        region = _region(row)
    except InputError as error:
        region, faults = None, [*faults, str(error)]
    name = row.get("name") or posixpath.normpath(row["image"].replace("\\", "/"))
    picked = row.get("mask_label", "")
    return Sample(name, paths["image"], label, patient, paths["mask"], region, split, "", site, others, picked), faults


def _region(row: dict[str, str]) -> Region | None:
    if not all(name in row for name in Region._fields) or not any(row[name] for name in Region._fields):
        return None
    for name in Region._fields:
        if not NUMBER.fullmatch(row[name]):
            raise InputError(f"{name} is {row[name]!r}. Write a whole number of pixels, in digits only.")
    region = Region(*(round(float(row[name].replace(",", "."))) for name in Region._fields))
    if region.size < 2:
        raise InputError(f"size is {row['size']!r}. Write the region's side in pixels, 2 or more.")
    return region


def _named_apart(samples: list[Sample], *details: Callable[[Sample], str]) -> list[Sample]:
    """Where one file gives several samples, add one detail after another to their names."""
    for detail in details:
        uses = Counter(sample.image for sample in samples)
        samples = [
            replace(sample, image=sample.image + detail(sample)) if uses[sample.image] > 1 else sample
            for sample in samples
        ]
    return samples


def _region_text(sample: Sample) -> str:
    return " [x={} y={} size={}]".format(*sample.region) if sample.region else ""


def _mask_text(sample: Sample) -> str:
    return f" [{os.path.relpath(sample.mask, Path(sample.path).parent)}]" if sample.mask else ""
