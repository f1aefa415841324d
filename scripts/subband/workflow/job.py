"""What a script knows of its job: the rule's own input, output and params."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from subband.workers import seldom_collecting
from subband.workflow.failures import reported


class Job(Protocol):
    input: Any
    output: Any
    params: Any
    wildcards: Any
    log: Any
    threads: int


@contextmanager
def current_job() -> Iterator[Job]:
    """Snakemake defines `snakemake` in the script that it runs."""
    snakemake = sys.modules["__main__"].snakemake
    with reported(Path(snakemake.log[0])), seldom_collecting():
        yield snakemake
