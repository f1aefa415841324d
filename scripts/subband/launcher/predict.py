"""`subband predict`."""

import csv
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from subband.errors import InputError
from subband.evaluation.training import cutoffs_of
from subband.files import model_file
from subband.phrases import listed
from subband.report.pages import number
from subband.report.tables import write_csv
from subband.studies.model import Model, load_model
from subband.studies.prediction import by_patient, cohort_for, patients_of, predict


def main(options: Namespace) -> int:
    out = options.out
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out}: the predictions are a CSV file, so end its name in .csv")
    if out.exists() and not _holds_only_predictions(out):
        raise InputError(f"{out} exists, and holds more than earlier predictions. Give --out another file.")
    model = load_model(model_file(options.model), options.plugin)
    cohort, remarks = cohort_for(model, options.images, options.cores, options.patient_pattern or "")
    patients = patients_of(cohort) if options.per_patient else None
    table = predict(model, cohort)
    table = table if patients is None else by_patient(model, patients, table)
    write_csv(out, table)
    print(f"Wrote {out}. {'Images' if patients is None else 'Patients'} per predicted class:")
    for label, count in table["predicted"].value_counts().items():
        print(f"  {label or 'no label, being unlike the training images (see the column reason)'}: {count}")
    for remark in (*remarks, *_about(model)):
        print(remark)
    return 0


def _about(model: Model) -> Iterator[str]:
    named, cutoffs = listed(model.explained_by), cutoffs_of(model.estimator, len(model.classes))
    if len(cutoffs) == 2:
        yield f"The label is {model.classes[1]} from a probability of {number(cutoffs[1])}, as chosen in training."
    if model.verdict == "confounded":
        yield f"Warning: this model's study was confounded by {named}. Its labels follow that, and not the tissue."
    elif model.verdict in ("no_signal", "too_few_patients"):
        found = "found no signal" if model.verdict == "no_signal" else "had too few patients to find a signal"
        yield f"Warning: this model's study {found}. Its labels may be no better than guesses."
    elif named:
        yield f"Note: in this model's study, {named} alone accounted for the score."
    if not model.familiar:
        yield "Note: a model of format 1 cannot tell a foreign image. Run its study again to get that check."


def _holds_only_predictions(path: Path) -> bool:
    """A column of the user's own is the sign of work that must not be lost."""
    with path.open(encoding="utf-8", errors="replace", newline="") as stream:
        header = next(csv.reader(stream), [])
    others = [name for name in header[2:] if name not in ("n_images", "reason")]
    is_ours = header[:2] in (["image", "predicted"], ["patient", "predicted"]) and bool(others)
    return is_ours and all(name.startswith(("score_", "probability_")) for name in others)
