"""Drop from a feature cache what no current code can use. Files that the cache did not write are left alone."""

import json
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from subband.errors import InputError
from subband.features.cache import RECIPE, cache_key, folder_for
from subband.features.packs import Packs
from subband.features.sources import ImageFeatures

ABANDONED = 24 * 3600  # seconds after which no job is still writing a file
_FOLDER = re.compile(r"\w+-[0-9a-f]{24}")
_PACK = re.compile(r"([0-9a-f]{24})\.[0-9a-f]{16}\.pack")
_SINGLE = re.compile(r"[0-9a-f]{24}")  # one vector, as release 0.1.0 kept them
_PARTIAL = re.compile(r"\.[0-9a-f]{12}\.partial(\.\w+)?")


def prune(cache: Path, in_use: Iterable[ImageFeatures] = ()) -> tuple[int, int]:
    """Also drops the other settings of the methods `in_use`. Returns how many files and bytes went."""
    keys, sizes = set(map(cache_key, in_use)), []
    used = {key.folder for key in keys}
    for folder in _folders(cache):
        is_current = folder.name in used or _is_current(folder)
        for file in folder.glob("*"):
            with suppress(OSError):  # a job may merge it meanwhile, or it is another user's
                status = file.stat()
                if pack := _PACK.fullmatch(file.name):
                    is_stale = (folder.name, pack[1]) not in keys if folder.name in used else not is_current
                elif _PARTIAL.fullmatch(file.name):
                    is_stale = status.st_mtime < time.time() - ABANDONED
                else:
                    is_stale = not is_current if file.name == RECIPE else bool(_SINGLE.fullmatch(file.name))
                if is_stale:
                    file.unlink()
                    sizes.append(status.st_size)
        if not is_current:
            with suppress(OSError):
                folder.rmdir()
    return len(sizes), sum(sizes)


def compact(cache: Path) -> None:
    """Leave each setting with at most one small pack."""
    for folder in _folders(cache):
        for setting in {pack[1] for file in folder.glob("*") if (pack := _PACK.fullmatch(file.name))}:
            Packs(folder, setting).merge(1)


def _folders(cache: Path) -> list[Path]:
    return [folder for folder in cache.glob("*") if _FOLDER.fullmatch(folder.name) and folder.is_dir()]


def _is_current(folder: Path) -> bool:
    try:
        return folder_for(*json.loads((folder / RECIPE).read_bytes())) == folder.name
    except (OSError, ValueError, TypeError, InputError):  # the recipe is gone, or its method
        return False
