"""The files that together hold one scan."""

import os
import re
from pathlib import Path

from subband.files import OUTPUT_MARKER
from subband.images.formats import DETACHED_SUFFIX, may_be_dicom

_DATA_FILE = re.compile(r"^(?:ElementDataFile\s*=|data ?file:)\s*(.*\S)([\s\S]*)", re.MULTILINE)


def files_of(path: str | Path) -> list[str]:
    """A series' files, a header with its voxels, or else the file alone. Quick: no slice is opened."""
    path = str(path)
    if DETACHED_SUFFIX.search(path):
        return [path, *_voxel_files(Path(path))]
    if not os.path.isdir(path):  # noqa: PTH112 (a Path costs more than the call)
        return [path]
    files = []
    for parent, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name[0] != "." and not Path(parent, name, OUTPUT_MARKER).exists()]
        files += [f"{parent}/{name}" for name in names if may_be_dicom(name)]
    return sorted(files)


def _voxel_files(header: Path) -> list[str]:
    try:
        with header.open(errors="surrogateescape") as stream:
            found = _DATA_FILE.search(stream.read(2**20))
    except OSError:
        return []
    if not found or found[1] == "LOCAL":
        return []
    if found[1].startswith("LIST"):
        return [str(header.parent / name.strip()) for name in found[2].splitlines() if name.strip()]
    if numbered := re.match(r"(\S*)%\d*d(\S*) ", found[1]):
        return sorted(map(str, header.parent.glob(f"{numbered[1]}*{numbered[2]}")))
    return [str(header.parent / found[1])]
