"""After a fault, the message names the cause, and the next run gives the clean result."""

import errno
import fcntl
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import fake_sources
from subband.datasets import download
from subband.datasets.registry import DATASETS, load
from subband.errors import Unavailable

ARCHIVE = "mias/all-mias.tar.gz"
FILMS = fake_sources.mias()[0]["all-mias.tar.gz"]


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0))


def assert_recovers(mirror):
    films = mirror.load("mias")["mias"]
    assert [Path(film.path).read_bytes() for film in films] == [FILMS[f"mdb{n:03}.pgm"] for n in range(1, 37)]
    assert mirror.kept() == sorted({*FILMS, "all-mias.tar.gz"} - {"Licence.txt"})


def in_a_process(mirror, prelude):
    code = (
        f"from subband.datasets.registry import load\n{prelude}\n"
        f"load('mias', {str(mirror.data)!r}, False, {mirror.site.url!r}, {str(mirror.tables)!r})"
    )
    return subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("fault", "attempts", "reason"),
    [
        (404, 1, "404"),
        ("html", 1, "web page"),
        ("cut", 3, "was cut"),
        ("drop", 3, "no connection"),
        (503, 3, "503"),
    ],
)
def test_a_failed_download_is_unavailable_and_leaves_nothing(mirror, no_pauses, fault, attempts, reason):
    mirror.site.faults[ARCHIVE] = [fault] * attempts
    with pytest.raises(Unavailable, match=reason):
        mirror.load("mias")
    assert len(mirror.site.requests) == attempts
    assert not mirror.kept()
    assert_recovers(mirror)


def test_a_passing_fault_is_retried(mirror, no_pauses):
    mirror.site.faults[ARCHIVE] = ["cut", 503]
    assert_recovers(mirror)
    assert len(mirror.site.requests) == 3


def test_a_slow_download_shows_progress(mirror, capsys):
    mirror.site.faults[ARCHIVE] = ["stall"]
    with ThreadPoolExecutor() as pool:
        run = pool.submit(mirror.load, "mias")
        assert mirror.site.stalled.wait(30)
        time.sleep(1.5)
        mirror.site.resume.set()
    assert run.result()
    out, err = capsys.readouterr()
    assert not out
    assert "all-mias.tar.gz: 100%" in err


def test_a_silent_server_is_given_up(mirror, no_pauses, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT", (1, 0.1))
    mirror.site.faults[ARCHIVE] = ["stall"] * 3
    with pytest.raises(Unavailable, match="all-mias"):
        mirror.load("mias")
    assert not mirror.kept()


def test_a_timeout_is_retried_only_once_the_host_has_answered(mirror, no_pauses, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT", (0.5, 0.5))
    first, second = sorted(fake_sources.ddsm()[0])[:2]
    mirror.site.faults = {f"ddsm/{first}": ["silent"], f"ddsm/{second}": ["silent"]}
    with pytest.raises(Unavailable, match="did not answer in time"):
        mirror.load("ddsm")
    assert len(mirror.site.requests) == 1
    assert len(mirror.load("ddsm")["ddsm"]) == 24
    assert mirror.site.requests.count(f"ddsm/{second}") == 2


@pytest.mark.parametrize("name", DATASETS)
def test_an_unreachable_host_costs_one_files_attempts(mirror, monkeypatch, name):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable, match="no connection"):
            load(name, mirror.data, False, f"http://127.0.0.1:{deaf.getsockname()[1]}", mirror.tables)
    assert 0 < sum(pauses) <= 1


def test_a_run_killed_during_a_download(mirror):
    mirror.site.faults[ARCHIVE] = ["stall"]
    with in_a_process(mirror, "") as run:
        assert mirror.site.stalled.wait(30)
        while run.poll() is None and not mirror.kept():
            time.sleep(0.01)
        run.kill()
    assert mirror.kept()
    with pytest.raises(Unavailable):
        mirror.load("mias", offline=True)
    assert_recovers(mirror)


def test_a_run_killed_during_an_extraction(mirror):
    die_in_the_fifth_file = """
import itertools, os, pathlib
write, count = pathlib.Path.write_bytes, itertools.count(1)
def dying(path, content):
    if next(count) < 5:
        return write(path, content)
    write(path, content[:100])
    os._exit(9)
pathlib.Path.write_bytes = dying
"""
    with in_a_process(mirror, die_in_the_fifth_file) as run:
        assert run.wait() == 9
    assert {name.partition(".partial")[2] for name in mirror.kept()} == {".gz", ".pgm"}
    assert_recovers(mirror)


@pytest.mark.parametrize("already_downloaded", [False, True])
def test_a_disk_that_takes_no_more(mirror, already_downloaded):
    if already_downloaded:
        fake_sources.write(mirror.data / ARCHIVE, (mirror.site.root / ARCHIVE).read_bytes())
    with in_a_process(mirror, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))") as run:
        assert "Unavailable: cannot write to" in run.communicate()[1]
    assert mirror.kept() == ["all-mias.tar.gz"] * already_downloaded
    assert_recovers(mirror)


def test_an_unwritable_folder_is_unavailable(mirror, monkeypatch):
    def read_only(*_, **__):  # permissions would not stop root
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "mkdir", read_only)
    with pytest.raises(Unavailable, match=r"cannot write to .*mias \(Read-only"):
        mirror.load("mias")


def test_a_file_system_without_locks(mirror, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)
    assert_recovers(mirror)


def test_two_runs_at_once_share_one_download(mirror):
    mirror.site.faults[ARCHIVE] = ["stall"]
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(mirror.load, "mias") for _ in range(2)]
        assert mirror.site.stalled.wait(30)
        time.sleep(0.1)
        mirror.site.resume.set()
    assert runs[0].result() == runs[1].result()
    assert mirror.site.requests == [ARCHIVE]
    assert_recovers(mirror)
