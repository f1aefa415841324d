"""Subband on real cohorts, beside the fastest radiomics library and beside an earlier release, on equal threads.

    run.py peers --cohorts DIR --peer-python ENV/bin/python --release CHECKOUT --data-dir DIR [--rows ...]

The cohorts' folder has the sheets of SHEETS, with the columns image, label, patient and, but for skin, mask.
The peer's Python has pictologics and scikit-learn, and has imported pictologics once, which compiles it.
"""

import compileall
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path

import cv2
import pandas as pd
from threadpoolctl import threadpool_limits

from commands import CORES, Measured, measure
from features import Row
from subband.cohorts.from_listing import check_listing
from subband.cohorts.listing import list_samples
from subband.features.cache import compute
from subband.features.sources import ImageFeatures
from subband.files import WORKFLOW
from subband.step import step
from subband.studies.options import Study
from subband.studies.preparation import preparation_for

SHEETS = {
    "lidc": "lidc/samples.csv",
    "sarcoma MR": "sarcoma/nifti_MR_T1.csv",
    "sarcoma MR from DICOM": "sarcoma/dicom_MR_T1.csv",
    "skin": "skin/samples.csv",
    "ultrasound": "ultrasound/samples.csv",
}
# The name by which --rows picks it: the method of `Race`, its cohort, and the option that it needs.
ROWS = {
    "lidc-volume": ("volume", "lidc", "peer_python"),
    "sarcoma-volume": ("volume", "sarcoma MR", "peer_python"),
    "lidc-study": ("peer_study", "lidc", "peer_python"),
    "sarcoma-study": ("peer_study", "sarcoma MR from DICOM", "peer_python"),
    "skin-study": ("study", "skin", "release"),
    "ultrasound-study": ("study", "ultrasound", "release"),
    "predict": ("predict", "ultrasound", "release"),
    "all": ("papers", "", "data_dir"),
}
VOLUME_METHODS = ("texture", "surroundings", "shape")
PEER, PICTOLOGICS = Path(__file__).with_name("peer_study.py"), "pictologics at 1 mm, with eight wavelet bands"
SIDES = ("release", "ours")
TURNS, LONG = 3, 60  # a command that takes more seconds than that is run once
LAUNCH = "import sys; from subband.launcher.cli import main; sys.exit(main())"


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("peers")
    group.add_argument("--cohorts", type=Path, help="the folder of the cohorts; see peers.py")
    group.add_argument("--peer-python", type=Path, help="a Python that has pictologics and scikit-learn")
    group.add_argument("--release", type=Path, help="a checkout of the release to compare with")
    group.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="all by default")
    group.add_argument("--most", type=int, help="for a trial: about this many images of each cohort")
    group.add_argument("--cores", default=CORES, help="for both sides of a whole command")


def rows(options: Namespace, scratch: Path) -> Iterator[Row]:
    for name in options.rows:
        for needed in (ROWS[name][2], "cohorts" if ROWS[name][1] else "release"):
            if not getattr(options, needed):
                sys.exit(f"The row {name} needs --{needed.replace('_', '-')}. Give it, or pick others with --rows.")
    studied: dict[str, Race] = {}
    for method, cohort, _ in map(ROWS.__getitem__, options.rows):
        yield from getattr(studied.setdefault(cohort, Race(options, cohort, scratch / cohort)), method)()


def quickest(*commands: Callable[[], Measured]) -> list[float]:
    """The least time of each. They take turns, since a shared machine's speed drifts from minute to minute."""
    turns = [[command().seconds for command in commands]]
    while len(turns) < TURNS and max(turns[0]) < LONG:
        turns.append([command().seconds for command in commands])
    return list(map(min, zip(*turns, strict=True)))


