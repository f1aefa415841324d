"""From a cell of a sheet to the one file that it means."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from functools import cached_property
from itertools import islice
from pathlib import Path

from subband.cohorts.masks import pair_masks
from subband.errors import InputError
from subband.files import OUTPUT_MARKER
from subband.images.formats import IMAGE_SUFFIX
from subband.images.parts import files_of

# A sheet may lie in a home folder, which is not searched to its end for one misspelt name.
MOST_FOLDERS, DEEPEST = 50_000, 5


class Locator:
    def __init__(self, folder: Path) -> None:
        self.folder = str(folder)

    def path(self, written: str, role: str) -> str:
        """The absolute path. A cell may leave out the file's leading folders and its extension."""
        found = self.matches(written)
        if len(found) > 1:
            found = [name for name in found if (name in self._masks) == (role == "mask")] or found
        if len(found) > 1:
            raise InputError(f"the {role} {written} could be {found[0]} or {found[1]}. Write its path in full.")
        if not found:
            raise InputError(f"the {role} {written} is no file. Correct the path, which is relative to {self.folder}.")
        return os.path.normpath(posixpath.join(self.folder, found[0]))

    def matches(self, written: str) -> list[str]:
        """Sheets move between systems that differ in their slashes and their accents."""
        slashed = written.replace("\\", "/")
        for spelling in (slashed, written, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))):
            path = os.path.normpath(posixpath.join(self.folder, spelling))
            # Path's own tests raise on names that are too long.
            if os.path.isfile(path) or (os.path.isdir(path) and files_of(path)):  # noqa: PTH112, PTH113
                return [spelling]
        if posixpath.isabs(slashed):
            return []
        return self._endings.get(unicodedata.normalize("NFC", posixpath.normpath(slashed)), [])

    @cached_property
    def _names(self) -> list[str]:
        names = []
        for parent, folders, files in islice(os.walk(self.folder, followlinks=True), MOST_FOLDERS):
            prefix = f"{parent}/"[len(self.folder) :].lstrip("/")
            is_output = bool(prefix) and OUTPUT_MARKER in folders
            last = is_output or prefix.count("/") >= DEEPEST
            folders[:] = [] if last else sorted(name for name in folders if name[0] != "." and name != "__MACOSX")
            names += [] if is_output else [prefix + name for name in sorted(files) if IMAGE_SUFFIX.search(name)]
        return names

    @cached_property
    def _endings(self) -> dict[str, list[str]]:
        endings = defaultdict(list)
        for name in self._names:
            whole = unicodedata.normalize("NFC", name)
            for parts in (whole.split("/"), IMAGE_SUFFIX.sub("", whole).split("/")):
                for start in range(len(parts)):
                    endings["/".join(parts[start:])].append(name)
        return endings

    @cached_property
    def _masks(self) -> set[str]:
        return set(pair_masks(self.folder, self._names).masks)
