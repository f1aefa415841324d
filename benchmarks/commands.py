"""Whole commands: against a plain script, one by one, and as the cohort grows."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cohort import write_cohort
from features import Row
from subband.papers.planning import PAPERS
from subband.report.tables import read_csv
from subband.workers import ONE_THREAD

CORES = "2"
SUBBAND = str(Path(sys.executable).with_name("subband"))
TESTS = Path(__file__).parents[1] / "tests"


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    printed: str


def measure(*command: object, cwd: Path | None = None, code: Path = TESTS, is_ours: bool = True) -> Measured:
    """`code` is a folder of modules that come before the installed ones.

    A baseline's libraries are told to use one thread in each process. Ours must see to that themselves.
    """
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    environment |= {"PYTHONPATH": str(code)} | ({} if is_ours else ONE_THREAD)
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        printed = "".join(process.stdout or ())
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(printed)
    return Measured(time.perf_counter() - start, usage.ru_maxrss / 1024, printed)


def run(images: Path, out: Path, *options: str) -> Measured:
    return measure(SUBBAND, "run", images, "--out", out, "--cores", CORES, *options)


def against_plain(scratch: Path) -> Iterator[Row]:
    for width, height in ((256, 256), (480, 560)):
        images, out = write_cohort(scratch / f"images{width}", 1000, width, height), scratch / f"out{width}"
        ours = run(images, out, "--features", "all", "--classifiers", "logistic,svm")
        plain = Path(__file__).with_name("plain_study.py")
        theirs = measure(sys.executable, plain, images, out / "predictions.csv", CORES, is_ours=False)
        _require_same_scores(out, theirs.printed)
        yield (
            f"a cold study of all methods, 1000 images of {width} x {height}",
            "a plain script",
            theirs.seconds,
            ours.seconds,
            2,
        )


def _require_same_scores(out: Path, printed: str) -> None:
    """A race counts only if both did the same work."""
    ours = {
        f"{row['features']} {row['classifier']}": row["value"]
        for row in read_csv(out / "scores.csv").to_dict("records")
        if (row["protocol"], row["metric"]) == ("leak_free", "balanced_accuracy")
    }
    for name, _, theirs in (line.rpartition(" ") for line in printed.splitlines()):
        if abs(ours[name] - float(theirs)) > 0.05:  # the two calibrate on different inner folds
            sys.exit(f"{name} scores {ours[name]}, and {theirs} in the plain script")


def one_by_one(scratch: Path, data_dir: Path | None) -> Iterator[tuple[str, Measured]]:
    images, out = write_cohort(scratch / "images", 300, 512, 512), scratch / "out"
    yield "subband --help", measure(SUBBAND, "--help")
    yield "subband run, 300 images of 512 x 512", run(images, out)
    yield "the same again", run(images, out)
    yield "subband predict, the same images", measure(SUBBAND, "predict", out, images, "--out", scratch / "new.csv")
    config = ["--config", "offline=True", *([f"data_dir={data_dir.absolute()}"] if data_dir else [])]
    for number, target in enumerate(["demo", *([*PAPERS, "all"] if data_dir else [])]):
        (folder := scratch / f"workflow{number}").mkdir()
        command = (SUBBAND, "workflow", target, "--cores", CORES, *config)
        yield f"snakemake {target}", measure(*command, cwd=folder)
        if target in ("demo", "all"):
            yield "the same again", measure(*command, cwd=folder)


def growing(scratch: Path) -> Iterator[tuple[str, Measured]]:
    for count, width, height, bits in (
        (2000, 128, 128, 8),
        (20000, 128, 128, 8),
        (20, 1024, 1024, 16),
        (20, 4000, 5000, 16),
    ):
        images = write_cohort(scratch / f"images{count}x{width}", count, width, height, bits)
        yield (
            f"subband run, {count} images of {width} x {height}, {bits}-bit",
            run(images, scratch / f"out{count}x{width}"),
        )