class Race:
    """The rows of one cohort."""

    def __init__(self, options: Namespace, cohort: str, folder: Path) -> None:
        self.options, self.cohort, self.folder = options, cohort, folder
        folder.mkdir(exist_ok=True)

    @cached_property
    def table(self) -> pd.DataFrame:
        """With absolute paths. It is read through once, so that neither side waits for the disk."""
        sheet = self.options.cohorts.absolute() / SHEETS[self.cohort]
        table = pd.read_csv(sheet, dtype=str, keep_default_na=False)
        table = table[:: max(1, len(table) // (self.options.most or len(table)))]
        for column in table.columns.intersection(["image", "mask"]):
            table[column] = [str(sheet.parent / name) for name in table[column]]
            for path in map(Path, table[column]):
                for file in path.iterdir() if path.is_dir() else [path]:
                    file.read_bytes()
        return table

    def sheet(self, count: int | None = None) -> Path:
        self.table[:count].to_csv(path := self.folder / f"{count or 'all'}.csv", index=False)
        return path

    def volume(self) -> Iterator[Row]:
        """Processor time on one thread, warm. The two take turns, so that the machine's load falls on both."""
        cv2.setNumThreads(1)
        listing = list_samples(self.sheet())
        preparation = preparation_for(Study("race", self.sheet()), check_listing(listing)[0])
        sources = [ImageFeatures(step(name), preparation) for name in VOLUME_METHODS]
        command = [self.options.peer_python, PEER, "volumes", self.sheet()]
        theirs = ours = 0.0
        with (
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer,
            threadpool_limits(1),
        ):
            count, turn = len(listing.samples), max(1, len(listing.samples) // 10)
            for lap, first in enumerate([0, *range(0, count, turn)]):  # the first lap warms up
                batch = range(first, min(first + turn, count))
                print(*batch, sep="\n", file=peer.stdin, flush=True)
                theirs += bool(lap) * sum(float(peer.stdout.readline()) for _ in batch)
                start = time.process_time()
                for row in batch:
                    compute(listing.samples[row], sources)
                ours += bool(lap) * (time.process_time() - start)
        yield f"a volume's features, reading included: {self.cohort}", PICTOLOGICS, theirs / count, ours / count, 2

    def peer_study(self) -> Iterator[Row]:
        command = (self.options.peer_python, PEER, "study", self.sheet(), self.options.cores)
        seconds = quickest(partial(measure, *command, code=PEER.parent, is_ours=False), partial(self._run, "ours"))
        yield self._cold_study, f"{PICTOLOGICS}, and scikit-learn", *seconds, 2

    def study(self) -> Iterator[Row]:
        yield self._cold_study, "the release", *self._studies, 2

    def predict(self) -> Iterator[Row]:
        """Each side with the model of its own study."""
        assert self._studies
        for count, target in ((1, 1), (len(self.table), 2)):
            seconds = quickest(*(partial(self._predict, side, count) for side in SIDES))
            yield f"predict, on {count} of {self.cohort}", "the release", *seconds, target

    def papers(self) -> Iterator[Row]:
        config = ["offline=True", f"data_dir={self.options.data_dir.absolute()}"]
        arguments = ("workflow", "all", "--cores", self.options.cores, "--config", *config)
        yield "all, cold", "the release", *(self._subband(side, *arguments).seconds for side in SIDES), 1

    @property
    def _cold_study(self) -> str:
        return f"a cold study of {self.cohort}, {len(self.table):,} images"

    @cached_property
    def _studies(self) -> list[float]:
        return quickest(*(partial(self._run, side) for side in SIDES))

    def _run(self, side: str) -> Measured:
        shutil.rmtree(self.folder / side, ignore_errors=True)
        return self._subband(side, "run", self.sheet(), "--out", self.folder / side, "--cores", self.options.cores)

    def _predict(self, side: str, count: int) -> Measured:
        (out := self.folder / "predicted.csv").unlink(missing_ok=True)
        return self._subband(side, "predict", self.folder / side, self.sheet(count), "--out", out)

    def _installed(self, side: str) -> Path:
        """A copy with its bytecode, as pip leaves it."""
        if not (copy := self.folder.with_name(f"{side}.code")).exists():
            checkout = self.options.release if side == "release" else WORKFLOW
            for name in ("scripts", "rules", "resources", "envs", "profiles"):
                shutil.copytree(checkout / name, copy / name)
            for name in ("Snakefile", "config.yaml"):
                shutil.copy(checkout / name, copy)
            compileall.compile_dir(copy / "scripts", quiet=1)
        return copy

    def _subband(self, side: str, *arguments: object) -> Measured:
        """Both sides run on this Python and its libraries."""
        (cwd := self.folder / f"{side}.work").mkdir(exist_ok=True)
        code = self._installed(side) / "scripts"
        return measure(sys.executable, "-c", LAUNCH, *arguments, cwd=cwd, code=code, is_ours=side == "ours")
