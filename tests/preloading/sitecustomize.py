"""Python imports this at its start. In a Snakemake job, it hands the job to `server.py`, and waits for its end."""

import os
import sys


def hand_over(address):
    import marshal
    import socket

    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        try:
            server.connect(address)
        except OSError:  # the job runs here after all
            return
        socket.send_fds(server, [marshal.dumps((sys.argv, sys.path, os.getcwd(), dict(os.environ)))], [0, 1, 2])  # noqa: PTH109
        os._exit(int(server.recv(8) or 1))


if ".snakemake/scripts/" in sys.argv[0] and (folder := os.environ.get("PRELOADED_IN")):
    # A job with mounts of its own must not run among the server's.
    hand_over(f"{folder}/{os.stat('/proc/self/ns/mnt').st_ino}")  # noqa: PTH116 (pathlib is slow to import)
