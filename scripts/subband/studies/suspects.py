"""All that could tell a study's classes apart, other than the tissue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from subband.cohorts.cohort import AUDIT, FEATURE, FILE, HEADER, SHEET, Cohort
from subband.evaluation.experiment import Pipeline
from subband.features.sources import FeatureSource, ImageFeatures, TableColumns, as_numbers
from subband.images.preparation import Preparation
from subband.step import step

# An accident of acquisition makes a score worthless. Evidence may be of the disease itself. A hint rises with real
# texture too, so it never decides.
Kind = Literal["accident", "evidence", "hint"]

MARKS, TOGETHER = "burnt_in_marks", "acquisition"
MOST_COLUMNS = 40
ACQUISITION_COLUMN = re.compile(
    r"\b(site|hospital|cent(er|re)|institut\w*|clinic|facility|lab|laboratory|source|origin|data ?set|database|"
    r"collection|scanner|manufacturer|vendor|device|machine|camera|probe|station|detector|microscope|model|"
    r"software|operator|modality|protocol|sequence|kernel|recon\w*|kvp|dose|exposure|tesla|field strength|"
    r"magnification|zoom|stain\w*|pixel|voxel|spacing|resolution|slice thickness|format|compression|bits?|batch|"
    r"plate|view|projection|(scan|study|acquisition|exam) (date|year))\b"
)


@dataclass(frozen=True)
class Suspect:
    name: str  # in answer.json and audit.csv
    title: str  # in a sentence
    kind: Kind
    source: FeatureSource

    @property
    def is_clinical(self) -> bool:
        return (
            self.kind == "evidence"
            and isinstance(self.source, TableColumns)
            and self.source.columns == (SHEET + self.name,)
        )

    @property
    def pipelines(self) -> list[Pipeline]:
        """A tree finds thresholds and a few values; a line finds trends and many values."""
        return [
            Pipeline((self.source,), step("tree"), scaled=False, balanced=True, imputed=True),
            Pipeline((self.source,), step("logistic"), balanced=True, imputed=True),
        ]


def outline_suspect(preparation: Preparation) -> Suspect:
    return Suspect("shape", "the mask's outline", "evidence", ImageFeatures(step("shape"), preparation))


def suspects_in(cohort: Cohort, preparation: Preparation) -> list[Suspect]:
    """Those that vary from image to image."""
    table = cohort.table
    scanner = ("Manufacturer", "ManufacturerModelName", "StationName", "ConvolutionKernel", "MagneticFieldStrength")
    described: list[tuple[str, str, Kind, list[str]]] = [
        ("site", "the site", "accident", ["site"]),
        ("scanner", "the scanner", "accident", [HEADER + keyword for keyword in scanner]),
        ("modality", "the modality", "accident", [HEADER + "Modality"]),
        ("spacing", "the pixel spacing", "accident", [f"{FILE}spacing_{axis}" for axis in "xyz"]),
        ("bit_depth", "the bit depth", "accident", [FILE + "depth"]),
        ("file_format", "the file format", "accident", [FILE + "format", FILE + "channels"]),
        (
            "image_size",
            "the image size",
            _kind_of_size(cohort),
            [FILE + side for side in ("width", "height", "slices")],
        ),
        (MARKS, "burnt-in marking", "accident", [name for name in table if name.startswith(AUDIT + "marks_")]),
        ("region_size", "the region's size", "evidence", ["size"]),
        ("file_size", "the file size", "hint", [FILE + "bytes"]),
        ("border", "the image's border", "hint", [name for name in table if name.startswith(AUDIT + "border_")]),
        *_sheet_columns(cohort),
        *((name, f"the feature {name}", "evidence", [FEATURE + name]) for name in separating_features(cohort)),
    ]
    suspects: list[Suspect] = []
    accidents = []
    for name, title, kind, columns in described:
        if varying := tuple(column for column in columns if column in table and table[column].nunique() > 1):
            suspects.append(Suspect(name, title, kind, TableColumns(f"audit{len(suspects)}", varying)))
            accidents += [varying] if kind == "accident" else []
    if len(accidents) > 1:
        together = TableColumns("audit", sum(accidents, ()))
        suspects.append(Suspect(TOGETHER, "the way the images were made", "accident", together))
    return suspects + [outline_suspect(preparation)] * preparation.keeps_mask


def _kind_of_size(cohort: Cohort) -> Kind:
    """An image that was cut around its lesion has the lesion's size."""
    facts = cohort.with_role(FILE)
    sizes = facts[["width", "mask_width"]]
    return "evidence" if (sizes.nunique() > 1).all() and sizes.corr("spearman").iloc[0, 1] > 0.7 else "accident"


def _sheet_columns(cohort: Cohort) -> Iterator[tuple[str, str, Kind, list[str]]]:
    """Without the columns that name or number the rows."""
    for name, cells in list(cohort.with_role(SHEET).items())[:MOST_COLUMNS]:
        numbers = as_numbers(cells)
        if numbers is None and cells.nunique() > len(cells) / 2:
            continue
        if numbers is not None and cells.is_unique and (numbers % 1 == 0).all() and _is_named_like_an_id(name):
            continue
        kind: Kind = "accident" if ACQUISITION_COLUMN.search(_words(name)) else "evidence"
        yield name, f"the column {name}", kind, [SHEET + name]


def _words(header: str) -> str:
    return re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", header).lower().strip()


def _is_named_like_an_id(header: str) -> bool:
    return bool(re.search(r"\b(id|no|nr|number|index|row|unnamed|mrn)\b|^$", _words(header)))


def separating_features(cohort: Cohort) -> list[str]:
    """The columns of a feature table that part one class from the rest almost perfectly, and not by luck."""
    features = cohort.with_role(FEATURE)[cohort.in_training]
    if features.empty:
        return []
    ranks, labels, found = (
        features.fillna(features.min() - 1).rank(),
        cohort.labels[cohort.in_training],
        pd.Series(0.0, features.columns),
    )
    for label in np.unique(labels):
        inside, outside = np.sum(labels == label), np.sum(labels != label)
        distance = ((ranks[labels == label].mean() - (inside + 1) / 2) / outside - 0.5).abs()
        luck = np.sqrt(2 * np.log(200 * features.shape[1]) * (len(labels) + 1) / (12 * inside * outside))
        found = np.maximum(found, distance.where(distance > luck, 0))
    return list(found[found >= 0.48].nlargest(3).index)
