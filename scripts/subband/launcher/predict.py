"""`subband predict`."""

import csv
from argparse import Namespace
from pathlib import Path

from subband.errors import InputError
from subband.report.tables import write_csv
from subband.studies.model import load_model
from subband.studies.prediction import predict, samples_for
from subband.workers import tune_workers


def main(options: Namespace) -> int:
    out = options.out
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out}: the predictions are a CSV file, so end its name in .csv")
    if out.exists() and not _holds_only_predictions(out):
        raise InputError(f"{out} exists, and holds more than earlier predictions. Give --out another file.")
    tune_workers()
    path = options.study if options.study.is_file() else options.study / "model.skops"
    model = load_model(path, options.plugin)
    samples, remarks = samples_for(model, options.images, options.cores)
    table = predict(model, samples, options.cores)
    write_csv(out, table)
    print(f"Wrote {out}. Images per predicted class:")
    for label, count in table["predicted"].value_counts().items():
        print(f"  {label}: {count}")
    for remark in remarks:
        print(remark)
    return 0


def _holds_only_predictions(path: Path) -> bool:
    """A column of the user's own is the sign of work that must not be lost."""
    with path.open(encoding="utf-8", errors="replace", newline="") as stream:
        header = next(csv.reader(stream), [])
    return header[:2] == ["image", "predicted"] and {name[:6] for name in header[2:]} == {"score_"}
