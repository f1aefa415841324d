"""Processes that work side by side, and their environment."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from typing import Any, TypeVar

Result = TypeVar("Result")
JOB_SERVER = "SUBBAND_JOB_SERVER"  # names the folder of its socket; see launcher/job_server.py


def tune_workers() -> None:
    """Affects the processes that are started from now on."""
    # Snakemake limits the other libraries' threads, but not OpenCV's.
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    # Or glibc hands each image-sized array back to the kernel, which takes a sixth of extraction's time.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 * 2**20))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(128 * 2**20))


def side_by_side(function: Callable[[Any], Result], items: Sequence[Any], workers: int) -> Iterator[Result]:
    """As `map`. Threads would mostly wait for the interpreter, so it forks where that is safe."""
    if min(workers, len(items)) < 2:
        yield from map(function, items)
        return
    pool: futures.Executor
    if sys.platform == "linux" and threading.active_count() == 1:
        from multiprocessing import get_context

        import cv2

        cv2.setNumThreads(1)  # its threads would not survive the fork
        pool = futures.ProcessPoolExecutor(min(workers, len(items)), get_context("fork"), _end_with_parent)
    else:
        pool = futures.ThreadPoolExecutor(workers)
    with pool:
        yield from pool.map(function, items, chunksize=min(32, 1 + len(items) // (16 * workers)))


def _end_with_parent() -> None:
    """Or a worker would wait for ever once its parent is killed."""
    from multiprocessing import parent_process

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
