"""Python imports this at its start. In a Snakemake job, it hands the job to `job_server.py`, and waits for its end."""

import marshal
import os
import socket
import sys


def hand_over(folder: str) -> None:
    # A job with mounts of its own must not run among the server's. pathlib is slow to import.
    mounts, here = os.stat("/proc/self/ns/mnt").st_ino, os.getcwd()  # noqa: PTH109, PTH116
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        if server.connect_ex(f"{folder}/{mounts}") == 0:  # or else the job runs here after all
            socket.send_fds(server, [marshal.dumps((sys.argv, sys.path, here, dict(os.environ)))], [0, 1, 2])
            os._exit(int(server.recv(8) or 1))


if ".snakemake/scripts/" in sys.argv[0]:
    hand_over(os.environ["SUBBAND_JOB_SERVER"])
