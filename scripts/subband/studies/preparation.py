"""How a study's images are prepared, and by which methods they are described, unless its options say otherwise."""

from collections.abc import Iterator

from subband.cohorts.cohort import FILE, OWN_UNITS, Cohort
from subband.features.names import METHODS
from subband.features.registry import find
from subband.images.preparation import Preparation
from subband.step import Step, step
from subband.studies.options import Study


def preparation_for(study: Study, cohort: Cohort) -> Preparation:
    # Hounsfield units and fractions of 255 have no common scale but each image's own range.
    mixed_units = (cohort.table[FILE + "scale"] == OWN_UNITS).nunique() > 1
    window = study.window or ("image" if mixed_units else None)
    return Preparation(
        study.channel or "luma", window, region_size=study.region_size, resize=study.resize, keeps_mask=True
    )


def default_methods(cohort: Cohort | None) -> list[tuple[Step, ...]]:
    """Each as the methods that it joins. With no cohort: all that any cohort may get."""
    has_masks = cohort is None or (cohort.table["mask"] != "").all()
    return [(step(name),) for name in METHODS if not find(name).is_optional and (has_masks or name != "shape")]


def preparation_steps(preparation: Preparation, cohort: Cohort) -> Iterator[str]:
    """In words, for the terminal and the methods paragraph."""
    if cohort.table[FILE + "coloured_share"].any():
        yield f"colour was reduced to {preparation.channel}"
    if preparation.window == "image":
        yield "each image was stretched to its own range"
    elif preparation.window:
        yield "intensities were clipped to the window {:g} to {:g}".format(*preparation.window)
    elif cohort.table[FILE + "scale"].iloc[0] == OWN_UNITS:
        yield "intensities kept their units"
    else:
        yield "intensities were scaled to 0..1 by their bit depth"
    sides = [preparation.region_size] if preparation.region_size else [size for size in cohort.table["size"] if size]
    if sides:
        yield f"square regions of {' to '.join(map(str, sorted({min(sides), max(sides)})))} px were cut"
    if any(sample.mask for sample in cohort.samples):
        yield "images were cropped to their masks, with the outside set to the mean inside"
    if preparation.resize:
        yield "images were resized to {} x {} px".format(*preparation.resize)
