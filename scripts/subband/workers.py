"""Processes that work side by side, and their environment."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from typing import Any, TypeVar

Result = TypeVar("Result")
JOB_SERVER = "SUBBAND_JOB_SERVER"  # names the folder of its socket; see launcher/job_server.py
# Work is spread over processes. A library's own threads would crowd them, and OpenMP's would hang a fork.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
    "1",
)
_inherited: list[Callable[[int], Any]] = []  # in a forked worker, what it is to do


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Seeking garbage among the libraries' objects takes a fifth of their import, and most of Python's exit."""
    usual = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(10_000)
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(*usual)


def tune_workers() -> None:
    """Affects the libraries that are imported, and the processes that are started, from now on."""
    os.environ.update(ONE_THREAD)
    # Or glibc hands each large array back to the kernel, which takes a sixth of a job's time.
    os.environ.setdefault("MALLOC_MMAP_MAX_", "0")
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(512 * 2**20))


def side_by_side(function: Callable[[Any], Result], items: Sequence[Any], workers: int) -> Iterator[Result]:
    """As `map`. Threads would mostly wait for the interpreter, so it forks where that is safe.

    Only the results are pickled, so `function` may be a closure.
    """
    if min(workers, len(items)) < 2:
        yield from map(function, items)
        return
    if sys.platform != "linux" or threading.active_count() > 1:
        with futures.ThreadPoolExecutor(workers) as threads:
            yield from threads.map(function, items)
        return
    from multiprocessing import get_context

    import cv2

    cv2.setNumThreads(1)  # its threads would not survive the fork
    work = (lambda place: function(items[place]),)
    with futures.ProcessPoolExecutor(min(workers, len(items)), get_context("fork"), _start_worker, work) as pool:
        yield from pool.map(_work_on, range(len(items)), chunksize=min(32, 1 + len(items) // (16 * workers)))


def _start_worker(work: Callable[[int], Any]) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        """Or a worker would wait for ever once its parent is killed."""
        if parent := parent_process():
            parent.join()
            os._exit(1)

    _inherited.append(work)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _work_on(place: int) -> Any:
    return _inherited[-1](place)
