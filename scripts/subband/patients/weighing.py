"""Which candidates name people, and which only something that people share, such as a site or a view."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.patients.candidates import DIGIT, PERSON, SERIAL, Candidate
from subband.patients.likeness import Likeness
from subband.patients.neighbours import components

SURE = 4  # standard errors; high, because dozens of candidates are tried
HINTED = 2  # the least, for values such as `P01`
FAINT = 0.07  # the least likeness that counts
CLEAR = 0.15  # the least that merges known patients, or lets plain words pass for ids
NEARLY = 0.6  # as a share of another likeness
MANY = 20  # values; an attribute seldom has as many
FEW_PARTS = 4  # views or series to a person


class Patients(NamedTuple):
    """What has been found so far."""

    people: Array  # a number for each row
    known: Array  # whether that number stands for a patient, or only for the row's image
    used: tuple[str, ...] = ()
    stated: bool = False  # by an id, and not inferred from the pictures
    named: bool = False  # by something that speaks of a person, and so cannot be a series or a visit

    def taking(self, found: Candidate, known: Array | None = None, *, named: bool = False) -> "Patients":
        people, known = union(self.people, found.values), self.known | (found.values >= 0 if known is None else known)
        if people.max() == self.people.max() and known.sum() == self.known.sum():
            return self
        named = named or self.named or found.looks_like(PERSON)
        return self._replace(people=people, known=known, used=(*self.used, found.source), named=named)


def union(groups: Array, values: Array) -> Array:
    """The groups, merged wherever they share a value other than -1."""
    rows, count = np.flatnonzero(values >= 0), groups.max() + 1
    return components(count + values.max() + 1, groups[rows], count + values[rows])[groups]


def distinct(numbers: Array) -> int:
    return int(np.count_nonzero(np.bincount(numbers[numbers >= 0])))


def fewest(groups: Array, classes: Array) -> int:
    """The number of groups in the class that has the fewest."""
    return int(pd.Series(groups).groupby(classes).nunique().min())


def purity(values: Array, classes: Array) -> float:
    """How much more often than chance two images of one value have one class: 1 if always, 0 if no more often."""
    rows = values >= 0
    counts = np.zeros((values.max() + 1, classes.max() + 1))
    np.add.at(counts, (values[rows], classes[rows]), 1)
    sizes = counts.sum(axis=1)
    if sizes.max(initial=0) < 2:
        return 1
    agreeing = ((counts * (counts - 1)).sum(axis=1)[sizes > 1] / (sizes * (sizes - 1))[sizes > 1]).mean()
    chance = np.square(np.bincount(classes) / len(classes)).sum()
    return float((agreeing - chance) / (1 - chance)) if chance < 1 else 1


def fits(found: Candidate, groups: Array, classes: Array) -> bool:
    """Not if it cuts across the groups and chains them together, or may be only another name for a class."""
    rows, merged = found.values >= 0, union(groups, found.values)
    unchained = distinct(merged[rows]) >= 0.7 * min(distinct(found.values), distinct(groups[rows]))
    if found.looks_like(PERSON):  # a class may truly have one patient, and the study must then hear of it
        return unchained and distinct(merged) > distinct(classes)
    return unchained and fewest(merged, classes) >= min(2, fewest(groups, classes))


def handful(found: Candidate, groups: Array, classes: Array, *, of_patients: bool) -> bool:
    """Whether the values are so few, for the groups that they cover, that they must be an attribute's."""
    count = distinct(found.values)
    if count >= np.clip(distinct(groups[found.values >= 0]) / FEW_PARTS, 4, MANY) or found.looks_like(PERSON):
        return False
    numbered = found.looks_like(SERIAL) or (count >= MANY / 2 and found.looks_like(DIGIT))
    return of_patients or not numbered or purity(found.values, classes) < 0.5


