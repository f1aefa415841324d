"""Make Snakemake end, once its running jobs have, when it is told to or when nobody reads its messages.

Left to itself it can wait for ever, holding the folder's lock. A job's thread prints an error before it tells the
scheduler, so on a closed pipe the scheduler is never told. And its handler of SIGTERM waits for a lock that the
interrupted thread may hold.
"""

import logging
import os
import signal
from collections.abc import Callable
from functools import partial
from threading import Thread
from typing import Any


def stop_reliably(scheduler: Any, logger: logging.Logger) -> None:
    def stop(*_: object) -> None:
        Thread(target=scheduler.exit_gracefully).start()

    def emit_or_stop(emit: Callable[[logging.LogRecord], None], stream: Any, record: logging.LogRecord) -> None:
        try:
            emit(record)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            stop()

    if signal.getsignal(signal.SIGTERM) == scheduler.exit_gracefully:
        signal.signal(signal.SIGTERM, stop)
    for handler in logger.handlers:
        if isinstance(handler, logging.StreamHandler):
            handler.emit = partial(emit_or_stop, handler.emit, handler.stream)  # type: ignore[method-assign]
