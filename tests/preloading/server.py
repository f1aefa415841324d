"""Runs the tests' Snakemake jobs in forks of one process, since a small job spends 4/5 of its time importing.

Only libraries are preloaded, so each job still imports the product's code afresh. It ends when its stdin does.
"""

import fcntl
import gc
import marshal
import os
import runpy
import select
import socket
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

LIBRARIES = """snakemake.script pandas cv2 pywt yaml jinja2 jsonschema pydantic.type_adapter PIL.Image pydicom
    scipy.cluster.vq scipy.signal scipy.stats sklearn.ensemble sklearn.neural_network sklearn.svm skops.io
    matplotlib.figure matplotlib.backends.backend_agg matplotlib.backends.backend_pdf matplotlib.backends.backend_svg
    fontTools.subset"""


def run_job(client):
    message, streams, *_ = socket.recv_fds(client, 2**20, 3)
    sys.argv, path, folder, environment = marshal.loads(message)
    sys.path[:] = [str(Path(sys.argv[0]).parent), *path]
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    # SIGIO ends the job when the process that it stands for is killed.
    fcntl.fcntl(client, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(client, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([client], [], [], 0)[0]:  # as it has been already
        return 1
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        return int(bool(stop.code))
    except Exception:
        traceback.print_exc()
        return 1
    return 0


with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
    server.bind(f"{sys.argv[1]}/{Path('/proc/self/ns/mnt').stat().st_ino}")
    server.listen()
    for library in LIBRARIES.split():
        import_module(library)
    gc.freeze()
    while sys.stdin not in select.select([server, sys.stdin], [], [])[0]:
        with server.accept()[0] as client:
            if not os.fork():
                with suppress(BaseException):
                    code = run_job(client)
                    sys.stdout.flush()
                    client.send(str(code).encode())
                os._exit(0)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:  # reaps the jobs that have ended
                pass
