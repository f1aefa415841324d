"""A model's file, which runs no code when it is loaded."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from subband.errors import InputError
from subband.files import atomic

FORMAT = 2
# All that a model file may hold beyond what skops trusts by itself. These names are part of the format.
TRUSTED = [
    "sklearn.tree._tree.Tree",  # see `_is_sound`
    "subband.models.calibration.Calibrated",
    "subband.models.classifiers.ClassCore",
    "subband.models.classifiers.EqualPriors",
    "subband.models.classifiers.KernelSVM",
    "subband.models.discriminant_power.DiscriminantPower",
    "subband.models.intensity_bins.IntensityBins",
    "subband.models.kernels.RobustScale",
    "subband.models.ridge.JoinedRidge",
    "subband.models.standardiser.MeanImputer",
    "subband.models.standardiser.Standardiser",
]


def write_stored(path: str | Path, stored: dict[str, Any]) -> None:
    """Its estimator goes as a list of steps. Ours hold plain arrays, so the default has no scikit-learn object."""
    import skops.io  # slow to import

    with atomic(path) as scratch:
        skops.io.dump(stored | {"format": FORMAT, "estimator": stored["estimator"].steps}, scratch)


def read_stored(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path}: no saved model. Give the folder that `subband run --out` wrote.")
    return _read(path, path.stat().st_ctime_ns)


@cache
def _read(path: Path, changed: int) -> dict[str, Any]:
    import skops.io
    from sklearn.pipeline import Pipeline

    try:
        stored = skops.io.load(path, trusted=TRUSTED)
        version = stored["format"]
    except Exception as error:  # skops raises many kinds for a damaged or foreign file
        raise InputError(f"{path}: not a Subband model, or damaged ({error}). Run the study again.") from error
    if version not in range(1, FORMAT + 1):
        raise InputError(f"{path} has format {version}, and this Subband reads up to {FORMAT}. Upgrade Subband.")
    estimator = stored["estimator"] if version == 1 else Pipeline(stored["estimator"])
    forest = getattr(estimator[-1], "classifier", estimator[-1])
    if not all(_is_sound(each.tree_, forest.n_features_in_) for each in getattr(forest, "estimators_", ())):
        raise InputError(f"{path}: its forest is damaged. Run the study again.")
    return stored | {"estimator": estimator}


def _is_sound(tree: Any, features: int) -> bool:
    """scikit-learn follows a tree's indices without checking them."""
    forks = np.flatnonzero(tree.children_left != -1)
    children, columns = np.array([tree.children_left, tree.children_right])[:, forks], tree.feature[forks]
    return bool(((children > forks) & (children < tree.node_count) & (columns >= 0) & (columns < features)).all())
