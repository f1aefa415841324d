"""Runs a study's local jobs in forks of one process, since a small job would spend 4/5 of its time importing.

Snakemake starts each job as usual. `handover/sitecustomize.py` passes it on, and stands in for it until it ends.
"""

import fcntl
import marshal
import os
import runpy
import select
import socket
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from subband.workers import JOB_SERVER, seldom_collecting, tune_workers

# In the order in which jobs need them. Not skops: its one job runs beside the report's, which takes as long.
LIBRARIES = [
    "snakemake.script",
    "pandas",
    "cv2",
    "PIL.Image",
    "pydantic.type_adapter",
    "sklearn.svm",
    "sklearn.tree",
    "sklearn.neural_network",
    "jinja2",
    "matplotlib.figure",
    "matplotlib.backends.backend_svg",
]
OWN_MODULES = [
    f"subband.{name}" for name in ("studies.checking", "workflow.loading", "studies.refit", "studies.section")
]


@contextmanager
def serving(modules: Sequence[str]) -> Iterator[dict[str, str]]:
    """Yields what Snakemake's environment needs. Only on Linux is it safe to fork these libraries."""
    if not modules or sys.platform != "linux" or JOB_SERVER in os.environ:
        yield {}
        return
    tune_workers()
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, folder, *modules],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as server,
    ):
        try:
            yield {JOB_SERVER: folder}
        finally:
            server.kill()  # it may still be importing


def _serve(folder: str, modules: list[str]) -> None:
    """Until stdin ends. It imports while no job waits."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        server.bind(f"{folder}/{Path('/proc/self/ns/mnt').stat().st_ino}")
        server.listen()
        while sys.stdin not in (ready := select.select([server, sys.stdin], [], [], 0 if modules else 0.05)[0]):
            if ready:
                with server.accept()[0] as client:
                    if not os.fork():
                        server.close()
                        with suppress(BaseException):
                            client.send(str(_run_job(client)).encode())
                        os._exit(0)
            elif modules:
                with seldom_collecting():
                    import_module(modules.pop(0))
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass


def _run_job(client: socket.socket) -> int:
    """Its exit status."""
    message, streams, *_ = socket.recv_fds(client, 2**20, 3)
    sys.argv, path, folder, environment = marshal.loads(message)
    sys.path[:] = [str(Path(sys.argv[0]).parent), *path]
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    # SIGIO ends the job when the process that stands in for it is killed, if that has not happened already.
    fcntl.fcntl(client, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(client, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([client], [], [], 0)[0]:
        return 1
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        return int(bool(stop.code))
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
    return 0


if __name__ == "__main__":
    # Unless its `modules` are ours, it then holds libraries alone, and may serve another copy of this package.
    del sys.modules["subband"], sys.modules["subband.workers"], sys.modules["subband.launcher"]
    _serve(sys.argv[1], sys.argv[2:])
