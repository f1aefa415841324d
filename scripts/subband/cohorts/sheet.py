"""Samples from a sample sheet."""

import os
import posixpath
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from subband.cohorts.classes import one_hot_columns, one_hot_labels
from subband.cohorts.columns import find_roles, lacking, other_columns, roles_in
from subband.cohorts.entries import Listing, held_out, known, spelling_problems, split_named, tidy
from subband.cohorts.locating import Locator
from subband.cohorts.table import read_table
from subband.errors import InputError, refuse
from subband.sample import Region, Sample

FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!")
# Three decimals could be a thousands group, and are left out.
NUMBER = re.compile(r"\+?\d{1,9}([.,](\d{0,2}|\d{4,}))?|\d([.,]\d+)?[eE][-+]?0?\d")


def read_sheet(path: str | Path, labelled: bool = True) -> list[Sample]:
    """Raises InputError, with every problem at once."""
    listing = list_sheet(Path(path), labelled=labelled)
    refuse(listing.problems)
    return listing.samples


def list_sheet(path: Path, *, labelled: bool, masks: bool = False, region_size: int | None = None) -> Listing:
    """Raises InputError for a fault of the whole sheet, and collects those of single rows.

    `region_size` takes the place of the size column.
    """
    required = {"image"} | ({"label"} if labelled else set()) | ({"mask"} if masks else set())
    table = read_table(path, roles_in, required)
    where = f"{path.name} row {table.header_row}"
    places = find_roles(table.header, where)
    if (ids := places.pop("id", None)) is not None:
        places.setdefault("image", ids)
    classes = one_hot_columns(table, places) if labelled and "label" not in places else []
    missing = required - set(places) - ({"label"} if classes else set())
    refuse([f"{where}: {lacking(role, table.header)}" for role in sorted(missing)])
    if table.cells.empty and not table.overlong:
        raise InputError(f"{path}: no rows below the header. Add a row for each image.")
    if "x" not in places or "y" not in places:
        places = {role: place for role, place in places.items() if role not in Region._fields}
    elif "size" not in places and not region_size:
        raise InputError(f"{path}: a region needs a size beside x and y. Add a 'size' column, or --region-size.")
    rows = table.cells[list(places.values())].set_axis(list(places), axis="columns")
    if region_size and "x" in places:
        rows["size"] = (rows.x + rows.y).map(lambda centre: str(region_size) if centre else "")
    notes = []
    faults: list[tuple[int, str]] = []
    if classes:
        rows["label"], faults = one_hot_labels(table, classes)
        rows = rows.drop([number for number, _ in faults])
        notes.append(f"The classes were taken from the 0/1 columns {', '.join(table.header[n] for n in classes)}.")
    samples, found = _read_rows(rows.to_dict("index"), Locator(path.parent.resolve()), labelled)
    faults += found
    faults += [(n, "more cells than the header has. Quote cells that hold the separator.") for n in table.overlong]
    if others := other_columns(table.header, {*places.values(), *classes}):
        for number, cells in zip(samples, table.cells.loc[list(samples), list(others)].to_numpy(), strict=True):
            samples[number] = replace(samples[number], others=tuple(zip(others.values(), cells, strict=True)))
    problems = [f"{path.name} row {number}: {fault}" for number, fault in sorted(faults)]
    for kind in ("label", "patient") if labelled else ():
        uses = ((getattr(sample, kind), f"row {number}") for number, sample in samples.items())
        problems += [f"{path.name}: {problem}" for problem in spelling_problems(f"{kind}s", uses)]
    source = "column" if any(sample.patient for sample in samples.values()) else ""
    return Listing(held_out(_named_apart(list(samples.values()))), [], problems, notes, source)


def _read_rows(
    rows: dict[int, dict[str, str]], locator: Locator, labelled: bool
) -> tuple[dict[int, Sample], list[tuple[int, str]]]:
    faults = []
    samples = {}
    first_rows: dict[tuple[object, ...], int] = {}
    for number, row in rows.items():
        sample, found = _read_row(row, locator, labelled)
        first = first_rows.setdefault((sample.path, sample.mask, sample.region), number)
        if first != number and not found:
            found.append(f"{sample.image} repeats row {first}. Remove one of the two.")
        faults += [(number, fault) for fault in found]
        if not found:
            samples[number] = sample
    return samples, faults


def _read_row(row: dict[str, str], locator: Locator, labelled: bool) -> tuple[Sample, list[str]]:
    needed = ("image", "mask", "label", "split") if labelled else ("image", "mask")
    faults = [
        f"the {name} is {row[name] or 'empty'}. Fill it in, or remove the row."
        for name in needed
        if name in row and (not tidy(row[name]) or row[name] in FORMULA_ERRORS)
    ]
    if labelled and known(row.get("patient", "")) in FORMULA_ERRORS:
        faults.append(f"the patient is {row['patient']}. Mend the formula, or empty the cell.")
    if any(re.search("[\r\n]", cell) for role, cell in row.items() if role != "site"):
        faults.append("a cell spans several lines. Remove the line break, or close its quotation mark.")
    paths = {}
    for role in filter(row.get, ("image", "mask")):
        try:
            paths[role] = locator.path(row[role], role)
        except InputError as error:
            faults.append(str(error))
    split = split_named(row.get("split", "")) if labelled else ""
    if labelled and row.get("split") and not split:
        faults.append(f"the split {row['split']!r} is unknown. Write train, validation or test.")
    try:
        region = _region(row)
    except InputError as error:
        region, faults = None, [*faults, str(error)]
    name = posixpath.normpath(row["image"].replace("\\", "/"))
    label, patient, site = tidy(row.get("label", "")), known(row.get("patient", "")), known(row.get("site", ""))
    return Sample(name, paths.get("image", ""), label, patient, paths.get("mask", ""), region, split, site=site), faults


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


def _named_apart(samples: list[Sample]) -> list[Sample]:
    """Where one file gives several samples, add the region to each name, and then the mask if need be."""
    for detail in (_region_text, _mask_text):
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
