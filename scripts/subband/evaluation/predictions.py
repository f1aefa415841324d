"""Per-fold predictions: saved by each training job, and put back together per experiment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from subband.arrays import Array
from subband.files import save_arrays


@dataclass(frozen=True)
class Predictions:
    """One entry for each time that an image was tested."""

    row: Array  # in the cohort
    repeat: Array
    fold: Array  # within its repeat
    truth: Array
    scores: Array  # (entry, class)
    seconds: Array  # each entry's share of the processor time of fitting and predicting
    cutoffs: Array  # (entry, class): what its probabilities were divided by; without columns, if it had none

    @classmethod
    def joined(cls, parts: Iterable["Predictions"]) -> "Predictions":
        """In the order of the folds, so that how they were dealt to jobs leaves no trace."""
        whole = cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
        return whole[np.lexsort((whole.fold, whole.repeat))]

    def __getitem__(self, entries: Array) -> "Predictions":
        return Predictions(*(column[entries] for column in vars(self).values()))

    @property
    def predicted(self) -> Array:
        return self.scores.argmax(axis=1)

    @property
    def are_calibrated(self) -> bool:
        return bool(self.cutoffs.shape[1])

    @property
    def probabilities(self) -> Array:
        return probabilities_of(self.scores, self.cutoffs)

    def confusion(self) -> Array:
        """Counts as (true class, predicted class), over all repeats."""
        classes = self.scores.shape[1]
        pairs = self.truth.astype(int) * classes + self.predicted
        return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)

    def per_patient(self, patients: Array) -> "Predictions":
        """Each patient's mean scores over all their images, once for each class that they have.

        `patients` numbers the cohort's rows.
        """
        patient = np.unique(self.repeat * (patients.max() + 1) + patients[self.row], return_inverse=True)[1]
        means = np.column_stack([np.bincount(patient, column) / np.bincount(patient) for column in self.scores.T])
        first = np.unique(patient * self.scores.shape[1] + self.truth, return_index=True)[1]
        return Predictions(**vars(self[first]) | {"scores": means[patient[first]]})


def probabilities_of(scores: Array, cutoffs: Array) -> Array:
    products = scores * cutoffs
    return products / products.sum(axis=1, keepdims=True)


def score_columns(classes: Sequence[str], scores: Array, cutoffs: Array) -> dict[str, Array]:
    """For a table. Without cutoffs there are no probabilities."""
    kinds = {"score": scores} | ({"probability": probabilities_of(scores, cutoffs)} if cutoffs.shape[-1] else {})
    return {f"{kind}_{name}": each[:, place] for kind, each in kinds.items() for place, name in enumerate(classes)}


def save_predictions(path: str | Path, by_name: Mapping[str, Predictions]) -> None:
    """An npz file with a table of records for each experiment."""
    records = {}
    for name, predictions in by_name.items():
        columns = vars(predictions)
        kinds = [(key, column.dtype, column.shape[1:]) for key, column in columns.items()]
        records[name] = np.rec.fromarrays(list(columns.values()), kinds)
    save_arrays(path, records.items())


def load_predictions(path: str | Path) -> dict[str, Predictions]:
    with np.load(path) as stored:
        return {
            name: Predictions(*(table[each.name] for each in fields(Predictions))) for name, table in stored.items()
        }
