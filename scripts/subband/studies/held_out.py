"""What a given test split needs beyond its score: how often it has been looked at, and how it differs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from subband.cohorts.cohort import AUDIT, FILE, HEADER, SHEET, Cohort
from subband.files import digest, read_json, write_json

DIFFERENT = 0.4  # the largest gap between the two sets' shares
COMPARED = {
    "site": "the site",
    HEADER + "Manufacturer": "the scanner's maker",
    HEADER + "ManufacturerModelName": "the scanner's model",
    HEADER + "Modality": "the modality",
    FILE + "format": "the file format",
    FILE + "depth": "the bit depth",
    FILE + "width": "the width in pixels",
    FILE + "height": "the height in pixels",
    FILE + "spacing_x": "the pixel spacing in mm",
    FILE + "spacing_z": "the slice spacing in mm",
    FILE + "level_median": "the median level",
    FILE + "level_high": "the highest levels",
    FILE + "coloured_share": "the share of coloured pixels",
    FILE + "selected": "the pixels in the mask or region",
    FILE + "bytes": "the file size in bytes",
    AUDIT + "marks_anywhere": "the share of burnt-in marks",
}


@dataclass(frozen=True)
class Look:
    analysis: str  # a digest of the experiments, the seed and the cohort
    images: list[str]  # the start of each test file's digest


def count_looks(ledger: Path, experiments: object, seed: int, cohort: Cohort) -> int:
    """How many different analyses have scored any of these test images, this one included. Notes this one."""
    images = sorted({each[:10] for each in cohort.table[FILE + "digest"][cohort.in_test]})
    looks = read_json(ledger, list[Look]) if ledger.exists() else []
    if (this := Look(digest(experiments, seed, cohort.checksum), images)) not in looks:
        write_json(ledger, looks := [*looks, this])
    return sum(not set(images).isdisjoint(look.images) for look in looks)


def differences(cohort: Cohort) -> Iterator[str]:
    """A phrase for each way in which the test images are unlike the training images. None quotes a sheet's cell."""
    from scipy.stats import chi2_contingency, ks_2samp

    from subband.features.sources import as_numbers

    table = cohort.kept.table
    is_test = table["split"] == "test"
    titles = COMPARED | {SHEET + name: f"the column {name}" for name in cohort.with_role(SHEET)}
    for column in (column for column in titles if column in table and table[column].nunique() > 1):
        cells = table[column]
        numbers = (
            cells if pd.api.types.is_numeric_dtype(cells) else as_numbers(cells) if column.startswith(SHEET) else None
        )
        if numbers is not None:
            tested, trained = numbers[is_test].dropna(), numbers[~is_test].dropna()
            if (
                len(tested)
                and len(trained)
                and (gap := ks_2samp(tested, trained)).pvalue < 0.01
                and gap.statistic >= DIFFERENT
            ):
                medians = f" (median {tested.median():.3g}, against {trained.median():.3g} in training)"
                yield titles[column] + medians * (not column.startswith(SHEET))
        elif cells.nunique() <= len(cells) / 4:
            counts = pd.crosstab(cells, is_test)
            shares = counts / counts.sum()
            if np.abs(shares[True] - shares[False]).sum() / 2 >= DIFFERENT and chi2_contingency(counts).pvalue < 0.01:
                commonest = (
                    f" (mostly {shares[True].idxmax() or 'unknown'}, against {shares[False].idxmax() or 'unknown'})"
                )
                yield titles[column] + commonest * column.startswith((FILE, HEADER))
