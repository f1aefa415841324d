"""How a study's images are prepared, and by which methods they are described, unless its options say otherwise.

All is decided by the facts of the files, and nothing by their labels.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from subband.cohorts.cohort import FILE, HEADER, OWN_UNITS, Cohort
from subband.features.names import METHODS, OF_MASKS
from subband.features.registry import find
from subband.images.preparation import Preparation, sigmas_for
from subband.images.scan import channel_names
from subband.images.units import HU, likely_units
from subband.step import Step, step
from subband.studies.options import Study

ENOUGH = 0.2  # of the images: those that must show signs of CT or PET, for all to count as such
COLOURED = 0.05  # of a picture's pixels; fewer are marks
LEAST_PART, MOST_PARTS = 0.1, 6  # a label that fewer of the masks have is a stray
COMMON_PIXEL = 0.9  # the quantile of the spacings: most images are made coarser, so that little is made up
MOST_ACROSS = 160  # voxels across the usual volume or mask; finer detail is averaged


def preparation_for(study: Study, cohort: Cohort) -> Preparation:
    if study.model or cohort.is_table:
        return study.model.preparation if study.model else Preparation()
    facts = cohort.with_role(FILE)
    own_units = facts["scale"] == OWN_UNITS
    # Hounsfield units and fractions of 255 have no common scale but each image's own range.
    window = study.window or ("image" if own_units.nunique() > 1 else None)
    units = _units(cohort, facts) if own_units.all() and not window else ""
    preparation = Preparation(
        study.channel or "luma",
        window,
        region_size=study.region_size,
        resize=study.resize,
        keeps_mask=_has_masks(cohort).any().item(),
        parts=() if study.mask_label not in (None, "") else _parts(facts),
        channels=() if study.channel else channels_of(facts),
        units=units,
        removes_gain=bool(own_units.all() and not window and not units),
    )
    return _with_scales(preparation, facts, cohort.table["size"])


def _has_masks(cohort: Cohort) -> pd.Series:
    return cohort.table["mask"] != ""


def _units(cohort: Cohort, facts: pd.DataFrame) -> str:
    """A crop of soft tissue may not show that it is CT, but some of the cohort will."""
    modalities = cohort.table.get(HEADER + "Modality", pd.Series("", facts.index)).fillna("")
    levels = facts[["level_low", "level_median", "level_high"]].to_numpy().tolist()
    rows = zip(modalities, facts["units"], levels, _pixels(facts), facts["slices"] > 1, strict=True)
    votes = Counter(likely_units(*row, is_volume=is_volume) for *row, is_volume in rows)
    units = max(sorted(votes), key=lambda name: bool(name) * votes[name])
    return units if votes[units] >= ENOUGH * len(facts) else ""


def _parts(facts: pd.DataFrame) -> tuple[str, ...]:
    """The labels that share a mask with others. Where each mask has one, its name does not matter."""
    masks = [names for text in facts["mask_names"] if "," in text and len(names := json.loads(text)) > 1]
    counts = Counter(name for names in masks for name in set(names))
    common = sorted((-count, name) for name, count in counts.items() if count >= LEAST_PART * len(facts))
    return tuple(sorted(name for _, name in common[:MOST_PARTS])) if len(common) > 1 else ()


def channels_of(facts: pd.DataFrame) -> tuple[str, ...]:
    """Where most images are grey, the colour of the others tells of their source, as a scanner's tint does."""
    counts = facts["channels"][facts["coloured_share"] > COLOURED * (facts["channels"] == 3)]
    return channel_names(int(counts.iloc[0])) if 2 * len(counts) >= len(facts) and counts.nunique() == 1 else ()


def _pixels(facts: pd.DataFrame) -> pd.Series:
    """The spacing within each scan's slices; 0 if unknown."""
    spacings = facts[["spacing_z", "spacing_y", "spacing_x"]]
    return spacings.median(axis=1).where(facts["slices"] > 1, spacings.iloc[:, 1:].min(axis=1))


