"""Tell `subband run` how far Snakemake is: one line of JSON for each job that starts or ends."""

import json
import logging
import os
from contextlib import suppress
from typing import NamedTuple

CHANNEL = "SUBBAND_PROGRESS_DESCRIPTOR"


class Event(NamedTuple):
    script: str = ""  # of a job that starts
    done: int = 0
    total: int = 0


class Reporter(logging.Handler):
    """A handler for Snakemake's logger."""

    def __init__(self, descriptor: int, scripts: dict[str, str]) -> None:
        super().__init__()
        self.descriptor, self.scripts = descriptor, scripts

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        if fields.get("event") == "job_info":
            self._send(Event(self.scripts.get(fields["rule_name"], "")))
        elif fields.get("event") == "progress":
            self._send(Event("", fields["done"], fields["total"]))

    def _send(self, event: Event) -> None:
        with suppress(BrokenPipeError):  # the launcher was killed
            os.write(self.descriptor, f"{json.dumps(event)}\n".encode())
