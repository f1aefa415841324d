"""The generic profile's status command: ask Slurm or PBS about a job, and print running, success or failed.

Schedulers forget a job once it has ended, many at once. Such a job counts as a success, upon which Snakemake looks
for its outputs, and fails it if any is missing. That is sound, since outputs are written whole or not at all, and
`prepare_submission` removes the old ones.
"""

import re
import shutil
import subprocess
import sys
from typing import Any

PYTHON = "SUBBAND_PYTHON"  # the variable by which a profile, wherever it lies, finds this installation
RUNNING, SUCCESS, FAILED = "running", "success", "failed"
SLURM_ID = re.compile(r"(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )(\S+))?")
SLURM_FAILURES = {"BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}
REMEDY = "In a copy of the profile, set cluster-generic-status-cmd to a command for your scheduler."


def prepare_submission(settings: Any) -> None:
    """`settings` are those of Snakemake's executor. They change only if they name this command."""
    if __name__ not in (getattr(settings, "status_cmd", None) or ""):
        return
    if shutil.which("squeue") or shutil.which("qstat"):
        settings.submit_cmd = "rm -f -- {output:q} && " + settings.submit_cmd
    else:
        settings.status_cmd = None  # jobs then report their own end
        print(f"Without squeue or qstat, a job that is killed is waited for without end. {REMEDY}", file=sys.stderr)


def status(job: str) -> str:
    """`job` is what the submit command printed."""
    if shutil.which("squeue") and (named := SLURM_ID.fullmatch(job)):
        return _of_slurm(*named.groups())
    if shutil.which("qstat"):
        return _of_pbs(job)
    sys.exit(f"{job!r} is no id of a Slurm job. {REMEDY}")


def _of_slurm(job: str, cluster: str | None) -> str:
    where = [f"--clusters={cluster}"] if cluster else []
    answer = _ask("squeue", "--noheader", "--states=all", "--format=%T", f"--jobs={job}", *where)
    if answer.returncode:
        return SUCCESS if "Invalid job id" in answer.stderr else _ask_again_later(answer)
    states = set(answer.stdout.split()) - {"CLUSTER:", cluster}
    return FAILED if states & SLURM_FAILURES else SUCCESS if states <= {"COMPLETED"} else RUNNING


def _of_pbs(job: str) -> str:
    answer = _ask("qstat", "-f", job)
    if "Job has finished" in answer.stderr:  # only then, since -x is an error without a history, and XML in Torque
        answer = _ask("qstat", "-f", "-x", job)
    if "unknown job id" in answer.stderr.lower():
        return SUCCESS
    if answer.returncode:
        return _ask_again_later(answer)
    facts = dict(re.findall(r"^ *(job_state|exit_status) = (\S+)", answer.stdout.lower(), re.MULTILINE))
    if "job_state" not in facts:
        sys.exit(f"This qstat is not that of PBS: it gives no state for job {job}. {REMEDY}")
    if facts["job_state"] not in ("f", "c"):
        return RUNNING
    return SUCCESS if facts.get("exit_status") == "0" else FAILED


def _ask(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, errors="replace")


def _ask_again_later(answer: subprocess.CompletedProcess[str]) -> str:
    """Jobs outlive a scheduler that is busy or restarting, and must not be submitted twice."""
    print(answer.stderr.strip(), file=sys.stderr)
    return RUNNING


if __name__ == "__main__":
    print(status(sys.argv[1]))
