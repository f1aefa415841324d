import subprocess
import sys

from commands import ENVIRONMENT

SCRIPT = """
import os, time
from subband.workers import side_by_side

def work(seconds):
    time.sleep(seconds)
    return seconds, os.getpid()

print(*next(waiting := side_by_side(work, [0, 600, 600], 2)), flush=True)
next(waiting)
"""


def test_workers_end_with_a_job_that_is_killed():
    with subprocess.Popen([sys.executable, "-c", SCRIPT], env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as job:
        seconds, worker = map(int, job.stdout.readline().split())
        assert (seconds, worker != job.pid) == (0, sys.platform == "linux")
        job.kill()
        job.communicate(timeout=30)  # the pipe stays open as long as any worker lives


def test_the_command_gives_each_library_one_thread(tmp_path):
    """With one for each core in each worker, `predict` takes six times as long."""
    script = """
import threadpoolctl
from subband.launcher.cli import main
main(["predict", "absent", "absent", "--out", "labels.csv"])
print({each["num_threads"] for each in threadpoolctl.threadpool_info()})
"""
    plain = {name: value for name, value in ENVIRONMENT.items() if "THREADS" not in name}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=plain, text=True) == "{1}\n"
