"""What a model remembers of its training cohort, to know it again: digests and a few numbers, and no name or pixel."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.cohorts.cohort import FILE, HEADER, Cohort
from subband.models.kernels import squash
from subband.patients.candidates import without_placeholders

SKETCH = 96  # numbers an image
# Texture features that change when a picture is saved again, resized or mirrored.
FICKLE = re.compile(r"^texture.*_(finest|side256|scale1|cell|gabor|scattering|extreme)")
# Of the distance within which 1 in 50 training images has another patient's.
NEAR, MOST_MEASURED = 0.75, 1000
SAME_FILE, SAME_PATIENT, ALIKE = "the same file", "the same patient id", "a copy, or a look-alike"


@dataclass(frozen=True)
class Seen:
    salt: str
    files: Array  # digests, as are the next
    patients: Array
    mean: Array
    scale: Array
    projection: Array  # (feature, SKETCH), at random
    sketches: Array
    near: float

    @classmethod
    def of(cls, cohort: Cohort, likeness: Array, names: Sequence[str]) -> "Seen":
        """`likeness` has a row for each training image, and a column for each of the `names`."""
        table, salt = cohort.table[cohort.in_training], cohort.checksum
        known = np.ma.masked_invalid(likeness[:: 1 + len(likeness) // MOST_MEASURED])
        mean, deviation = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        scale = np.maximum(deviation, 1e-4 * np.abs(mean) + 1e-12).astype(np.float32)
        projection = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (len(names), SKETCH))
        projection[[bool(FICKLE.match(name)) for name in names]] = 0
        sketches, groups = _sketches(likeness, mean, scale, projection), table["group"].to_numpy()
        some = np.s_[:: 1 + len(sketches) // MOST_MEASURED]
        strangers = np.where(groups[some, None] != groups, _distances(sketches[some], sketches), np.inf).min(axis=1)
        # A few columns tell nobody apart.
        near = NEAR * float(np.quantile(strangers, 0.02)) * min(1, len(names) / 50) ** 4
        files, ids = _digests(_files(table), salt), _digests(_ids(table, least_images=2), salt)
        return cls(salt, np.unique(files), np.unique(ids), mean, scale, projection, sketches.astype(np.float16), near)

    def reasons(self, cohort: Cohort, likeness: Array, by_id: bool) -> pd.Series:
        """For each row, how the training had it or its patient; empty if it did not."""
        table, sketches = cohort.table, _sketches(likeness, self.mean, self.scale, self.projection)
        pieces, stored = np.array_split(sketches, 1 + len(sketches) // MOST_MEASURED), self.sketches.astype(np.float32)
        nearest = np.concatenate([_distances(piece, stored).min(axis=1) for piece in pieces])
        files, ids = _files(table), _ids(table, least_images=1)
        found = pd.Series("", table.index).mask(nearest < self.near, ALIKE)
        found[ids.index[np.isin(_digests(ids, self.salt), self.patients) & by_id].unique()] = SAME_PATIENT
        found[files.index[np.isin(_digests(files, self.salt), self.files)]] = SAME_FILE
        of_patient = (found != "").groupby(table["person"]).transform("any") & (table["person"] >= 0)
        return found.mask(of_patient & (found == ""), "the patient of another such image")


def _files(table: pd.DataFrame) -> pd.Series:
    """Rows of a few rounded values are equal by chance, and then the cohort has equal ones itself."""
    digests = table[FILE + "digest"]
    return digests[: len(digests) * bool(table["path"].iloc[0] or digests.nunique() > 0.9 * len(digests))]


def _ids(table: pd.DataFrame, least_images: int) -> pd.Series:
    """By row, and several for some: stated ids; and where there is none, a part of the name that is one patient's."""
    stated = table["patient"].mask(table["patient"].str.fullmatch(r"person \d+"), "")
    header = without_placeholders(table.get(HEADER + "PatientID", stated).fillna(""))
    parts = table["image"][(stated == "") & (table["path"] != "")].str.findall(r"[^\W\d_]+\d+").explode().dropna()
    owners = (
        table["person"].where(table["person"] >= 0, -1 - table.index.to_numpy())[parts.index].groupby(parts.to_numpy())
    )
    is_telling = (owners.transform("nunique") == 1) & (owners.transform("size") >= least_images)
    ids = pd.concat([stated, header, parts[is_telling.to_numpy()]])
    return ids[ids != ""]


def _digests(texts: Iterable[str], salt: str) -> Array:
    digests = (blake2b(text.casefold().encode(), digest_size=8, key=salt.encode()).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def _sketches(likeness: Array, mean: Array, scale: Array, projection: Array) -> Array:
    standard = np.nan_to_num(squash(((likeness - mean) / scale).astype(np.float32, copy=False)), copy=False)
    return standard @ (projection / np.sqrt(np.float32(np.count_nonzero(projection))))


def _distances(some: Array, others: Array) -> Array:
    return np.sqrt((np.square(some).sum(axis=1)[:, None] + np.square(others).sum(axis=1) - 2 * some @ others.T).clip(0))
