"""Where the workflow's own files are, and how any file is written and identified."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

Value = TypeVar("Value")

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the workflow inside the package; a clone has the package inside the workflow.
WORKFLOW = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
RESOURCES = WORKFLOW / "resources"
# The hidden folder that marks an output folder of `subband run`.
OUTPUT_MARKER = ".subband"
# How often each test image has been scored. It is no rule's output, since Snakemake would delete it before a rerun.
TEST_LOOKS = "test_looks.json"
# What a study leaves in its folder.
STUDY_CHARTS = ("ranking", "roc", "calibration", "decision", "importance")
STUDY_FILES = (
    *("answer.json", "report.html", "images.html", "model.skops", *(f"{name}.svg" for name in STUDY_CHARTS)),
    *("scores.csv", "predictions.csv", "samples.csv", "audit.csv", "differences.csv", "features.csv"),
    *("cohort.csv", "subgroups.csv", "importance.csv"),
)


def model_file(study: Path) -> Path:
    """From a study's folder, or the file itself."""
    return study if study.is_file() else study / "model.skops"


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block completes."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.urandom(6).hex()}.partial{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except BaseException:
        with suppress(OSError):
            scratch.unlink()
        raise


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: str | Path, value: object) -> None:
    """Dataclasses are written as their fields."""
    write_text(path, json.dumps(value, default=vars))


def save_arrays(path: str | Path, arrays: Iterable[tuple[str, Any]]) -> None:
    """As `numpy.savez`, but with only one array in memory at a time."""
    from zipfile import ZipFile

    from numpy.lib.format import write_array

    with atomic(path) as scratch, ZipFile(scratch, "w") as archive:
        for name, array in arrays:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                write_array(member, array, allow_pickle=False)


def read_json(path: str | Path, kind: type[Value]) -> Value:
    """What `write_json` wrote, as its type again."""
    from pydantic import TypeAdapter

    return TypeAdapter(kind).validate_python(json.loads(Path(path).read_bytes()))


def file_digest(path: str | Path) -> str:
    """The SHA-256 of a file's bytes."""
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def folder_state(folder: str | Path) -> str:
    """Changes whenever a file below the folder does, even if an older one takes its place."""
    paths = [
        Path(parent, name)
        for parent, _, names in os.walk(Path(folder).expanduser(), followlinks=True)
        for name in names
    ]
    statuses = [(str(path), path.stat()) for path in sorted(paths) if path.exists()]
    return digest([(path, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for path, each in statuses])


def digest(*values: object) -> str:
    """A short name for values whose `repr` is the same in every process."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]
