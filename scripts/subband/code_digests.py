"""Digests of source code. Snakemake does not notice an edit to a module that a script imports; these do."""

import os
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from subband.files import PACKAGE, digest, file_digest

_IMPORT = re.compile(r"^\s*from (subband[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
LIBRARIES = ("numpy", "scipy", "pandas", "PyWavelets", "opencv-python-headless", "scikit-learn")
DECODERS = ("pillow", "imagecodecs", "tifffile", "pydicom", "pylibjpeg-openjpeg", "nibabel", "simpleitk")


@cache
def code_digest(*roots: str | Path) -> str:
    """Covers these files or modules, all of the package that they import, and the libraries' versions."""
    found = {root if isinstance(root, Path) else _file_of(root) for root in roots}
    waiting = list(found)
    while waiting:
        new = _imports(waiting.pop()) - found
        found |= new
        waiting += new
    return digest(sorted(map(_file_digest, found)), library_versions())


@cache
def library_versions(names: tuple[str, ...] = LIBRARIES + DECODERS) -> dict[str, str]:
    versions = {}
    for name in names:
        try:
            versions[name] = version(name)
        except PackageNotFoundError:  # conda has other names for some
            continue
    return versions


def plugin_code(file: Path) -> list[Path]:
    """A user's file, with the modules that it imports from beside it or from PYTHONPATH."""
    from modulefinder import ModuleFinder

    others = [each for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    finder = ModuleFinder([str(file.parent), *others], excludes=["subband"])
    with suppress(SyntaxError, ImportError):  # it is reported when the file is run
        finder.run_script(str(file))
    return [file, *(Path(path) for module in finder.modules.values() if (path := vars(module)["__file__"]))]


def _file_of(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def _imports(file: Path) -> set[Path]:
    modules = []
    for package, names in _IMPORT.findall(file.read_text(encoding="utf-8", errors="replace")):
        modules += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return {path for path in map(_file_of, modules) if path.is_file()}


_file_digest = cache(file_digest)
