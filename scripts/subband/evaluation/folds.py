"""The draws, shuffles and splits of a design, made once and saved."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from subband.arrays import Array
from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import Design, Plan, Task
from subband.files import atomic
from subband.sample import Sample

# Separate streams, so that protocols of one task share their draws whatever else they do.
DRAW, SHUFFLE, SPLIT, SELECT = range(4)
FEWEST_TO_SHUFFLE = 5
COLUMNS = ("cohort", "task", "protocol", "repeat", "row", "class", "tested_in", "trains", "selects")


class Fold(NamedTuple):
    """Its arrays run over the rows of `Task.rows`."""

    repeat: int
    number: int  # within its repeat
    labels: Array
    train: Array
    test: Array
    selection: Array


@dataclass(frozen=True)
class Folds:
    """Columns are the rows of `Task.rows`. No folds at all means that the design cannot be run."""

    labels: Array  # (repeat, row): class numbers, and -1 where the repeat did not draw the row
    repeat: Array  # (fold,)
    train: Array  # (fold, row)
    test: Array  # (fold, row)
    selection: Array  # (fold, row): what the reduction is fitted on

    def __len__(self) -> int:
        return len(self.repeat)

    def __getitem__(self, place: int) -> Fold:
        repeat = int(self.repeat[place])
        number = place - int(np.searchsorted(self.repeat, repeat))
        return Fold(repeat, number, self.labels[repeat], self.train[place], self.test[place], self.selection[place])


def make_folds(design: Design, cohort: Cohort, seed: int) -> Folds:
    task, protocol = design.task, design.protocol
    rows = task.rows(cohort)
    samples, groups = [cohort.samples[row] for row in rows], cohort.groups[rows]
    if protocol.by_site:  # a patient who was seen at two sites goes with the first
        groups = pd.Series(cohort.sites[rows]).groupby(groups).transform("first").to_numpy()
    labels = np.full((protocol.repeats, len(rows)), -1, np.int16)
    repeats, masks = [], []
    for repeat in range(protocol.repeats):
        rng = [np.random.default_rng([seed, repeat, stream]) for stream in range(4)]
        drawn = _draw(task, samples, rng[DRAW])
        classes = task.classes_at(cohort, rows[drawn])
        if protocol.shuffle:
            if not can_shuffle(classes, groups[drawn]):
                continue
            classes = shuffle_labels(classes, groups[drawn], rng[SHUFFLE])
        labels[repeat, drawn] = classes
        selected = None if protocol.selection == "train" else _selection(protocol.selection, classes, rng[SELECT])
        for train, test in protocol.splitter.split(classes, groups[drawn], rng[SPLIT]):
            if protocol.splitter.by_patient and np.isin(groups[drawn][train], groups[drawn][test]).any():
                raise RuntimeError(f"a patient is on both sides of a split of {task.name}")
            fold = np.zeros((3, len(rows)), bool)
            fold[:, drawn] = train, test, train if selected is None else selected
            repeats.append(repeat)
            masks.append(fold)
    stacked = np.array(masks, bool).reshape(len(masks), 3, len(rows))
    return Folds(labels, np.array(repeats, int), *stacked.swapaxes(0, 1))


def can_shuffle(labels: Array, groups: Array) -> bool:
    """With few patients outside the largest class, many shuffles would give back the truth."""
    patients = np.bincount(np.unique([labels, groups], axis=1)[0])
    return bool(patients.sum() - patients.max() >= FEWEST_TO_SHUFFLE)


def shuffle_labels(labels: Array, groups: Array, rng: Generator) -> Array:
    """Exchange whole label vectors between all patients. A vector is reordered, and cut or repeated to fit.

    Exchanging only between patients of one size would keep the class sizes, but also the truth of any with no equal.
    """
    by_group = np.argsort(groups, kind="stable")
    patients = np.split(by_group, np.unique(groups[by_group], return_index=True)[1][1:])
    shuffled = labels.copy()
    for taker, giver in zip(patients, rng.permutation(len(patients)), strict=True):
        shuffled[taker] = np.resize(rng.permutation(labels[patients[giver]]), len(taker))
    return shuffled


def _draw(task: Task, samples: list[Sample], rng: Generator) -> Array:
    """An image listed under several labels is drawn once at most, with the first pick to the rarest label."""
    by_label: dict[str, list[int]] = {}
    for row, sample in enumerate(samples):
        by_label.setdefault(sample.label, []).append(row)
    taken: dict[object, int] = {}
    for label, rows in sorted(by_label.items(), key=lambda item: (len(item[1]), item[0])):
        candidates = [((samples[row].image, samples[row].region), row) for row in rng.permutation(rows)]
        taken.update([pair for pair in candidates if pair[0] not in taken][: dict(task.sizes).get(label)])
    return np.sort(list(taken.values()))


def _selection(each: int | str, labels: Array, rng: Generator) -> Array:
    chosen = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        chosen[rows[:each] if isinstance(each, int) else rows] = True
    return chosen


def save_folds(path: str | Path, plan: Plan, cohorts: Mapping[str, Cohort]) -> None:
    """A table with a line for each image that a repeat of a design drew."""
    tables = []
    for design in plan.designs:
        cohort = cohorts[design.task.cohort]
        folds, rows = make_folds(design, cohort, plan.seed), design.task.rows(cohort)
        for repeat in np.unique(folds.repeat):
            test, train, selection = (
                each[folds.repeat == repeat] for each in (folds.test, folds.train, folds.selection)
            )
            fold = np.where(test.any(axis=0), test.argmax(axis=0), -1)
            values = (
                *_name(design),
                repeat,
                rows,
                folds.labels[repeat],
                fold,
                train.any(axis=0),
                selection.any(axis=0),
            )
            tables.append(pd.DataFrame(dict(zip(COLUMNS, values, strict=True)))[folds.labels[repeat] >= 0])
    with atomic(path) as scratch:
        (pd.concat(tables) if tables else pd.DataFrame(columns=COLUMNS)).to_csv(scratch, index=False)


def load_folds(path: str | Path, plan: Plan, cohorts: Mapping[str, Cohort]) -> dict[Design, Folds]:
    table = pd.read_csv(path, dtype=dict.fromkeys(COLUMNS[:3], str), keep_default_na=False)
    by_name = dict(list(table.groupby(list(COLUMNS[:3]))))
    return {
        design: _from_table(
            by_name.get(_name(design), table[:0]), design, design.task.rows(cohorts[design.task.cohort])
        )
        for design in plan.designs
    }


def _name(design: Design) -> tuple[str, str, str]:
    return design.task.cohort, design.task.name, design.protocol.full_name


def _from_table(table: pd.DataFrame, design: Design, rows: Array) -> Folds:
    def spread(column: str, absent: int, kind: type) -> Array:
        values: Array = np.full((design.protocol.repeats, len(rows)), absent, kind)
        values[table["repeat"].to_numpy(int), np.searchsorted(rows, table["row"].to_numpy(int))] = table[column]
        return values

    labels, tested_in = spread("class", -1, np.int16), spread("tested_in", -1, np.int32)
    counts = np.where((labels >= 0).any(axis=1), tested_in.max(axis=1, initial=0) + 1, 0)
    repeat = np.repeat(np.arange(len(counts)), counts)
    test = tested_in[repeat] == (np.arange(len(repeat)) - np.searchsorted(repeat, repeat))[:, None]
    # Only a protocol with a single split may test on an image that it trains on.
    train = spread("trains", 0, bool)[repeat] & (~test | (counts[repeat] == 1)[:, None])
    selection = train if design.protocol.selection == "train" else spread("selects", 0, bool)[repeat]
    return Folds(labels, repeat, train, test, selection)


def block_of(folds: Mapping[Design, Folds], block: int, blocks: int) -> dict[Design, Array]:
    """The fold numbers of each design that fall to one of `blocks` jobs, dealt in turn."""
    numbers, dealt = {}, 0
    for design, its_folds in folds.items():
        numbers[design] = np.arange((block - dealt) % blocks, len(its_folds), blocks)
        dealt += len(its_folds)
    return numbers
