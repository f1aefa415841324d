"""The feature methods by name, and the way in for a user's own.

A built-in method is a module of this package with:

- `describe(image, **parameters)`: a finite vector, whose length depends on the parameters alone
- `names(**parameters)`: a name for each of its values
- `SUMMARY`, a phrase for a methods paragraph, and `CITATION` (may be empty)
- optionally `REDUCTION`: the fitted step that follows it unless an experiment names another
- optionally `TAKES` and `WEIGHTS`: see `method.py`

One that takes a `Scan` has no `names`: its `describe` gives a dict, whose keys depend on the kind of scan.

A user's method is a function of the image that returns a dict of numbers, or a 1-D array.
It is named as `file.py:function`, or passed as it is.
"""

import runpy
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from traceback import extract_tb
from typing import Any

import numpy as np

from subband.arrays import Image, Vector
from subband.errors import InputError
from subband.features.method import Method
from subband.features.names import METHODS, OF_MASKS
from subband.images.preparation import filled, one_channel, ready_to_filter, scaled
from subband.images.scan import RGB, Scan, picture
from subband.images.slices import slices_of
from subband.step import Step, plugin_file, step


def extract(method: str | Callable[..., Any], image: Any, /, **parameters: Any) -> Vector:
    """The features of a grey picture or of a `Scan`, as a 1-D float32 array. Keyword arguments set parameters.

    Unsigned 8-bit and 16-bit arrays are scaled to 0..1, as `read_image` does; others are taken as they are.
    """
    scan = image if isinstance(image, Scan) else picture(as_image(image))
    vector = np.asarray(_lifted(find(method), scan, parameters), np.float32)
    if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
        raise InputError(f"the feature method {method} must give a flat list of finite numbers")
    return vector


def feature_names(method: str | Callable[..., Any], like: Scan | None = None, /, **parameters: Any) -> list[str]:
    """The name of each value that `extract` gives for the same parameters, of a grey picture or of scans `like` one."""
    found = find(method)
    if found.names:
        return found.names(**parameters)
    return list(found.describe(like or probe_for(method), **parameters))


def _lifted(method: Method, scan: Scan, parameters: Mapping[str, Any]) -> Any:
    """A method that takes a picture gets it with the mask filled, and is averaged over a few slices."""
    if not method.names:
        return list(method.describe(scan, **parameters).values())
    if scan.is_volume:
        slices, times = zip(*slices_of(ready_to_filter(scan)), strict=True)
        return np.average([_lifted(method, each, parameters) for each in slices], axis=0, weights=times)
    in_colour = method.takes.colour and scan.channels == RGB
    scan = scaled(one_channel(scan, "luma") if len(scan.channels) > 1 and not in_colour else scan)
    scan = scan if scan.mask is None else filled(scan)
    values = method.describe(np.ascontiguousarray(scan.values[:, 0] if in_colour else scan.values[0, 0]), **parameters)
    if not isinstance(values, Mapping):
        return values
    by_name, names = {str(key): value for key, value in values.items()}, method.names(**parameters)
    if odd := sorted(by_name.keys() ^ set(names)):
        raise InputError(
            f"the feature method gives {odd[0]!r} for some images only: it must give the same keys for all"
        )
    return [by_name[name] for name in names]


@cache
def level_starts(features: Step) -> tuple[int, ...]:
    """The columns at which features named "level1_...", "level2_..." pass to the next level."""
    names = feature_names(features.name, **features.parameters)
    levels = [name.partition("_")[0] if name.startswith("level") else "" for name in names]
    return tuple(column for column in range(1, len(levels)) if levels[column] != levels[column - 1])


def as_image(array: Any) -> Image:
    array = np.asarray(array)
    if array.ndim != 2 or not array.size:
        raise InputError(f"expected a 2-D grey image, got shape {array.shape}; `read_image` gives one")
    if array.dtype in (np.uint8, np.uint16):
        return array.astype(np.float32) / np.iinfo(array.dtype).max
    image = np.ascontiguousarray(array, np.float32)
    if not np.isfinite(image).all():
        raise InputError("the image has NaN or infinite pixels; replace them first")
    return image


@cache
def find(method: str | Callable[..., Any]) -> Method:
    if callable(method):
        return _users_method(method)
    if method in METHODS:
        module = import_module(f"subband.features.{method}")
        optional = {
            name.lower(): vars(module)[name] for name in ("REDUCTION", "TAKES", "WEIGHTS") if name in vars(module)
        }
        return Method(module.describe, vars(module).get("names"), module.SUMMARY, module.CITATION, **optional)
    file, function = plugin_file(method), method.rpartition(":")[2]
    if file is None:
        raise InputError(f"unknown feature method {method!r}: use {', '.join(METHODS)}, or file.py:function")
    if not file.is_file():
        raise InputError(f"{file}: no such file, so the feature method {function!r} cannot be loaded")
    sys.path.append(str(file.parent.absolute()))  # as for a script, so that it can import what lies beside it
    try:
        defined = runpy.run_path(str(file))
    except Exception as error:
        raise InputError(f"{file} cannot be loaded: {type(error).__name__}: {error}") from error
    if not callable(defined.get(function)):
        raise InputError(f"{file} defines no function {function!r}")
    return _users_method(_with_plain_errors(defined[function], file))


def configured(name: str, settings: Mapping[str, Any]) -> Step:
    """A method with the parameters that it takes from the config."""
    return step(name, **{key: settings[key] for key in find(name).takes.settings})


def probe_image() -> Image:
    """A fixed textured image, for asking a method what it computes."""
    rows, columns = np.mgrid[:96, :96]
    return (0.5 + 0.25 * np.sin(rows * columns / 29) + 0.2 * np.cos(rows / 7 + columns / 3)).astype(np.float32)


def probe_for(method: str | Callable[..., Any]) -> Scan:
    """The same as a scan, with a mask if the method has no use without one."""
    mask = np.hypot(*(np.mgrid[:96, :96] - 44)) < 30 if method in OF_MASKS else None
    return replace(picture(probe_image()), mask=None if mask is None else mask[None])


def _with_plain_errors(function: Callable[..., Any], file: Path) -> Callable[..., Any]:
    @wraps(function)
    def guarded(image: Image, **parameters: Any) -> Any:
        try:
            return function(image.copy(), **parameters)  # it may write into its argument
        except Exception as error:
            lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)]
            where = f"{file}, line {lines[-1]}" if lines else file
            raise InputError(f"your method failed ({where}): {type(error).__name__}: {error}") from error

    return guarded


def _users_method(function: Callable[..., Any]) -> Method:
    known: dict[str, list[str]] = {}

    def names(**parameters: Any) -> list[str]:
        if (asked := repr(parameters)) not in known:
            values = function(probe_image(), **parameters)
            known[asked] = [str(key) for key in (values if isinstance(values, Mapping) else range(len(values)))]
        return known[asked]

    return Method(function, names, f"a user-supplied method ({getattr(function, '__name__', 'unnamed')})")
