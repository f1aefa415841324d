"""Run the product as a user does, in processes of its own."""

import atexit
import csv
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from subband.files import PACKAGE, WORKFLOW
from subband.launcher.job_server import LIBRARIES, serving

ENVIRONMENT = os.environ | {"PYTHONPATH": str(PACKAGE.parent), "no_proxy": "127.0.0.1", "HF_HUB_OFFLINE": "1"}
SUBBAND = [sys.executable, "-c", "import sys; from subband.launcher.cli import main; sys.exit(main())"]
QUICK = ["--features", "hh,histogram", "--classifiers", "logistic", "--repeats", "1"]
TABLES = ("scores.csv", "predictions.csv", "samples.csv", "audit.csv", "differences.csv", "features.csv")


@cache
def preloaded():
    """An environment in which all runs share one job server. It holds no code of the product, which tests may edit."""
    stack, more = (
        ExitStack(),
        ["pydicom", "skops.io", "scipy.signal", "matplotlib.backends.backend_pdf", "fontTools.subset"],
    )
    atexit.register(stack.close)
    return ENVIRONMENT | stack.enter_context(serving([*LIBRARIES, *more]))


def call(command, cwd=None, code=0):
    """All that the command printed."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=preloaded(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == code, done.stdout[-4000:]
    return done.stdout


def subband(*arguments, cwd=None, code=0):
    return call([*SUBBAND, *arguments], cwd, code)


def snakemake(folder, *arguments, code=0, workflow=WORKFLOW, **config):
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps({"offline": True, "backbone": ""} | config, default=str))
    return call(
        [sys.executable, "-m", "snakemake", "-s", workflow / "Snakefile", *arguments, "--cores", "2"], folder, code
    )


def rows(path, **wanted):
    with Path(path).open(encoding="utf-8", newline="") as stream:
        return [row for row in csv.DictReader(stream) if wanted.items() <= row.items()]


def headline(out, protocol="leak_free", metric="balanced_accuracy"):
    (row,) = rows(out / "scores.csv", features="best", protocol=protocol, metric=metric)
    return float(row["value"])


def tables(out):
    return {name: (out / name).read_bytes() for name in TABLES}


def extracted(work, analysis="studies/study", count="images_extracted"):
    return sum(json.loads(log.read_text())[count] for log in (work / "logs" / analysis / "extract").glob("*.log"))


def picture(rng, blur, side=48):
    """Noise, blurred more in one class than in the other. The frame is the same in all."""
    noise = cv2.GaussianBlur(rng.normal(size=(side, side)), (0, 0), blur)
    return np.pad(np.clip(128 + 30 * noise[3:-3, 3:-3] / noise.std(), 1, 255), 3).astype(np.uint8)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, pixels)[1].tobytes())


def write_study(folder, classes=(("fine", 0.5), ("coarse", 1.5)), patients=6, views=2, seed=0):
    """folder/<class>/<patient>/<view>.png, and the rows of a sheet for the same."""
    rng, listed = np.random.default_rng(seed), []
    for number, (label, blur) in enumerate(classes):
        for patient in range(patients):
            for view in range(views):
                name = f"{label}/person{seed}x{number}x{patient}/view{view}.png"
                save(folder / name, picture(rng, blur * rng.uniform(0.9, 1.1)))
                listed.append({"image": name, "label": label, "patient": name.split("/")[-2]})
    return listed


def write_sheet(path, listed):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(listed[0]))
        writer.writeheader()
        writer.writerows(listed)
    return path
