"""After each fault, the same command gives the clean run's results, or a clear message."""

import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from commands import QUICK, SUBBAND, call, preloaded, rows, subband, tables, write_sheet, write_study
from fake_sources import write_site, write_tables
from loopback import serve
from subband.files import folder_state

pytestmark = pytest.mark.xdist_group("faults")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    root = tmp_path_factory.mktemp("clean")
    listed = write_study(root / "scans")
    subband("run", root / "scans", "--out", root / "out", *QUICK)
    return root, listed, tables(root / "out")


def start(*arguments, cwd=None):
    command = [*SUBBAND, *map(str, arguments)]
    return subprocess.Popen(command, cwd=cwd, env=preloaded(), stderr=subprocess.DEVNULL, start_new_session=True)


def kill_when(process, condition):
    while not condition():
        assert process.poll() is None
        time.sleep(0.002)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def can_mount():
    probe = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/mnt"]
    return shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0


@pytest.mark.parametrize("sign", ["cache/*/*.pack", "logs/studies/study/train/*"], ids=["extraction", "training"])
def test_a_killed_run_carries_on(clean, tmp_path, sign):
    arguments = ["run", clean[0] / "scans", "--out", tmp_path, *QUICK]
    kill_when(start(*arguments), lambda: any((tmp_path / ".subband").glob(sign)))
    assert not (tmp_path / "scores.csv").exists()
    subband(*arguments)
    assert tables(tmp_path) == clean[2]


def test_a_run_killed_during_a_download_carries_on(tmp_path):
    with serve(write_site(tmp_path / "site")) as site:
        site.faults["mias/all-mias.tar.gz"] = ["stall"]
        config = [f"mirror={site.url}", f"tables={write_tables(tmp_path / 'tables')}"]
        arguments = ["workflow", "results/datasets/mias/check.txt", "--config", *config]
        kill_when(start(*arguments, cwd=tmp_path), site.stalled.is_set)
        subband(*arguments, cwd=tmp_path)
    assert len(list((tmp_path / "data/mias").rglob("mdb*.pgm"))) == 36
    assert "lesion centres survive" in (tmp_path / "results/datasets/mias/check.txt").read_text()


@pytest.mark.skipif(not can_mount(), reason="needs a mount namespace")
def test_a_full_disk_is_named_and_the_run_recovers_from_read_only_images(clean, tmp_path):
    script = """set -e; scans=$1; shift
        mount --bind "$scans" "$scans"; mount -o remount,bind,ro "$scans"
        mkdir disk; mount -t tmpfs none disk
        for room in 40k 260k 700k; do
            mount -o remount,size=$room disk
            if "$@"; then exit 9; fi
        done
        mount -o remount,size=50m disk; "$@" >/dev/null; cp -r disk/out kept"""
    command = [*SUBBAND, "run", clean[0] / "scans", "--out", "disk/out", *QUICK]
    said = call(["unshare", "-rm", "bash", "-c", script, "-", clean[0] / "scans", *command], tmp_path)
    assert said.count("No space left on device") == 3
    assert "Traceback" not in said
    assert tables(tmp_path / "kept") == clean[2]


def test_damaged_cache_entries_are_recomputed_and_stale_ones_dropped(clean, tmp_path):
    shutil.copytree(clean[0] / "out/.subband/cache", tmp_path / ".subband/cache")
    entries = sorted((tmp_path / ".subband/cache").glob("*/*.pack"))
    older = shutil.copytree(entries[0].parent, tmp_path / f".subband/cache/hh-{'0' * 24}")
    entries[0].write_bytes(b"")
    entries[1].write_bytes(entries[1].read_bytes()[:8])
    entries[-1].write_bytes(entries[-1].read_bytes()[:-4] + b"\0\0\0\x7f")
    subband("run", clean[0] / "scans", "--out", tmp_path, *QUICK)
    assert tables(tmp_path) == clean[2]
    assert not older.exists()


def test_an_older_file_in_an_images_place_is_noticed_without_snakemakes_records(clean, tmp_path):
    scans, out = shutil.copytree(clean[0] / "scans", tmp_path / "scans"), tmp_path / "out"
    subband("run", scans, "--out", out, *QUICK)
    shutil.rmtree(out / ".subband/.snakemake")
    fine, coarse = clean[1][0]["image"], clean[1][-1]["image"]
    shutil.copyfile(scans / coarse, scans / fine)
    os.utime(scans / fine, (1e9, 1e9))
    subband("run", scans, "--out", out, *QUICK)
    assert len({rows(out / "features.csv", image=image)[0]["hh_entropy"] for image in (fine, coarse)}) == 1
    assert rows(out / "audit.csv", check="conflicting_labels")


def test_runs_may_share_a_cache_or_an_output_folder(clean, tmp_path):
    (tmp_path / "shared.yaml").write_text("cache_dir: cache")
    arguments = ["run", clean[0] / "scans", "--configfile", "shared.yaml", *QUICK, "--out"]
    runs = [start(*arguments, out, cwd=tmp_path) for out in ("one", "two", "two")]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert tables(tmp_path / "one") == tables(tmp_path / "two") == clean[2]
    subband("workflow", "prune_cache", cwd=tmp_path)
    assert len(list((tmp_path / "cache").glob("*/*.pack"))) == 3


def test_a_folder_with_other_files_is_left_alone(clean, tmp_path):
    (tmp_path / "scores.csv").write_text("a year's work")
    before = folder_state(tmp_path)
    assert "holds other files" in subband("run", clean[0] / "scans", "--out", tmp_path, code=1)
    assert folder_state(tmp_path) == before
    assert "would overwrite" in subband("run", clean[0] / "out/samples.csv", "--out", clean[0] / "out", code=1)


def test_cores_job_sizes_row_order_and_folder_change_no_table(clean, tmp_path):
    scans = shutil.copytree(clean[0] / "scans", tmp_path / "elsewhere")
    sheet = write_sheet(scans / "sheet.csv", random.Random(0).sample(clean[1], 24))
    (tmp_path / "jobs.yaml").write_text("images_per_job: 7\nfolds_per_job: 3")
    subband("run", sheet, "--out", tmp_path / "out", *QUICK, "--cores", "1", "--configfile", tmp_path / "jobs.yaml")
    by_ids = {name: table.replace(b"the patient folders", b"the given ids") for name, table in clean[2].items()}
    assert tables(tmp_path / "out") == by_ids
    assert len(list((tmp_path / "out/.subband/work/studies/study/predictions/hh").iterdir())) == 4
