"""The tissue around the mask, and how it differs from the inside. Its texture is read from the outside alone."""

from collections.abc import Callable

import numpy as np

from subband.arrays import Array
from subband.features.method import Takes
from subband.features.regions import by_part, level_statistics, mask_of, own_axes, planes, region_texture
from subband.images.grids import steps
from subband.images.preparation import around_mask, bounding_box, ready_to_filter, sigmas_for
from subband.images.scan import Scan
from subband.transforms.axes import along_axes, at_places, gaussian, spread_over
from subband.transforms.pooling import Named, named

SUMMARY = "grey levels and wavelet and Gabor statistics of the tissue around the mask, and its contrast with the inside"
CITATION = ""
TAKES = Takes(volumes=True, colour=True, mask=True)

MOST_LEVELS = {2: 192, 3: 48}  # along an axis, of the voxels whose levels are read
MOST_PLACES = {2: 48, 3: 16}  # and of those at which responses are taken
REACH = 0.75  # of the coarsest scale: the sigma by which the mask is blurred to find the ring around it
NEAR = 0.05  # of the blurred mask's peak: about two sigmas from the outline
Blur = Callable[[list[Array]], Array]


def describe(scan: Scan) -> Named:
    mask_of(scan, "surroundings")
    return by_part(ready_to_filter(scan), _features)


def _features(scan: Scan) -> Named:
    scan = around_mask(scan)
    mask, sigmas = own_axes(scan, mask_of(scan, "surroundings")), sigmas_for(scan.pixel, scan.extent)
    spacing, channels = steps(scan)[-mask.ndim :], {name: own_axes(scan, each) for name, each in planes(scan).items()}
    box = bounding_box(mask_of(scan, "surroundings"))[-mask.ndim :]
    close, far = (_blur(mask, box, spacing, sigma) for sigma in (sigmas[1], REACH * sigmas[3]))
    found = _levels(channels, mask, close, far)
    counts = np.ceil(spacing * mask.shape / sigmas[2] - 1e-3).clip(2, MOST_PLACES[mask.ndim]).astype(int)
    places = list(map(spread_over, mask.shape, counts.tolist()))
    outside, nearness = ~mask, far(places)
    weights = (nearness / NEAR - 0.5).clip(0, 1) * at_places(outside, places)
    if not weights.any():  # the mask fills the image
        outside, weights = np.ones_like(mask), np.ones_like(weights)
    texture = region_texture(channels, outside, spacing, sigmas[:2], places, weights)
    # Out here the peaks are of whatever vessel or bone happens to be near.
    return found | {name: value for name, value in texture.items() if "_peak_" not in name}


def _levels(channels: dict[str, Array], mask: Array, *blurs: Blur) -> Named:
    places = [spread_over(length, MOST_LEVELS[mask.ndim]) for length in mask.shape]
    found: Named = {}
    close, far = (blur(places) for blur in blurs)
    inside = at_places(mask, places)
    rim, ring = ~inside & (close > 2 * NEAR), ~inside & (far > NEAR)
    bands = {"inner_rim": inside & (close < 1 - 2 * NEAR), "rim": rim, "ring": ring}
    if mask.ndim == 2:  # as for the shadow below a lesion in ultrasound
        rows = np.flatnonzero(mask.any(1))
        height = (places[0][:, None] - rows[0]) / (rows[-1] - rows[0] + 1)
        bands |= {"above": ring & (height < 0.15), "below": ring & (height > 0.85)}
    for prefix, values in channels.items():
        sampled, within = at_places(values, places), values[mask]
        levels = {name: sampled[band] if band.any() else within for name, band in bands.items()}
        found |= level_statistics(f"{prefix}rim_", levels["rim"]) | level_statistics(f"{prefix}ring_", levels["ring"])
        ring_level, unit = found[f"{prefix}ring_mean"], np.exp(found[f"{prefix}ring_log_deviation"])
        means = {"inside": within} | {name: each for name, each in levels.items() if name != "ring"}
        contrasts = np.array([np.add.reduce(each, dtype=float) / len(each) for each in means.values()]) - ring_level
        found |= named(f"{prefix}contrast_", means, contrasts)
        found |= named(f"{prefix}relative_contrast_", means, np.arcsinh(contrasts / unit))
        found[f"{prefix}sharpness"] = (contrasts[1] - contrasts[2]) * contrasts[0] / (contrasts[0] ** 2 + unit**2)
    return found


def _blur(mask: Array, box: tuple[slice, ...], spacing: Array, sigma: float) -> Blur:
    """Gives the blurred mask at some places, as a share of its peak. It reaches the next slice, however thick."""
    bells = gaussian(np.arange(max(mask.shape)), np.maximum(sigma / spacing, 0.5)[:, None]).astype(np.float32)
    own, spans = mask[box], [np.arange(length)[side] for length, side in zip(mask.shape, box, strict=True)]

    def at(places: list[Array]) -> Array:
        matrices = [bell.take(abs(each[:, None] - span)) for bell, each, span in zip(bells, places, spans, strict=True)]
        blurred = along_axes(own, matrices)
        return blurred / (blurred.max() or 1)

    return at
