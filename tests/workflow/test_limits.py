"""A scheduler that kills jobs, a file system without locks, and a limit on memory."""

import errno
import fcntl
import os
import shutil
import subprocess
import sys
from argparse import Namespace
from types import SimpleNamespace

import pytest
import yaml

from commands import preloaded
from subband.errors import InputError
from subband.files import WORKFLOW
from subband.launcher import workflow
from subband.launcher.snakemake_command import locked, snakemake
from subband.workflow import job_status, startup
from subband.workflow.memory import memory_limit

FINISHED = "echo 'qstat: 7.pbs Job has finished, use -x or -H to obtain historical job information' >&2; exit 35"


def programs(folder, **scripts):
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return str(folder)


def pbs(state, exit_status=""):
    return f"printf 'Job Id: 7.pbs\\n    job_state = {state}\\n    {exit_status}\\n'"


def from_history(script):
    return f'if [ "$2" = -x ]; then {script}; else {FINISHED}; fi'


@pytest.mark.parametrize(
    ("job", "scripts", "expected"),
    [
        *(("7", {"squeue": f"echo {state}"}, "running") for state in ("PENDING", "RUNNING", "COMPLETING")),
        *(("7", {"squeue": f"echo {state}"}, "failed") for state in ("CANCELLED", "TIMEOUT", "OUT_OF_MEMORY")),
        ("Submitted batch job 7", {"squeue": '[ "$4" = --jobs=7 ] && echo COMPLETED'}, "success"),
        ("7;east", {"squeue": '[ "$5" = --clusters=east ] && echo CLUSTER: east && echo COMPLETED'}, "success"),
        ("7", {"squeue": "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1"}, "success"),
        ("7", {"squeue": "echo 'slurm_load_jobs error: Socket timed out' >&2; exit 1"}, "running"),
        *(("7.pbs", {"qstat": pbs(state), "squeue": "echo FAILED"}, "running") for state in "QRHE"),
        ("7.pbs", {"qstat": from_history(pbs("F", "Exit_status = 0"))}, "success"),
        ("7.pbs", {"qstat": from_history(pbs("F", "Exit_status = 271"))}, "failed"),
        ("7.pbs", {"qstat": from_history(pbs("F"))}, "failed"),  # deleted before it started
        ("7.torque", {"qstat": pbs("C", "exit_status = 0")}, "success"),
        ("7.torque", {"qstat": pbs("C", "exit_status = -11")}, "failed"),
        ("7.pbs", {"qstat": "echo 'qstat: Unknown Job Id 7.pbs' >&2; exit 153"}, "success"),
        ("7.pbs", {"qstat": "echo 'qstat: cannot connect to server' >&2; exit 255"}, "running"),
    ],
)
def test_the_status_of_a_job(tmp_path, monkeypatch, job, scripts, expected):
    monkeypatch.setenv("PATH", programs(tmp_path, **scripts))
    assert job_status.status(job) == expected


def test_another_scheduler_is_not_taken_for_pbs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", programs(tmp_path, qstat="echo queuename qtype"))
    with pytest.raises(SystemExit, match="set cluster-generic-status-cmd"):
        job_status.status("Your job 7 has been submitted")


def test_without_a_known_scheduler_jobs_report_their_own_end(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    ours = yaml.safe_load((WORKFLOW / "profiles/cluster/config.yaml").read_text())["cluster-generic-status-cmd"]
    settings = [SimpleNamespace(status_cmd=command, submit_cmd="bsub") for command in (ours, "mine.sh")]
    for each in settings:
        job_status.prepare_submission(each)
    assert [each.status_cmd for each in settings] == [None, "mine.sh"]


def test_a_job_that_is_killed_and_forgotten_is_tried_again_and_its_old_output_is_not_used(tmp_path):
    profile = shutil.copytree(WORKFLOW / "profiles/cluster", tmp_path / "my profile")
    qsub = """echo "$@" >>submitted; for script; do :; done
        if [ $(wc -l <submitted) = 2 ]; then "$script" >&2; fi; echo 7.pbs"""
    path = programs(tmp_path, qsub=qsub, qstat="echo 'qstat: Unknown Job Id 7.pbs' >&2; exit 153")
    (sheet := tmp_path / "results/datasets/mias/contact_sheet.jpg").parent.mkdir(parents=True)
    (tmp_path / "logs/datasets/mias").mkdir(parents=True)
    for old in (sheet, sheet.with_name("check.txt"), tmp_path / "logs/datasets/mias/contact_sheet.tsv"):
        old.write_bytes(b"old")
    command = [*snakemake(None), sheet.relative_to(tmp_path), "--profile", profile, "--config", "offline=True"]
    command += ["--latency-wait", "0", "--seconds-between-status-checks", "1"]
    environment = preloaded() | {"PATH": f"{path}:{os.environ['PATH']}"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=300)
    first, second = (tmp_path / "submitted").read_text().splitlines()
    assert "mem=1000mb" in first
    assert "mem=2000mb" in second
    assert sheet.read_bytes() != b"old"


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_without_flock_snakemake_locks(tmp_path, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    started = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "execv", lambda _, command: started.append(command))
    workflow.main(Namespace(arguments=["demo"]))
    monkeypatch.setattr(fcntl, "flock", refuse)
    workflow.main(Namespace(arguments=["demo"]))
    (tmp_path / ".snakemake/locks").mkdir(parents=True)
    (tmp_path / ".snakemake/locks/0.output.lock").touch()
    with pytest.raises(InputError, match=f"delete {tmp_path}/.snakemake/locks"), locked(tmp_path):
        pass
    workflow.main(Namespace(arguments=["--unlock"]))
    assert ["--nolock" in command for command in started] == [True, False, False]


@pytest.mark.parametrize(
    ("groups", "files", "variables"),
    [
        ("0::/", {"memory.max": 2**29}, {}),
        ("0::/", {"memory.max": 2**30, "memory.high": 2**29}, {}),
        ("0::/slurm/job_7/step_0", {"slurm/job_7/memory.max": 2**29, "slurm/job_7/step_0/memory.max": "max"}, {}),
        ("4:memory:/docker/unseen\n0::/", {"memory/memory.limit_in_bytes": 2**29}, {}),
        ("4:memory:/a", {"memory/memory.limit_in_bytes": 2**63, "memory/a/memory.limit_in_bytes": 2**29}, {}),
        ("0::/", {"memory.max": "max"}, {"SLURM_MEM_PER_NODE": "512"}),
        ("", {}, {"SLURM_MEM_PER_CPU": "128", "SLURM_CPUS_ON_NODE": "4"}),
        ("0::/", {"memory.max": 2**29}, {"SLURM_MEM_PER_NODE": "0"}),  # all of the node's
    ],
)
def test_the_lowest_limit_on_memory_holds(tmp_path, monkeypatch, groups, files, variables):
    contents = {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text))
    monkeypatch.setattr(os, "environ", variables)
    assert memory_limit(tmp_path) == 2**29


def test_local_jobs_share_the_allocation(monkeypatch):
    monkeypatch.setattr(os, "environ", {"SLURM_MEM_PER_NODE": "1000"})
    given, settings = {}, SimpleNamespace(nodes=None, cores=64)
    workflow = SimpleNamespace(resource_settings=settings, global_resources=given, is_main_process=False)
    workflow.register_resource = given.__setitem__
    startup.prepare_jobs(workflow)
    assert given == {"mem_mb": 838, "_cores": 2}
    assert os.environ[job_status.PYTHON] == sys.executable
