"""Vectors by name, many to a file, for any number of processes and with no locks.

A pack is written whole under a random name and never changed. It is deleted only once its vectors are in another, so a
reader that misses one looks again. Its first line has names and sizes in JSON; then come checksums and vectors.
"""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import numpy as np

from subband.arrays import Vector
from subband.files import atomic

FULL = 16 * 2**20  # bytes at which a pack is left as it is
MOST_SMALL = 8  # packs, beyond which they are merged


class Packs:
    """Those in `folder` whose names begin with `prefix`."""

    def __init__(self, folder: Path, prefix: str) -> None:
        self.folder, self.prefix = folder, prefix
        self.unsaved_bytes = 0
        self._unsaved: dict[str, bytes] = {}
        self._indices: dict[Path, dict[str, tuple[int, int]]] = {}
        self._look_again()

    def __contains__(self, name: str) -> bool:
        return name in self._unsaved or any(name in index for index in self._indices.values())

    def add(self, name: str, vector: Vector) -> None:
        values = vector.astype("<f4", copy=False).tobytes()
        self._unsaved[name] = _checksum(name, values) + values
        self.unsaved_bytes += len(values)
        if self.unsaved_bytes >= FULL:
            self.save()

    def read(self, names: Iterable[str]) -> Iterator[tuple[str, Vector]]:
        """The saved ones that are sound, each once and in any order."""
        wanted, packs = set(names), list(self._indices)
        while True:
            for pack in packs:
                yield from self._read(pack, wanted)
            if not (wanted and (packs := self._look_again())):
                return

    def save(self) -> None:
        if self._unsaved:
            pack = self.folder / f"{self.prefix}.{os.urandom(8).hex()}.pack"
            with atomic(pack) as scratch, scratch.open("wb") as stream:
                stream.write(json.dumps({name: len(each) for name, each in self._unsaved.items()}).encode() + b"\n")
                stream.writelines(self._unsaved.values())
            self._unsaved, self.unsaved_bytes, self._indices[pack] = {}, 0, _index(pack)

    def merge(self, most: int = MOST_SMALL) -> None:
        """If more than `most` packs are small. Damaged and repeated vectors are dropped on the way."""
        self._look_again()
        small = {pack: index for pack, index in self._indices.items() if sum(n for _, n in index.values()) < FULL}
        if len(small) > most:
            wanted = set().union(*small.values())
            for pack in small:
                for name, vector in self._read(pack, wanted):
                    self.add(name, vector)
            self.save()
            for pack in small:
                del self._indices[pack]
                with suppress(OSError):  # another process was quicker, or it is another user's
                    pack.unlink()

    def _read(self, pack: Path, wanted: set[str]) -> Iterator[tuple[str, Vector]]:
        """Takes those that it finds out of `wanted`."""
        places = [(name, *place) for name, place in self._indices[pack].items() if name in wanted]
        if not places:
            return
        with suppress(OSError), pack.open("rb") as stream:
            for name, start, size in places:
                stream.seek(start)
                stored = memoryview(stream.read(size))
                if stored[:4] == _checksum(name, stored[4:]):
                    wanted.remove(name)
                    yield name, np.frombuffer(stored[4:], "<f4")

    def _look_again(self) -> list[Path]:
        """Returns the packs that are new."""
        known, packs = self._indices, []
        with suppress(OSError):
            packs = sorted(self.folder.glob(f"{self.prefix}.*.pack"))
        self._indices = {pack: known[pack] if pack in known else _index(pack) for pack in packs}
        return [pack for pack in packs if pack not in known]


def _index(pack: Path) -> dict[str, tuple[int, int]]:
    """Where each vector starts, and its size. Empty if the pack is gone or damaged."""
    try:
        with pack.open("rb") as stream:
            sizes = json.loads(line := stream.readline())
        starts = accumulate(sizes.values(), initial=len(line))
        return {name: (start, size) for (name, size), start in zip(sizes.items(), starts, strict=False)}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _checksum(name: str, values: bytes | memoryview) -> bytes:
    return zlib.crc32(values, zlib.crc32(name.encode())).to_bytes(4)
