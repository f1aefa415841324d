"""Spots, lines and edges at one scale, from the first and second derivative-of-Gaussian wavelets."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from subband.arrays import Array
from subband.transforms.pooling import (
    TAILS,
    Named,
    mean,
    mean_and_deviation,
    named,
    named_moments,
    percentiles,
    squared_radius,
)
from subband.transforms.pyramid import FLOOR, Level, chosen
from subband.transforms.resampling import blurred

# A larger level is read at every second or third row and column, which bounds the cost.
MOST_SAMPLES = 176**2
SURROUND = 3  # sigma, in pixels, of the neighbourhood that a response is compared with
KINDS = ("dark_spot", "bright_spot", "dark_line", "bright_line", "edge")
# Equal steps of the shape index (Koenderink and van Doorn 1992), parted at these sines of its angle.
SHAPES = ("cap", "dome", "ridge", "saddle", "rut", "trough", "cup")
SHAPE_EDGES = np.sin((np.arange(1, 7) / 7 - 0.5) * np.pi).tolist()
STRENGTHS = ("faint", "usual", "strong", "striking")
STRENGTH_EDGES = (0.5, 1.0, 1.5)
POOLS = ("mean", "peak", "extreme", "local_mean", "local_peak", "local_extreme", "in_bright", "in_dark", "central")
SHAPE_BINS = [f"{strength}_{shape}" for strength in STRENGTHS for shape in SHAPES]
SHAPE_NAMES = (
    "curvedness",
    *(f"{at}{which}_curvature_p{tail}" for which in ("upper", "lower") for at in ("", "local_") for tail in TAILS),
    *(f"{pool}_{kind}" for pool in POOLS for kind in KINDS),
    *SHAPE_BINS,
)


class Jet(NamedTuple):
    """A level's derivatives at every `step`-th pixel. The principal curvatures are `bend` +- `skew`."""

    step: int
    within: Callable[[Array], Array]  # gives a map's values at each foreground pixel
    grey: Array
    dx: Array
    dy: Array
    slope: Array
    bend: Array  # (xx + yy) / 2
    plus: Array  # (xx - yy) / 2
    cross: Array  # xy
    skew: Array  # the length of (plus, cross)

    def around(self, values: Array, sigma: float) -> Array:
        """The local mean at each foreground pixel, with `sigma` in the level's pixels."""
        return self.within(blurred(values, sigma / self.step))


def jet(level: Level, sigma: float) -> Jet:
    """Central differences of the level, blurred by `sigma` pixels."""
    step = math.ceil(math.sqrt(level.pixels.size / MOST_SAMPLES))
    if not (inside := level.inside[::step, ::step].ravel()).any():
        step, inside = 1, level.inside.ravel()
    padded = cv2.copyMakeBorder(blurred(level.pixels, sigma), 1, 1, 1, 1, cv2.BORDER_REFLECT)
    height, width = level.pixels.shape
    # Arithmetic is several times faster on copies than on strided views.
    (nw, north, ne), (west, grey, east), (sw, south, se) = (
        [padded[y : y + height : step, x : x + width : step].copy() for x in range(3)] for y in range(3)
    )
    dx, dy = (east - west) * 0.5, (south - north) * 0.5
    across, down = (east + west) * 0.5, (south + north) * 0.5
    bend, plus, cross = across + down - 2 * grey, across - down, ((se - sw) - (ne - nw)) * 0.25
    return Jet(step, chosen(inside), grey, dx, dy, _length(dx, dy), bend, plus, cross, _length(plus, cross))


def shape_statistics(jet: Jet) -> Named:
    """How strong each kind of structure is, against the whole foreground and against its own surround."""
    curvedness = _length(jet.bend, jet.skew)
    grey, slope, bend, skew, curved = map(jet.within, (jet.grey, jet.slope, jet.bend, jet.skew, curvedness))
    count = len(grey)
    usual = float(np.add.reduce(curved) / count) + FLOOR
    # Counting the slope keeps the flanks of a strong edge from passing for lines.
    busy = jet.around(curvedness + jet.slope * 0.5, SURROUND) + 0.2 * usual
    upper, lower = bend + skew, bend - skew
    tails = np.array([percentiles(each, TAILS) for each in (upper, upper / busy, lower, lower / busy)])
    tails[::2] = np.arcsinh(2 * tails[::2] / usual)

    kinds = np.array([lower, -upper, np.minimum(bend, skew), np.minimum(-bend, skew), slope])
    np.maximum(kinds[:4], np.zeros_like(bend), out=kinds[:4])
    middle, deviation = mean_and_deviation(grey)
    brightness = ((grey - middle) / (3 * deviation + FLOOR) + 0.5).clip(0, 1)
    tones = [_weighted_mean(kinds, tone * tone) / usual for tone in (brightness, 1 - brightness)]
    overall, _ = _power_means(kinds * (1 / usual))
    local, squares = _power_means(kinds * (1 / busy))
    central = np.sqrt(_weighted_mean(squares, jet.within(_centrality(jet.grey.shape))))
    pooled = np.log(np.array([*overall, *local, *tones, central]) + 0.01)

    strength = curved / (jet.around(curvedness, SURROUND) + 0.2 * usual)
    bins = _bin(strength, STRENGTH_EDGES) * len(SHAPES) + _bin(bend / (curved + FLOOR), SHAPE_EDGES)
    shares = np.sqrt(np.bincount(bins, minlength=len(SHAPE_BINS)) / count)
    return named("", SHAPE_NAMES, np.concatenate([[math.log(usual)], tails, pooled, shares], axis=None))


def coherence_statistics(jet: Jet) -> Named:
    """How far neighbouring edges, and neighbouring lines, run in one direction: 0 not at all, 1 fully."""
    # Each as a vector at twice its angle, so that opposite directions agree, and that vector's length.
    doubled = {
        "edge": (jet.dx**2 - jet.dy**2, 2 * jet.dx * jet.dy, jet.slope**2),
        "line": (jet.plus * jet.bend, jet.cross * jet.bend, jet.skew * np.abs(jet.bend)),
    }
    found: Named = {}
    for kind, parts in doubled.items():
        floor = 1e-3 * float(mean(jet.within(parts[2]))) + FLOOR**2
        for reach, sigma in (("near", 1.5), ("far", 4)):
            cosine, sine, total = (jet.around(part, sigma) for part in parts)
            found |= named_moments(f"{reach}_{kind}_coherence", _length(cosine, sine) / (total + floor))
    return found


def _length(x: Array, y: Array) -> Array:
    return np.sqrt(x * x + y * y)


def _power_means(rows: Array) -> tuple[list[Array], Array]:
    """Of the powers 1, 3 and 6, and the squares. The rows are spent."""
    plain, squares, count = mean(rows), rows * rows, rows.shape[1]
    rows *= squares
    return [plain, np.cbrt(mean(rows)), (np.vecdot(rows, rows) / count) ** (1 / 6)], squares


def _weighted_mean(rows: Array, weights: Array) -> Array:
    return np.vecdot(rows, weights) / (mean(weights) * len(weights) + 1)


@lru_cache(maxsize=16)
def _centrality(shape: tuple[int, ...]) -> Array:
    return np.exp(-5 * squared_radius(shape))


def _bin(values: Array, edges: Sequence[float]) -> Array:
    """As `np.digitize(right=True)`, but much faster for a few edges."""
    return np.add.reduce((values > np.array(edges, np.float32)[:, None]).view(np.uint8), dtype=np.uint8)
