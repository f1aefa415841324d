"""Small pictures of images as the feature methods saw them."""

from collections.abc import Mapping
from math import ceil

import cv2
import numpy as np

from subband.arrays import Array
from subband.cohorts.cohort import Cohort
from subband.images.preparation import Preparation, prepared_picture, resize, windowed
from subband.sample import Sample

TILE, CAPTION, COLUMNS = 112, 14, 16


def thumbnail(sample: Sample, preparation: Preparation, side: int) -> Array:
    """Eight bits over the image's own range, with its longer side `side` pixels long."""
    image = prepared_picture(sample, preparation)
    height, width = (max(1, round(extent * side / max(image.shape))) for extent in image.shape)
    small = resize(image, width, height)
    low, high = (small.min(), small.max()) if np.ptp(small) > 1e-6 else (0, 1)
    return np.rint(255 * windowed(small, low, high)).astype(np.uint8)


def jpeg(picture: Array) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes()


def contact_sheet(cohorts: Mapping[str, Cohort], preparations: Mapping[str, Preparation]) -> Array:
    """Every image, under a heading for its cohort and label."""
    bands = [np.zeros((1, COLUMNS * TILE), np.uint8)]
    for name, cohort in cohorts.items():
        for label in cohort.images_by_label:
            samples = [sample for sample in cohort.samples if sample.label == label]
            band = np.zeros((2 * CAPTION + ceil(len(samples) / COLUMNS) * (TILE + CAPTION), COLUMNS * TILE), np.uint8)
            _write(band, f"{name}: {label} ({len(samples)})", 4, 2 * CAPTION - 8, 0.6)
            for place, sample in enumerate(samples):
                top, left = 2 * CAPTION + place // COLUMNS * (TILE + CAPTION), place % COLUMNS * TILE
                tile = thumbnail(sample, preparations[name], TILE - 2)
                band[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
                _write(band, _caption(sample.image), left, top + TILE + CAPTION - 6, 0.33)
            bands.append(band)
    return np.vstack(bands)


def _caption(image: str) -> str:
    return (image if len(image) <= 17 else image.rpartition("/")[2])[:17]


def _write(canvas: Array, text: str, left: int, baseline: int, size: float) -> None:
    cv2.putText(canvas, text, (left, baseline), cv2.FONT_HERSHEY_SIMPLEX, size, (255,), 1, cv2.LINE_AA)
