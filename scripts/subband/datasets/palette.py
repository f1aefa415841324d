"""What a GIF stores, as opposed to what it shows.

MATLAB's `imread` returns a GIF's palette indices. They are a picture of the tissue only if the palette is in order.
"""

from collections.abc import Iterable

import numpy as np
import PIL.Image

from subband.arrays import Image
from subband.images.scan import Scan
from subband.sample import Sample

IN_ORDER = 0.9  # the least correlation of an index that follows the grey level


def indices(image: Image, scan: Scan, sample: Sample) -> Image:
    """On a scale of 0..1. A file without a palette is left as it is."""
    if scan.header.format != "GIF":
        return image
    with PIL.Image.open(sample.path) as picture:
        return np.asarray(picture) / np.float32(255)


def order(sample: Sample) -> float:
    """The correlation of a GIF's indices with its grey levels."""
    with PIL.Image.open(sample.path) as picture:
        stored, shown = (np.asarray(each).ravel() for each in (picture, picture.convert("L")))
    return float(np.corrcoef(stored, shown)[0, 1])


def orders_by_label(samples: Iterable[Sample]) -> dict[str, dict[Sample, float]]:
    """Of the samples that are GIFs."""
    found: dict[str, dict[Sample, float]] = {}
    for sample in samples:
        if sample.path.lower().endswith(".gif"):
            found.setdefault(sample.label, {})[sample] = order(sample)
    return found


def in_order(orders: Iterable[float]) -> str:
    """Such as "17 of 150"."""
    follows = [each >= IN_ORDER for each in orders]
    return f"{sum(follows)} of {len(follows)}"
