"""A short cut for the usual slice of a series: one grey frame, uncompressed and little-endian.

pydicom spends 3 ms on a slice, mostly on objects for fields that are never read. This only notes where each field
lies, and has pydicom convert those that are asked for. Any other file is left to pydicom, and so is every fault.
"""

import os
import struct
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from subband.arrays import Array
from subband.images.formats import HEAD

IS_IMPLICIT = {b"1.2.840.10008.1.2": True, b"1.2.840.10008.1.2.1": False}  # by transfer syntax
SYNTAX, PIXELS, UNDEFINED = 0x00020010, 0x7FE00010, 0xFFFFFFFF
META, DELIMITERS, ITEM = 0x0002, 0xFFFE, 0xE000
LONG = frozenset(b"OB OD OF OL OV OW SQ SV UC UN UR UT UV".split())  # kinds of value whose length takes four bytes
LONGEST_KEPT = 1024  # bytes
NESTED = ("ModalityLUTSequence", "PerFrameFunctionalGroupsSequence", "SharedFunctionalGroupsSequence")
_START = struct.Struct("<HH2sH")


class PlainSlice:
    """Answers as a pydicom `Dataset` does, for numbers and codes at the top level."""

    def __init__(self, path: str, fields: dict[int, bytes], start: int) -> None:
        self._path, self._fields, self._start = path, fields, start

    def get(self, keyword: str, default: Any = None) -> Any:
        written = self._fields.get(_tag(keyword))
        return default if written is None else _converted(keyword, written)

    def __getattr__(self, keyword: str) -> Any:
        if _tag(keyword) not in self._fields:
            raise AttributeError(keyword)
        return self.get(keyword)

    def pixels(self) -> Array:
        dtype = f"<{'ui'[self.PixelRepresentation]}{self.BitsAllocated // 8}"
        stored = np.fromfile(self._path, dtype, self.Rows * self.Columns, offset=self._start)
        if unused := self.BitsAllocated - self.BitsStored:
            stored = (stored << unused) >> unused
        return stored.reshape(self.Rows, self.Columns)


def plain_slice(path: str) -> PlainSlice | None:
    try:
        with Path(path).open("rb") as stream:
            if not stream.read(HEAD).endswith(b"DICM"):
                return None
            fields, size = _fields(stream)
            found = PlainSlice(path, fields, stream.tell())
            is_plain = (
                stream.tell() + size <= os.fstat(stream.fileno()).st_size
                and 0 < found.Rows * found.Columns * found.BitsAllocated // 8 == size
                and (found.SamplesPerPixel, found.get("NumberOfFrames") or 1) == (1, 1)
                and found.PhotometricInterpretation in ("MONOCHROME1", "MONOCHROME2")
                and found.BitsAllocated in (8, 16)
                and 1 < found.BitsStored <= found.BitsAllocated
                and found.PixelRepresentation in (0, 1)
                and not any(_tag(keyword) in fields for keyword in NESTED)
            )
    except Exception:  # pydicom reads it, or says what is wrong
        return None
    return found if is_plain else None


def _fields(stream: BinaryIO) -> tuple[dict[int, bytes], int]:
    """The top level's values by tag, and the size of the pixels, at whose start the stream is left."""
    fields: dict[int, bytes] = {}
    depth, implicit = 0, None
    while True:
        group, element, kind, size = _START.unpack(start := stream.read(8))
        if implicit is None and group != META:
            implicit = IS_IMPLICIT[fields[SYNTAX].rstrip(b"\0 ")]
        if implicit or group == DELIMITERS:
            size = int.from_bytes(start[4:], "little")
        elif kind in LONG:
            size = int.from_bytes(stream.read(4), "little")
        elif not kind.isupper():
            raise ValueError("not written as its syntax says")
        if (tag := group << 16 | element) == PIXELS and not depth:
            return fields, size
        if size == UNDEFINED or depth or size > LONGEST_KEPT:
            if not depth:
                fields[tag] = b""
            if size == UNDEFINED:
                depth += 1
            elif group == DELIMITERS and element != ITEM:
                depth -= 1
            else:
                stream.seek(size, os.SEEK_CUR)
        else:
            fields[tag] = stream.read(size)


@cache
def _tag(keyword: str) -> int:
    from pydicom.datadict import tag_for_keyword

    return tag_for_keyword(keyword) or -1


@lru_cache(maxsize=256)  # most are the same in every slice
def _converted(keyword: str, written: bytes) -> Any:
    from pydicom.datadict import dictionary_VR
    from pydicom.dataelem import RawDataElement
    from pydicom.tag import Tag
    from pydicom.values import convert_value

    kind = dictionary_VR(keyword)[:2]  # of "US or SS" the first: a padding value is cast to the pixels' type
    return convert_value(kind, RawDataElement(Tag(keyword), kind, len(written), written, 0, True, True))
