"""The command line. Nothing heavy is imported until a command runs."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from textwrap import fill

from subband import __version__
from subband.errors import InputError
from subband.features.names import METHODS
from subband.workers import seldom_collecting, tune_workers
from subband.workflow.failures import MARK, explain

OVERVIEW = """examples:
  subband run scans --out study                   do the images tell the classes apart, and is there a leak?
  subband evaluate study later --out check        score that study's model on a later, labelled cohort
  subband predict study new --out labels.csv      label new images with that model
  subband workflow demo                           try it on generated images

Subband is research software, and no medical device."""

IMAGES = f"""IMAGES is a folder or a sample sheet:
  scans/<class>/<patient>/<image>     or scans/<class>/<image>, or either below train/ and test/
  samples.csv (or .tsv, .xlsx)        columns: image, label, and optionally patient, site, mask, x, y, size, split
  features.csv                        a sheet without an image column: its numbers are the features
Images may be PNG, JPEG, TIFF, BMP, GIF, PGM, PPM, DICOM or NPY, and volumes NIfTI, NRRD, MetaImage or
DICOM series. They are never changed.

methods:      {fill(", ".join(METHODS), 96, subsequent_indent=" " * 14)};
              all for each of these; a+b to join two; file.py:function for your own
classifiers:  ridge, logistic, svm, svm_linear, svm_poly, naive_bayes, knn, ann, forest, class_core"""


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["workflow"]:  # the rest is Snakemake's to parse
        options = argparse.Namespace(command="workflow", arguments=arguments[1:])
    else:
        options = build_parser().parse_args(arguments or ["--help"], argparse.Namespace(arguments=arguments))
    tune_workers()
    try:
        with seldom_collecting():
            return import_module(f"subband.launcher.{options.command.replace('evaluate', 'run')}").main(options)
    except (InputError, OSError) as error:
        print(MARK + explain(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. The same command carries on from here.", file=sys.stderr)
        return 130


def build_parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    description = "Classify medical images by wavelet, Gabor and DCT features, without leaks."
    parser = argparse.ArgumentParser("subband", description=description, epilog=OVERVIEW, formatter_class=layout)
    parser.add_argument("--version", action="version", version=f"subband {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    summary = "test whether labelled images tell their classes apart, audit them, and save a model"
    usage = "subband run IMAGES --out DIR [options]\n       subband run --configfile DIR/run.yaml --out OTHER"
    run = commands.add_parser(
        "run", usage=usage, help=summary, description=summary, epilog=IMAGES, formatter_class=layout
    )
    summary = "score a study's saved model on a later, labelled cohort"
    usage = "subband evaluate DIR IMAGES --out OTHER [options]"
    evaluate = commands.add_parser("evaluate", usage=usage, help=summary, description=summary)
    summary = "label new images with a study's saved model"
    predict = commands.add_parser("predict", help=summary, description=summary)
    commands.add_parser("workflow", help="run the installed Snakemake workflow here; takes Snakemake's arguments")

    for add in (evaluate.add_argument, predict.add_argument):
        add("model", metavar="DIR", type=Path, help="the folder of `subband run`, or its model.skops")
        add("--plugin", metavar="FILE.py", type=Path, help="your own feature method, if the model has one")
    run.add_argument("images", metavar="IMAGES", type=Path, nargs="?", help="a folder or a sample sheet")
    evaluate.add_argument("images", metavar="IMAGES", type=Path, help="a folder or a sample sheet")
    predict.add_argument("images", metavar="IMAGES", type=Path, help="a folder, a sheet or one image")
    predict.add_argument("--out", metavar="FILE.csv", type=Path, required=True, help="where to write the labels")
    predict.add_argument("--per-patient", action="store_true", help="one row a patient, from their images' mean scores")
    for command in (run, evaluate):
        _add_cohort_options(command)
    _add_training_options(run)
    fresh = "an id that the training had is another person's here"
    evaluate.add_argument("--new-patients", action="store_true", default=None, help=fresh)
    for add in (run.add_argument, evaluate.add_argument, predict.add_argument):
        add("--patient-pattern", metavar="REGEX", help="finds the patient in a file's name, such as '^([^_]+)_'")
        add("--cores", metavar="N", type=_cores, default=_cores("all"), help="(default: all)")
    return parser


def _add_cohort_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--out", metavar="DIR", type=Path, required=True, help="a new folder, or an earlier run's")
    add("--classes", metavar="A,B", type=_names, help="only these labels; a+b pools two")
    add(
        "--column",
        dest="columns",
        metavar="ROLE=NAME",
        type=_column,
        action="append",
        help="which column is the label, patient, site, image, mask, ...; may be repeated",
    )
    add("--covariates", metavar="A,B", type=_names, help="clinical columns: scored alone, and with the images")
    add("--positive", metavar="CLASS", help="the class that sensitivity is about")
    add("--trust-ids", action="store_true", default=None, help="group by the given ids and by copies, and seek no more")
    add("--mask-label", metavar="N", help="the value, or the structure's name, that is inside (default: each)")
    add("--no-audit", dest="audit", action="store_false", default=None, help="skip the search for confounders")
    add("--seed", metavar="N", type=int, help="of the folds and resamples (default: 0)")
    add("--configfile", metavar="FILE", type=Path, help="other settings, as in config.yaml; or a study's run.yaml")
    add("--profile", metavar="P", help="run on a cluster: slurm, cluster, or a Snakemake profile")


def _add_training_options(run: argparse.ArgumentParser) -> None:
    add = run.add_argument
    add("--features", metavar="A,B", type=_names, help="(default: texture; with masks, texture+surroundings+shape)")
    add("--classifiers", metavar="A,B", type=_names, help="(default: ridge)")
    add("--sensitivity", metavar="0.9", type=float, help="set the threshold for this (default: for balanced accuracy)")
    add("--test-site", metavar="NAME", help="hold this site out as the test set")
    add("--masks", action="store_true", default=None, help="use x_mask.png as the mask of x.png")
    add("--slices", action="store_true", default=None, help="take DICOM slices as single images, not as volumes")
    add("--region-size", metavar="PX", type=int, help="cut a square: on the sheet's x and y, or the centre")
    add("--resize", metavar=("WIDTH", "HEIGHT"), nargs="+", type=int, help="in pixels (default: as they are)")
    add("--window", metavar=("LOW", "HIGH"), nargs="+", help="clip intensities, such as -1050 -500; or: image")
    add("--channel", choices=("luma", "red", "green", "blue"), help="of colour images (default: all of them)")
    add("--repeats", metavar="N", type=int, help="of cross-validation (default: 3; from 2,000 images, 1)")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _column(text: str) -> tuple[str, str]:
    role, equals, name = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form ROLE=NAME, such as label=Target")
    return role.strip().lower(), name


def _cores(text: str) -> int:
    """More workers than cores would only get in each other's way."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if text != "all" and not (text.isdigit() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1, or all")
    return available if text == "all" else min(int(text), available)