def _with_scales(preparation: Preparation, facts: pd.DataFrame, regions: pd.Series) -> Preparation:
    pixels, dimensions = _pixels(facts), 2 + bool((facts["slices"] > 1).any())
    is_known = pixels > 0
    in_mm, is_regional = is_known.mean() >= 0.5 and not preparation.resize, dimensions == 3 or preparation.keeps_mask
    if not (in_mm or is_regional):
        return preparation
    spacings = facts[["spacing_z", "spacing_y", "spacing_x"]].to_numpy()
    usual = np.median(spacings[is_known], axis=0) if in_mm else np.ones(3)
    sides = facts[["slices", "height", "width"]].to_numpy(float, copy=True)
    cut = preparation.region_size or regions.to_numpy()[:, None]
    sides[:, 1:] = np.where(cut, np.minimum(sides[:, 1:], cut), sides[:, 1:])
    boxes = facts[["mask_slices", "mask_height", "mask_width"]].to_numpy()
    sides = np.where(boxes, np.minimum(boxes, sides), sides)
    if preparation.resize:
        sides[:, 1:] = preparation.resize[::-1]
    sides *= np.where(in_mm & is_known.to_numpy()[:, None], spacings, usual)
    extent = float(np.median(sides[:, -dimensions:].prod(axis=1) ** (1 / dimensions)))
    pixel = float(pixels[is_known].quantile(COMMON_PIXEL, "higher")) if in_mm else 1
    if dimensions == 3:
        pixel = max(pixel, extent / MOST_ACROSS)
    z, y, x = (_rounded(each or pixel) for each in usual)
    spacing = (z, y, x) if in_mm else None
    return replace(preparation, spacing=spacing, pixel=_rounded(pixel), extent=_rounded(extent, 2))


def _rounded(length: float, digits: int = 4) -> float:
    """So that a few more images seldom change the preparation, and with it every cached feature."""
    return float(f"{length:.{digits}g}")


def default_methods(has_masks: bool) -> tuple[Step, ...]:
    """Those that the default joins. The papers' methods add nothing to them."""
    return tuple(map(step, ("texture", *OF_MASKS * has_masks)))


def every_method(has_masks: bool) -> list[tuple[Step, ...]]:
    names = [name for name in METHODS if not find(name).is_optional and (has_masks or name not in OF_MASKS)]
    return [default_methods(has_masks), *((step(name),) for name in names)]


def all_have_masks(cohort: Cohort) -> bool:
    return bool(_has_masks(cohort).all())


def preparation_steps(study: Study, cohort: Cohort) -> Iterator[str]:
    """In words, for the terminal and the methods paragraph."""
    if cohort.is_table:
        return
    preparation, facts = preparation_for(study, cohort), cohort.with_role(FILE)
    methods = [each.method for each in study.model.sources] if study.model else sum(study.features, ())
    has_plain = study.every_method or any(find(each.name).names for each in methods)  # which take a bare picture
    if preparation.channels:
        kept = "colour was" if len(preparation.channels) == 3 else f"all {len(preparation.channels)} channels were"
        yield f"{kept} kept" + ", except by methods that take grey pictures" * has_plain
    elif facts["coloured_share"].any():
        yield f"colour was reduced to {preparation.channel}"
    yield _intensity_step(preparation, facts)
    sides = [preparation.region_size] if preparation.region_size else [size for size in cohort.table["size"] if size]
    if sides:
        yield f"square regions of {' to '.join(map(str, sorted({min(sides), max(sides)})))} px were cut"
    if preparation.keeps_mask:
        apart = f", for the whole mask and for each of the labels {', '.join(preparation.parts)}"
        yield "the inside, surroundings and outline of each mask were kept apart" + apart * bool(preparation.parts)
    if _has_masks(cohort).any() and (has_plain or not preparation.keeps_mask):
        which = "for methods that take no mask, " * preparation.keeps_mask
        yield f"{which}images were cropped to their masks, with the outside set to the mean inside"
    if preparation.resize:
        yield "images were resized to {} x {} px".format(*preparation.resize)
    yield from _scale_steps(preparation, facts)
    if has_plain and (facts["slices"] > 1).any():
        yield "methods that take pictures were averaged over up to three slices"


def _intensity_step(preparation: Preparation, facts: pd.DataFrame) -> str:
    if preparation.window == "image":
        return "each image was stretched to its own range"
    if preparation.window:
        return "intensities were clipped to the window {:g} to {:g}".format(*preparation.window)
    if preparation.removes_gain:
        return "each image was divided by its mean tissue level, so that gain does not matter"
    if preparation.units:
        return "intensities were taken as " + (
            "Hounsfield units" if preparation.units == HU else "calibrated PET uptake"
        )
    if facts["scale"].iloc[0] == OWN_UNITS:
        return "intensities kept their units"
    return "intensities were scaled to 0..1 by their bit depth"


def _scale_steps(preparation: Preparation, facts: pd.DataFrame) -> Iterator[str]:
    are_volumes, unknown = (facts["slices"] > 1).any(), int((_pixels(facts) == 0).sum())
    if preparation.spacing and not are_volumes:
        yield f"images were resampled to pixels of {preparation.pixel:g} mm"
    if preparation.spacing and unknown:
        yield f"{unknown} images with no spacing were given the median of the others"
    if preparation.pixel and (are_volumes or preparation.keeps_mask):
        sigmas = sigmas_for(preparation.pixel, preparation.extent)
        unit = "mm" if preparation.spacing else "px"
        yield f"texture was measured at scales of {sigmas[0]:.2g} to {sigmas[-1]:.3g} {unit}"
