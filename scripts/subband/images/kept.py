"""Scans that one job of a local run has decoded, for the later jobs.

They lie in a file without a name, which ends with the run however that ends. Jobs reach it through /proc, so other
systems and other machines decode again. A record is a pickle, between two copies of its key and size.
"""

import os
import pickle
import shutil
import struct
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

from subband.files import digest
from subband.images.scan import Scan
from subband.sample import Sample

VARIABLE = "SUBBAND_KEPT_SCANS"
MOST_BYTES = 2**30
_HEAD = struct.Struct("24sQ")


@cache  # holds the file open
def start_keeping(memory: int) -> IO[bytes]:
    """For the processes that this one starts from now on. The temporary folder may take from their `memory`."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    most = min(MOST_BYTES, memory // 8, shutil.disk_usage(tempfile.gettempdir()).free // 4)
    os.environ[VARIABLE] = f"/proc/{os.getpid()}/fd/{file.fileno()} {os.fstat(file.fileno()).st_ino} {most}"
    return file


def keep(sample: Sample, scan: Scan) -> None:
    """With its mask, and as long as there is room."""
    if store := _store(os.environ.get(VARIABLE, "")):
        store.add(_key(sample), scan)


def kept(sample: Sample) -> Scan | None:
    store = _store(os.environ.get(VARIABLE, ""))
    return store.find(_key(sample)) if store else None


class _Store:
    def __init__(self, descriptor: int, most: int) -> None:
        self.descriptor, self.most = descriptor, most
        self._places: dict[bytes, tuple[int, int]] = {}  # size and start
        self._read_to = 0

    def add(self, key: bytes, scan: Scan) -> None:
        # A scan is copied on its way, so a very large one would double a job's memory.
        if scan.values.nbytes < min(self.most / 8, self.most - os.fstat(self.descriptor).st_size):
            content = pickle.dumps(scan, pickle.HIGHEST_PROTOCOL)
            with suppress(OSError):  # the disk is full
                os.writev(self.descriptor, [head := _HEAD.pack(key, len(content)), content, head])

    def find(self, key: bytes) -> Scan | None:
        while key not in self._places and len(head := self._head_at(self._read_to)) == _HEAD.size:
            (found, size), start = _HEAD.unpack(head), self._read_to + _HEAD.size
            if self._head_at(start + size) != head:  # it is being written, or was cut short
                break
            self._places[found], self._read_to = (size, start), start + size + _HEAD.size
        return pickle.loads(os.pread(self.descriptor, *self._places[key])) if key in self._places else None

    def _head_at(self, place: int) -> bytes:
        return os.pread(self.descriptor, _HEAD.size, place)


@cache
def _store(variable: str) -> _Store | None:
    with suppress(OSError, ValueError):
        path, inode, most = variable.split()
        if Path(path).stat().st_ino == int(inode):  # in a container, that path may be another process's
            return _Store(os.open(path, os.O_RDWR | os.O_APPEND), int(most))
    return None


def _key(sample: Sample) -> bytes:
    return digest(sample.path, sample.mask, sample.mask_label).encode()
