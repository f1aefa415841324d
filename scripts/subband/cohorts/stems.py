"""Which files share a stem, as `x.png`, `x_anno.png` and `GT/x.png` do."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from subband.images.formats import IMAGE_SUFFIX

_SEPARATORS = str.maketrans("-. ", "___")
Folders = tuple[str, ...]


def folders_of(name: str) -> Folders:
    return tuple(name.split("/")[:-1])


def stem_of(name: str) -> str:
    file = name.rpartition("/")[2]
    return file[: len(file) - _suffix_length(file[file.find(".") :])]


@cache
def _suffix_length(ending: str) -> int:
    return len(ending) - len(IMAGE_SUFFIX.sub("", ending))


def split_end(stem: str) -> tuple[str, str]:
    """`x_anno` gives `x` and `anno`; `anno` gives nothing and `anno`."""
    cut = stem.translate(_SEPARATORS).rfind("_")
    return stem[: max(cut, 0)], stem[cut + 1 :]


def split_start(stem: str) -> tuple[str, str]:
    first = stem.translate(_SEPARATORS).partition("_")[0]
    return first, stem[len(first) + 1 :]


@cache
def letters(word: str) -> str:
    """`GT1` and `gt2` are words of one kind."""
    return re.sub(r"[\W\d_]", "", word).casefold()


class Stems:
    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[tuple[str, bool], list[str]] = defaultdict(list)
        self._places: dict[tuple[str, bool], dict[tuple[Folders, bool], list[str]]] = {}
        for name in names:
            base, end = split_end(stem := stem_of(name))
            self._names[stem, True].append(name)
            if letters(end) or end == "0000":  # nnU-Net numbers an image's modality so
                self._names[base, False].append(name)

    def partners(self, name: str, apart: str = "", allowed: Callable[[str], bool] = bool) -> list[str]:
        """The files that `name` could be drawn on. They lie in its folder, or in or beside the parent of `apart`."""
        base, end = split_end(stem := stem_of(name))
        keys = [(each, True) for each in (stem, base, split_end(base)[0], split_start(stem)[1]) if each]
        keys += [(stem, False), *([(base, False)] if letters(end) else [])]
        folders = tuple(folder for folder in folders_of(name) if folder != apart)
        for key in filter(self._names.__contains__, keys):
            for beside in (False, True) if apart else (False,):
                found = [each for each in self._placed(key).get((folders, beside), ()) if allowed(each)]
                if found and (key[0] or len(found) == 1):  # without a stem in common, only a pair will do
                    return found
        return []

    def _placed(self, key: tuple[str, bool]) -> dict[tuple[Folders, bool], list[str]]:
        """The files of one stem by their folders, and again with each folder left out."""
        if key not in self._places:
            places = self._places[key] = defaultdict(list)
            for name in self._names[key]:
                folders = folders_of(name)
                places[folders, False].append(name)
                for depth in range(len(folders)):
                    places[folders[:depth] + folders[depth + 1 :], True].append(name)
        return self._places[key]
