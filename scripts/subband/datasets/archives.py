"""Reading zip and tar archives. Nothing here writes, and no member's path is ever used as a destination."""

import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath

from subband.datasets.checks import Damaged


def is_clutter(name: str) -> bool:
    """Hidden files, unfinished ones among them, and the shadow copies that macOS adds."""
    return name.startswith(".") or name == "__MACOSX"


def members(
    archive: Path, origin: str, wanted: Callable[[PurePosixPath], bool]
) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The path and content of each wanted file. The whole index is checked before the first is given."""
    with _opened(archive, origin) as (names, read):
        for name in names:
            path = PurePosixPath(name.replace("\\", "/"))
            if not any(map(is_clutter, path.parts)) and wanted(path):
                yield path, read(name)


@contextmanager
def _opened(archive: Path, origin: str) -> Iterator[tuple[list[str], Callable[[str], bytes]]]:
    """The names of the regular files, and a function that reads one."""
    try:
        if archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                _refuse_escapes(zipped.namelist(), origin)
                yield [entry.filename for entry in zipped.infolist() if not entry.is_dir()], zipped.read
        else:
            with tarfile.open(archive) as tar:
                _refuse_escapes([path for entry in tar for path in (entry.name, entry.linkname)], origin)
                files = [entry.name for entry in tar if entry.isfile()]
                yield files, lambda name: tar.extractfile(name).read()  # type: ignore[union-attr]
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError) as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise Damaged(f"{origin} is a damaged archive ({cause})") from error


def _refuse_escapes(names: list[str], origin: str) -> None:
    for name in names:
        path = PureWindowsPath(name)  # knows both kinds of slash, and drives
        if path.anchor or ".." in path.parts:
            raise Damaged(f"{origin} holds {name!r}, which points outside its folder")
