"""Snakemake ends, and frees the folder, whatever becomes of the process that started it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from commands import ENVIRONMENT, SUBBAND, preloaded, write_study
from subband.locking import exclusive

FAILS_WHEN_TOLD = """
import pathlib, sys, time

def feature(image):
    if "extract" in sys.argv[0]:
        pathlib.Path("began").touch()
        while not pathlib.Path("fail").exists():
            time.sleep(0.01)
        raise ValueError
    return [image.mean()]
"""
# The scheduler logs the end of a job while it holds its lock.
SIGNALS_ITSELF = """
import signal
from subband.workflow.startup import supervise_jobs

onstart:
    supervise_jobs(workflow, logger)
    logger.addFilter(lambda record: "Finished jobid" not in str(record.msg) or signal.raise_signal(signal.SIGTERM))

rule third:
    input: "second"
    output: touch("third")

rule second:
    input: "first"
    output: "second"
    shell: "sleep 1; touch second"

rule first:
    output: touch("first")
"""


@pytest.fixture
def deadline():
    """A hang fails the test."""
    previous = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("Snakemake hangs"))
    signal.alarm(180)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, previous)


def test_a_job_fails_after_the_launcher_was_killed(tmp_path, deadline):
    write_study(tmp_path / "scans")
    (tmp_path / "mine.py").write_text(FAILS_WHEN_TOLD)
    command = [*SUBBAND, "run", "scans", "--out", "out", "--features", "mine.py:feature", "--cores", "1"]
    launcher = subprocess.Popen(command, cwd=tmp_path, env=preloaded(), start_new_session=True)
    folder = tmp_path / "out/.subband"
    try:
        while not (folder / "began").exists():
            assert launcher.poll() is None
            time.sleep(0.01)
        launcher.kill()
        launcher.wait()
        (folder / "fail").touch()
        with exclusive(folder / ".subband.lock"):
            assert "Shutting down" in next(folder.glob(".snakemake/log/*")).read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(launcher.pid, signal.SIGKILL)


def test_sigterm_while_the_scheduler_is_busy(tmp_path):
    (tmp_path / "Snakefile").write_text(SIGNALS_ITSELF)
    subprocess.run([sys.executable, "-m", "snakemake", "--cores", "1"], cwd=tmp_path, env=ENVIRONMENT, timeout=180)
    assert (tmp_path / "first").exists()
    assert not (tmp_path / "third").exists()
