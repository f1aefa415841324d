"""What the values of a mask mean, and where they lie on its image."""

from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.geometry import canonical, on_grid, same_grid, steps_of, turned
from subband.images.scan import Scan

MOST_LABELS = 32  # more values are a soft edge, or too many to describe one by one
Label = int | str | None


def label_map(mask: Scan) -> Array:
    """Whole numbers with axes (z, y, x), which are above 0 inside."""
    first, *others = mask.values
    is_grey = all(first.dtype.kind == "u" and np.array_equal(first, other) for other in others)
    values = first if is_grey else np.ceil(mask.levels())
    if mask.header.format == "JPEG":  # its edges ring
        levels = mask.levels()
        return (levels > levels.max() / 2).view(np.uint8)
    if values.dtype.kind == "f" and any((plane != np.floor(plane)).any() for plane in values):
        # In a volume, fractions are probabilities.
        return (values > (values.max() / 2 if mask.is_volume else 0)).view(np.uint8)
    if values.dtype == np.uint8:
        return values
    labels = np.empty(values.shape, np.min_scalar_type(int(max(values.max(), 0))))
    return np.maximum(values, 0, out=labels, casting="unsafe")


def has_black_ground(mask: Scan) -> bool:
    """Whether most of the rim is shown black. Programs that shrink a palette put that colour at any index."""
    levels = mask.levels()
    rim = np.concatenate([levels[:, [0, -1]].ravel(), levels[:, :, [0, -1]].ravel()])
    return bool(np.mean(rim == 0) > 0.5)


def matched(mask: Scan, scan: Scan, name: str) -> Array:
    """The labels of a mask, which is as it was stored, on the scan's grid. `name` is the scan's."""
    are_slices = mask.header.format == "DICOM" and not mask.is_volume and not scan.is_volume
    if mask.is_placed and scan.is_placed and not are_slices:
        bare = not any(mask.origin) and (np.abs(steps_of(mask)) == Scan.directions).all()
        mask = canonical(mask)
        if bare and sorted(mask.shape) == sorted(scan.shape) and not same_grid(mask, scan):
            raise InputError(
                f"the mask has lost its position, and does not overlap {name} as it was drawn. "
                "Save it with the image's origin, spacing and directions."
            )
        return on_grid(mask.values[0], mask, scan)
    if scan.is_volume and scan.is_placed and scan.header.format == "DICOM":
        raise InputError(f"the mask has no position, so its slices cannot be matched to {name}. Save it as NIfTI.")
    labels = turned(mask.values, scan.header.axes)[0]
    if labels.shape != scan.shape:
        own, wanted = (f"{x} x {y}" + (f" x {z}" if z > 1 else "") for z, y, x in (labels.shape, scan.shape))
        raise InputError(f"the mask has {own} pixels, but {name} has {wanted}. Export the mask at the image's size.")
    return labels


def labelled(scan: Scan, labels: Array, names: dict[int, str], *, apart: bool) -> Scan:
    """`labels` is on the scan's grid. Only those with a name count, and they are kept `apart` or pooled."""
    found = values_in(labels)
    values = tuple(value for value in found if value in names)
    inside = labels > 0 if len(values) == len(found) else np.array([np.isin(plane, values) for plane in labels])
    kept = labels if apart and 1 < len(values) <= MOST_LABELS else None
    return replace(scan, mask=inside, mask_values=values, mask_names=tuple(map(names.__getitem__, values)), labels=kept)


def values_in(labels: Array) -> list[int]:
    if (highest := int(labels.max())) <= 1:
        return [1] * highest
    if sum(np.count_nonzero(plane == highest) for plane in labels) == np.count_nonzero(labels):
        return [highest]
    return sorted({value for plane in labels for value in np.unique(plane[plane > 0]).tolist()})


def picked(names: dict[int, str], label: Label) -> dict[int, str]:
    """By name or else by value. `a+b` takes both, and `*` stands for any text."""
    if label is None:
        return names
    wanted = str(label).strip().casefold()
    if exact := {value: name for value, name in names.items() if name.casefold() == wanted}:
        return exact
    chosen = {
        value: name
        for value, name in names.items()
        if any(part == str(value) or fnmatchcase(name.casefold(), part) for part in map(str.strip, wanted.split("+")))
    }
    if not chosen:
        listed = ", ".join(list(names.values())[:MOST_LABELS])
        raise InputError(f"the mask has no label {label}, only {listed}. Pick one of these, or leave the image out.")
    return chosen
