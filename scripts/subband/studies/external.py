"""Hold a later cohort to a saved model: the same kind of input, the same classes, and nobody from its training."""

from collections import Counter

import numpy as np

from subband.arrays import Array
from subband.cohorts.cohort import FEATURE, LEFT_OUT, Cohort, Finding
from subband.errors import InputError, refuse
from subband.phrases import listed
from subband.studies.findings import FOREIGN, SEEN
from subband.studies.model import Model
from subband.studies.prediction import check_kind, size_warning, unlike_training
from subband.studies.seen import SAME_PATIENT


def fitted_to(model: Model, cohort: Cohort) -> tuple[Cohort, list[str]]:
    """With the model's columns and no split, and notes for the reader. Raises InputError if it cannot be scored."""
    check_kind(model, cohort)
    if unknown := [repr(label) for label in cohort.images_by_label if label not in model.classes]:
        raise InputError(
            f"the model knows the classes {listed(map(repr, model.classes))}, and not {listed(unknown, 'or')}. "
            "Rename the labels, or pick some with --classes."
        )
    table = cohort.table.assign(split="")
    others = table.columns[~table.columns.str.startswith(FEATURE)]
    notes = ["A model of format 1 cannot tell whether its training had these images or patients."] * (not model.seen)
    if lacking := [label for label in model.classes if label not in cohort.images_by_label]:
        notes.append(f"This cohort has no case of {listed(lacking, 'or')}, so the score is over the other classes.")
    if model.verdict == "confounded":
        notes.append(f"The model's own study was confounded by {listed(model.explained_by)}.")
    columns = [*others, *(FEATURE + name for name in model.table_columns)]
    return Cohort(table[columns]), [*notes, *size_warning(model, cohort, names_one=False)]


def without_seen(model: Model, cohort: Cohort, likeness: Array, by_id: bool) -> tuple[Cohort, list[Finding]]:
    """Foreign images stay, since to leave out the hard ones would flatter the model."""
    images = cohort.table["image"]
    reasons = model.seen.reasons(cohort, likeness, by_id).to_numpy(str) if model.seen else np.full(len(cohort), "")
    left = Cohort(cohort.table.assign(split=np.where(reasons == "", "", LEFT_OUT)))
    patients = left.kept.groups_by_label if left.in_training.any() else {}
    if (reasons != "").any() and (len(patients) < 2 or min(patients.values()) < 2):
        how = ", ".join(f"{count} as {why}" for why, count in Counter(reasons[reasons != ""].tolist()).most_common())
        advice = " If these ids were numbered afresh for other people, add --new-patients." * (SAME_PATIENT in how)
        refuse(
            [f"the model's training had most of this cohort ({how}), and too few are left. Give new patients.{advice}"]
        )
    foreign = np.where(reasons == "", unlike_training(model, cohort.table, likeness), "")
    findings = [
        *(Finding(SEEN, image, "", f"left out: {why}") for image, why in zip(images, reasons, strict=True) if why),
        *(Finding(FOREIGN, image, "", str(why)) for image, why in zip(images, foreign, strict=True) if why),
    ]
    return left, findings