def inferred(patients: Patients, candidates: Sequence[Candidate], joined: Array, likeness: Likeness) -> Patients:
    """Take the candidate that explains the most, and then whichever still adds to it."""
    waiting = [_per_class(_without_fillers(found), joined, likeness) for found in candidates]
    while True:
        groups = union(patients.people, joined)
        # The next step up must be nearly as alike as the last, as a slide is to its photographs.
        bar = NEARLY * likeness.evidence(patients.people, joined).likeness
        merits = np.array([_merit(found, patients, groups, likeness, bar) for found in waiting])
        if not (merits > 0).any():
            return patients
        best = waiting[merits.argmax()]
        # One that is about as good may mend a few names that are spelt in two ways.
        for close in (waiting[index] for index in np.flatnonzero(merits >= 0.95 * merits.max())):
            mended = likeness.evidence(close.values, union(groups, best.values))
            if mended.likeness > NEARLY * likeness.evidence(best.values, groups).likeness:
                best = close if distinct(close.values) < distinct(best.values) else best
        patients = patients.taking(best, _told(best.values, joined, likeness.classes))
        waiting = [found for found in waiting if found is not best and _adds(found, groups)]


def _adds(found: Candidate, groups: Array) -> bool:
    rows = found.values >= 0
    return len(pd.unique(found.values[rows] * len(groups) + groups[rows])) > distinct(found.values)


def _without_fillers(found: Candidate) -> Candidate:
    """A value that is far commoner than the rest stands for no one: its names follow another scheme."""
    sizes = np.bincount(found.values + 1, minlength=2)[1:]
    filler = sizes > max(len(found.values) / 10, 10 * np.median(sizes))
    return found._replace(values=np.where(filler[found.values], -1, found.values))


def _per_class(found: Candidate, joined: Array, likeness: Likeness) -> Candidate:
    """Numbers may start again in each class. Then those that share one are alike within a class, but not across."""
    if len(found.names) < FEW_PARTS or purity(found.values, likeness.classes) > 0.5:
        return found
    rows, apart = found.values >= 0, np.full(len(joined), -1)
    apart[rows] = np.unique((likeness.classes * len(joined) + found.values)[rows], return_inverse=True)[1]
    within = likeness.evidence(apart, joined)
    restarts = within.z >= SURE and likeness.evidence(found.values, union(joined, apart)).likeness < within.likeness / 5
    return found._replace(values=apart) if restarts else found


def _merit(found: Candidate, patients: Patients, groups: Array, likeness: Likeness, bar: float) -> float:
    """0 unless the candidate counts."""
    rows, classes = found.values >= 0, likeness.classes
    if not _adds(found, groups):
        return 0
    merges_patients = patients.known[rows].mean() > 0.5
    if handful(found, groups, classes, of_patients=merges_patients) or not fits(found, groups, classes):
        return 0
    evidence, hinted = likeness.evidence(found.values, groups), found.looks_like(PERSON)
    least = FAINT if hinted or (found.looks_like(DIGIT) and not merges_patients) else CLEAR
    # A few images cannot give much evidence.
    sure = (HINTED if len(groups) <= MANY else SURE - 1) if hinted else SURE
    if evidence.likeness < least or evidence.z < sure:
        return 0
    pure = purity(found.values, classes)
    # Neighbouring ids may share a site or a batch. Neighbouring slices share more, and are found in every class.
    if not hinted and (evidence.own < evidence.likeness * (0.2 if pure > 0.1 else 0.7) or evidence.own_z < HINTED):
        return 0
    if not hinted and pure < 0.5 and _repeated(found.values).mean() < 0.8:
        return 0  # a chance mixture of a counter and an attribute
    before, after = distinct(groups[rows]), distinct(union(groups, found.values)[rows])
    # What is spread evenly over the classes cannot give a label away, so there is less reason to believe in it.
    unlikely = merges_patients and not hinted and pure < 0.5 and before > FEW_PARTS * after
    if unlikely and (patients.stated or evidence.likeness < bar):
        return 0
    return evidence.likeness * (before - after) * (1 + 2 * max(pure, 0)) * (1 + hinted)


def _repeated(values: Array) -> Array:
    return (values >= 0) & (np.bincount(values + 1)[values + 1] > 1)


def _told(values: Array, joined: Array, classes: Array) -> Array:
    """The rows whose patient the values tell. A value that occurs once does so only where most others repeat."""
    rows, repeated = values >= 0, _repeated(values)
    # A name that only ties copies to their original says nothing of whom that shows.
    if distinct(joined) - distinct(union(joined, values)) < (rows.sum() - distinct(values)) / 5:
        return np.zeros_like(rows)
    return repeated | (rows & (np.bincount(classes, repeated) > np.bincount(classes, rows) / 2)[classes])
