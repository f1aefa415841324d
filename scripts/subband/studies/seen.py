"""What a model remembers of its training cohort, to know it again: digests and a few numbers, and no name or pixel."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import product

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.cohorts.cohort import FILE, HEADER, Cohort
from subband.patients.candidates import without_placeholders
from subband.patients.signs import orientations, packed
from subband.transforms.pooling import column_scales, squash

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
    signs: Array = field(default_factory=lambda: packed([]))  # of the pictures that have any
    near_in_signs: float = 0

    @classmethod
    def of(cls, cohort: Cohort, likeness: Array, names: Sequence[str]) -> "Seen":
        """`likeness` has a row for each training image, and a column for each of the `names`."""
        table, salt = cohort.table[cohort.in_training], cohort.checksum
        mean, scale = (each.astype(np.float32) for each in column_scales(likeness[_thinned(len(likeness))]))
        projection = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (len(names), SKETCH))
        projection[[bool(FICKLE.match(name)) for name in names]] = 0
        sketches, groups = _sketches(likeness, mean, scale, projection), table["group"].to_numpy()
        near = _limit(sketches[None], groups) * min(1, len(names) / 50) ** 4  # a few columns tell nobody apart
        files, ids = (np.unique(_digests(each, salt)) for each in (_files(table), _ids(table, least_images=2)))
        has_signs, signs = _signs(table)
        near_in_signs = _limit(orientations(signs), groups[has_signs])
        return cls(salt, files, ids, mean, scale, projection, sketches.astype(np.float16), near, signs, near_in_signs)

    def reasons(self, cohort: Cohort, likeness: Array, by_id: bool) -> pd.Series:
        """For each row, how the training had it or its patient; empty if it did not."""
        table, sketches = cohort.table, _sketches(likeness, self.mean, self.scale, self.projection)
        is_alike, (has_signs, signs) = _nearest(sketches[None], self.sketches) < self.near, _signs(table)
        is_alike[has_signs] |= _nearest(orientations(signs), orientations(self.signs)[0]) < self.near_in_signs
        files, ids = _files(table), _ids(table, least_images=1)
        found = pd.Series("", table.index).mask(is_alike, ALIKE)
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
    standard = np.nan_to_num(squash(((likeness - mean) / scale).astype(np.float32)), copy=False)
    return standard @ (projection / np.sqrt(np.float32(np.count_nonzero(projection))))


def _signs(table: pd.DataFrame) -> tuple[Array, Array]:
    """Which rows have signs, and those."""
    texts = table[FILE + "signs"]
    return (texts != "").to_numpy(), packed(texts)


def _limit(forms: Array, groups: Array) -> float:
    """The distance below which an image is taken for one of these. `forms` is as for `_nearest`."""
    some = _thinned(len(groups))
    strangers = _nearest(forms[:, some], forms[0], groups[some, None] != groups)
    return NEAR * float(np.quantile(strangers, 0.02)) if len(np.unique(groups)) > 1 else 0


def _nearest(forms: Array, known: Array, counts: Array | bool = True) -> Array:
    """Each image's least distance, in any of its (form, image, number), to a known image that `counts`."""
    known, least = known.astype(np.float32), np.full(forms.shape[1], np.inf)
    lengths = np.square(known).sum(axis=1)
    for form, start in product(forms, range(0, len(least), MOST_MEASURED)):
        rows = form[start : start + MOST_MEASURED].astype(np.float32)
        squares = np.square(rows).sum(axis=1) + (lengths - 2 * rows @ known.T).min(axis=1, where=counts, initial=np.inf)
        least[start : start + len(rows)] = np.minimum(least[start : start + len(rows)], squares)
    return np.sqrt(least.clip(0))


def _thinned(count: int) -> slice:
    """To fewer than MOST_MEASURED."""
    return np.s_[:: 1 + count // MOST_MEASURED]
