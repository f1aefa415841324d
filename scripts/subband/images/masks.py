"""What the values of a mask mean."""

from dataclasses import replace

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.scan import Scan

MOST_LABELS = 32  # more values are a soft edge, or too many to describe one by one
Label = int | str | None


def label_map(mask: Scan) -> Array:
    """Whole numbers with axes (z, y, x), which are above 0 inside."""
    values = mask.values[0] if len(mask.channels) == 1 else np.ceil(mask.levels())
    if mask.header.format == "JPEG":  # its edges ring
        levels = mask.levels()
        return (levels > levels.max() / 2).view(np.uint8)
    if values.dtype.kind == "f" and any((plane % 1).any() for plane in values):
        return (values > 0).view(np.uint8)
    if values.dtype == np.uint8:
        return values
    return np.maximum(values, 0).astype(np.min_scalar_type(int(max(values.max(), 0))))


def has_black_ground(mask: Scan) -> bool:
    """Whether most of the rim is shown black. Programs that shrink a palette put that colour at any index."""
    levels = mask.levels()
    rim = np.concatenate([levels[:, [0, -1]].ravel(), levels[:, :, [0, -1]].ravel()])
    return bool(np.mean(rim == 0) > 0.5)


def labelled(scan: Scan, labels: Array, label: Label = None) -> Scan:
    """`labels` is on the scan's grid."""
    inside = labels > 0
    values = tuple(np.unique(labels[inside]).tolist())
    if label is not None and values:
        values = (_picked(values, label),)
        inside = labels == values[0]
    return replace(scan, mask=inside, mask_values=values, labels=labels if 1 < len(values) <= MOST_LABELS else None)


def _picked(values: tuple[int, ...], label: int | str) -> int:
    if str(label).strip() not in map(str, values):
        listed = ", ".join(map(str, values[:MOST_LABELS]))
        raise InputError(f"the mask has no label {label}, only {listed}. Pick one of these, or leave the image out.")
    return int(label)
