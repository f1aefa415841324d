"""What a model's training images were like, so that it can decline to label an image that is not."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from subband.arrays import Array
from subband.cohorts.cohort import FILE, HEADER, Cohort
from subband.transforms.pooling import column_scales, standardised

MOST_ROWS = 1000  # from which the features' spread is estimated
MOST_AXES = 48
FOLDS = 5
# Past the distance that 98 in 100 held-out training images stay under, with more room where they were few.
ROOM, ROOM_IF_FEW = 1.15, 6
WILD = 5  # standard deviations at which a feature is cut off
LEVEL_ROOM = 1.5  # a factor on the training images' contrast
IS_COLOURED = 0.2


@dataclass(frozen=True)
class Spread:
    """Probabilistic PCA of standardised features."""

    mean: Array
    scale: Array
    axes: Array  # (axis, feature)
    variances: Array  # along each axis, and last that of any other direction

    @classmethod
    def of(cls, features: Array) -> "Spread":
        mean, scale = column_scales(features)
        standard = standardised(features, mean, scale, WILD)
        squares, rows = np.linalg.eigh(standard @ standard.T)
        count = min(MOST_AXES, len(features) // 4, features.shape[1] // 2)
        kept = np.argsort(-squares)[:count]
        axes = rows[:, kept].T @ standard / np.sqrt(squares[kept, None].clip(1e-9))
        rest = max((squares.sum() - squares[kept].sum()) / (features.shape[1] - count) / len(features), 1e-3)
        return cls(mean, scale, axes, np.concatenate([(squares[kept] / len(features)).clip(rest), [rest]]))

    def distances(self, features: Array) -> Array:
        standard = standardised(features, self.mean, self.scale, WILD)
        along = np.square(standard @ self.axes.T)
        rest = np.square(standard).sum(axis=1) - along.sum(axis=1)
        return np.sqrt((np.column_stack([along, rest.clip(0)]) / self.variances).sum(axis=1) / len(self.mean))


@dataclass(frozen=True)
class Familiar:
    spread: Spread
    farthest: float  # the distance past which an image is foreign
    # The rest are empty where they do not apply, or do not matter.
    kinds: dict[str, list[str]]  # the values that each of `_kinds` had
    contrasts: list[float]  # the least and the greatest that are accepted
    medians: list[float]

    @classmethod
    def of(cls, cohort: Cohort, likeness: Array, ignores_gain: bool) -> "Familiar":
        """`likeness` has a row for each training image."""
        table, thinned = cohort.table[cohort.in_training], np.s_[:: 1 + len(likeness) // MOST_ROWS]
        features, folds = likeness[thinned], pd.factorize(table["group"][thinned])[0] % FOLDS
        unseen = [Spread.of(features[folds != fold]).distances(features[folds == fold]) for fold in np.unique(folds)]
        room = ROOM + ROOM_IF_FEW / table["group"].nunique()
        spread, farthest = Spread.of(features), room * float(np.quantile(np.concatenate(unseen), 0.98))
        if cohort.is_table:
            return cls(spread, farthest, {}, [], [])
        kinds = {name: sorted(set(values)) for name, values in _kinds(table, ignores_gain).items()}
        if ignores_gain:
            return cls(spread, farthest, kinds, [], [])
        contrast, median = _levels(table)
        (least, most), (lowest, highest) = (np.quantile(each, (0.002, 0.998)) for each in (contrast, median))
        margin, factor = float(contrast.median()) / 2, LEVEL_ROOM + ROOM_IF_FEW / table["group"].nunique()
        return cls(
            spread,
            farthest,
            kinds,
            [float(least / factor), float(most * factor)],
            [float(lowest - margin), float(highest + margin)],
        )

    def reasons(self, table: pd.DataFrame, likeness: Array) -> list[str]:
        """For each row of a cohort's table, the first way in which it is unlike the training images, or nothing."""
        found = pd.Series("", table.index)
        for is_unlike, reason in self._tests(table, likeness):
            found = found.mask((found == "") & is_unlike, reason)
        return found.tolist()

    def _tests(self, table: pd.DataFrame, likeness: Array) -> Iterator[tuple[Array, "pd.Series | str"]]:
        kinds = _kinds(table, ignores_gain=False)
        for name, trained in self.kinds.items():
            if all(trained):
                reason = f"its {name} is " + kinds[name] + f", and the training images' was {' or '.join(trained)}"
                yield (~kinds[name].isin([*trained, ""])).to_numpy(), reason
        for title, values, ends in zip(
            ("range", "median"), _levels(table), (self.contrasts, self.medians), strict=True
        ):
            if ends:
                wanted = f"where the training images allow {ends[0]:.3g} to {ends[1]:.3g}"
                reason = values.map(f"another intensity scale: the {title} of its levels is {{:.3g}}, {wanted}".format)
                yield (~values.between(*ends)).to_numpy(), reason
        times = pd.Series(self.spread.distances(likeness) / self.farthest, table.index)
        yield (
            (times > 1).to_numpy(),
            times.map("its features are unlike the training set's: {:.1f} times the limit".format),
        )


def _kinds(table: pd.DataFrame, ignores_gain: bool) -> dict[str, pd.Series]:
    share = table[FILE + "coloured_share"]
    kinds = {
        "modality": table.get(HEADER + "Modality", pd.Series("", table.index)),
        "colouring": pd.Series(np.select([share > IS_COLOURED, share == 0], ["colour", "grey"], ""), table.index),
    }
    # A picture's levels are fractions of its full scale, and CT has units: for those the depth does not matter.
    has_raw_levels = (table[FILE + "scale"] != table[FILE + "depth"]) & (table[FILE + "units"] == "")
    return kinds if ignores_gain else kinds | {"bit depth": table[FILE + "depth"].where(has_raw_levels, "")}


def _levels(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    return table[FILE + "level_high"] - table[FILE + "level_low"], table[FILE + "level_median"]
