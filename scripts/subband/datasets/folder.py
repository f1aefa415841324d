"""A data set's folder: finds the files that are there, and fetches those that are not.

A download gets its name only once it is whole, checked and understood. One that fails is dropped, and the data set is
unavailable. So a bad file that has a name was placed or damaged here, and that fails the run. An archive with another
layout is set aside, and read again in place of a download until the server has another.
"""

import filecmp
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, TypeVar

from subband.datasets import archives
from subband.datasets.checks import Damaged, File, OtherLayout, some, verify, warn_unconfirmed
from subband.datasets.tables import Source
from subband.errors import InputError, Unavailable, refuse
from subband.files import atomic
from subband.locking import exclusive

if TYPE_CHECKING:
    from subband.datasets.download import Downloader

T = TypeVar("T")


class Folder:
    def __init__(
        self, root: Path, sources: dict[str, Source], identify: Callable[[PurePosixPath], str], offline: bool
    ) -> None:
        self.root = root
        self.sources = sources
        self.identify = identify
        self.offline = offline
        self._is_writer = False
        self._scan()

    def parsed(self, source: str, parse: Callable[[bytes, str], T]) -> T:
        """A label file that has its own row in the table of sources. `parse` takes its content and origin."""
        with self._source(source) as (path, origin):
            return parse(path.read_bytes(), origin)

    def below(self, source: str, files: Mapping[File, Sequence[str]]) -> dict[str, Path]:
        """Files of one folder on the server, each given with the paths below it where it may be."""
        if missing := self._missing(files):
            self._need_network(missing)
            from tqdm import tqdm

            with self._writing():
                wanted = self._missing(files).values()
                for file in tqdm(wanted, desc=self.root.name, unit="file", delay=1, mininterval=1):
                    self._download_any(file, source, files[file])
        return self._verified(files)

    def unpacked(self, files: Collection[File], *sources: str) -> dict[str, Path]:
        """Files out of archives. An archive is downloaded only while some are still missing, and if it has a source."""
        usable = [name for name in sources if name in self._present or name in self.sources]
        usable.sort(key=lambda name: name not in self._present)
        for source in usable:
            if self._missing(files):
                with self._source(source) as (archive, origin), self._writing():
                    everywhere = " or ".join([origin, *usable[:-1]]) if source == usable[-1] else ""
                    self._extract(archive, origin, files, everywhere)
        return self._verified(files)

    def contents(self, source: str, suffix: str, parse: Callable[[bytes, str], T]) -> dict[str, T]:
        """Every file of an archive whose name has this ending, parsed, by name.

        Nothing is unpacked: with no list of names, half of them could not be told from all.
        """
        loose = [name for name in self._present if name.endswith(suffix)]
        if loose and source not in self._present:
            return {name: self.parsed(name, parse) for name in loose}
        with self._source(source) as (archive, origin):
            found = dict(archives.members(archive, origin, lambda path: path.name.endswith(suffix)))
            if not found:
                raise Damaged(f"{origin} holds no *{suffix} file")
            return {path.name: parse(content, f"{path} in {origin}") for path, content in found.items()}

    def _scan(self) -> None:
        present = defaultdict(list)
        for parent, folders, names in os.walk(self.root, followlinks=True):
            folders[:] = sorted(name for name in folders if not archives.is_clutter(name))
            for path in (Path(parent, name) for name in sorted(names) if not archives.is_clutter(name)):
                present[self.identify(PurePosixPath(path.relative_to(self.root)))].append(path)
        self._present = dict(present)

    def _missing(self, files: Collection[File]) -> dict[str, File]:
        return {file.name: file for file in files if file.name not in self._present}

    def _path(self, name: str) -> Path:
        first, *others = self._present[name]
        if not os.access(first, os.R_OK):
            raise InputError(f"{first} cannot be opened. Check its permissions or, for a link, its target.")
        for other in others:
            if other.is_file() and not filecmp.cmp(first, other, shallow=False):
                raise InputError(f"{first} and {other} differ, and either could be {name}. Remove one.")
        return first

    def _verified(self, files: Collection[File]) -> dict[str, Path]:
        paths = {file.name: self._path(file.name) for file in files}
        problems, unlike = [], []
        for file in files:
            try:
                if not verify(file, paths[file.name], str(paths[file.name])):
                    unlike.append(paths[file.name])
            except InputError as error:
                problems.append(str(error))
        refuse(problems)
        warn_unconfirmed(unlike)
        return paths

    def _need_network(self, names: Collection[str]) -> None:
        if self.offline:
            raise Unavailable(f"offline is set, and {self.root} lacks {some(names)}")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Be the folder's only writer, with a fresh view of it and without what killed runs left."""
        if self._is_writer:
            yield
            return
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            with exclusive(self.root / ".lock"):
                for leftover in self.root.rglob(".????????????.partial*"):
                    leftover.unlink()
                self._scan()
                self._is_writer = True
                yield
        except OSError as error:
            raise Unavailable(f"cannot write to {self.root} ({error.strerror})") from error
        finally:
            self._is_writer = False

    @cached_property
    def _downloader(self) -> "Downloader":
        from subband.datasets.download import Downloader

        return Downloader()

    @contextmanager
    def _source(self, name: str) -> Iterator[tuple[Path, str]]:
        """A file and where it is from. If it had to be downloaded, it is kept only if the block accepts it."""
        if name not in self._present:
            self._need_network([name])
            with self._writing():
                if name not in self._present:
                    url, sha256 = self.sources[name]
                    with self._on_trial(File(name, sha256, confirmed=False), url, name) as scratch:
                        yield scratch, url
                    return
        yield self._path(name), str(self._path(name))

    @contextmanager
    def _on_trial(self, file: File, url: str, destination: str) -> Iterator[Path]:
        from subband.datasets.download import NotThere

        aside = self.root / f"{destination}.unused"
        try:
            with atomic(self.root / destination) as scratch:
                if aside.exists() and not self._downloader.has_changed(url, aside):
                    aside.replace(scratch)
                else:
                    self._downloader.download(url, scratch)
                    aside.unlink(missing_ok=True)
                is_known = verify(file, scratch, url)
                try:
                    yield scratch
                except OtherLayout as error:
                    scratch.replace(aside)
                    raise NotThere(f"{error.args[0]}, so the download was not used. It is kept as {aside}") from error
        except Damaged as error:
            raise NotThere(f"{error.args[0]}, so the download was not used") from error
        if not is_known and file.name in self.sources:
            warn_unconfirmed([url])
        self._present[file.name] = [self.root / destination]

    def _download_any(self, file: File, source: str, paths: Sequence[str]) -> None:
        from subband.datasets.download import NotThere

        reasons = []
        for path in paths:
            try:
                with self._on_trial(file, self.sources[source].url + path, source + path):
                    return
            except NotThere as error:
                reasons.append(str(error))
        raise Unavailable("; ".join(reasons))

    def _extract(self, archive: Path, origin: str, files: Collection[File], searched: str) -> None:
        """All that the archive has of the missing files, or none of it. After the last one, all is `searched`."""
        missing = self._missing(files)
        found: dict[str, tuple[PurePosixPath, Path]] = {}
        with ExitStack() as unnamed:
            for member, content in archives.members(archive, origin, lambda path: self.identify(path) in missing):
                file = missing[self.identify(member)]
                if file.name not in found:
                    scratch = unnamed.enter_context(atomic(self.root / "unpacked" / file.name))
                    scratch.write_bytes(content)
                    verify(file, scratch, f"{origin}, in its member {member},")
                    found[file.name] = member, scratch
                elif not file.sha256 and content != found[file.name][1].read_bytes():
                    raise OtherLayout(
                        f"{origin} holds {found[file.name][0]} and {member}, which differ, and either could be "
                        f"{file.name}"
                    )
            if searched and (lacking := [name for name in missing if name not in found]):
                raise OtherLayout(f"{some(lacking)} should be in {searched}, but cannot be found there")
        self._present |= {name: [self.root / "unpacked" / name] for name in found}
