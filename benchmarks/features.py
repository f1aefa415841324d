"""Transforms, feature methods and selection against their plain versions in tests/plain.py, on one thread."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np
import pywt
from sklearn.feature_selection import f_classif
from threadpoolctl import threadpool_limits

from plain import PLAIN
from subband.arrays import Array, Image
from subband.features.registry import extract
from subband.models.discriminant_power import discriminant_power
from subband.step import Step, step
from subband.transforms.wavelets import band

Row = tuple[str, str, float, float, float | None]

REPEATS = 5
WORTH_SPEEDING_UP = 0.005  # seconds an image; a quicker plain call has no target
GABOR_BASELINE = "pywt.dwt2 + cv2.filter2D + np.histogram"
LARGE = [(1024, 1024), (1187, 953)]
SMALL = [(256, 256), (301, 233)]


def rows() -> Iterator[Row]:
    """(work, baseline, its seconds, our seconds, target ratio) for one image, with warm caches."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            measured = [*_bands(), *_gabor(), *_others(), *_selection()]
    finally:
        cv2.setNumThreads(threads)
    yield from measured


def _bands() -> Iterator[Row]:
    for shape in [(512, 512), (777, 601), *LARGE]:
        image = _image(shape)
        times = _race(partial(pywt.dwt2, image, "db4"), partial(band, image, "HH", "db4"))
        yield f"one wavelet band, {shape[1]} x {shape[0]}", "pywt.dwt2", *times, 5


def _gabor() -> Iterator[Row]:
    for method in (step("dwt_gabor"), step("dwt_gabor", tau=4)):
        for shape in LARGE + SMALL:
            yield _method(method, shape, GABOR_BASELINE, 5 if shape in LARGE else 3)


def _others() -> Iterator[Row]:
    cases = [
        (step("wavelet_histogram"), LARGE, "pywt.dwt2 + np.histogram"),
        (step("dwt_dwt"), LARGE, "pywt.dwt2 + np.histogram"),
        (step("dwt_swt"), [(128, 128)], "pywt.dwt2 + np.argsort"),
        (step("dwt_swt", transform="swt"), [(128, 128), (301, 233)], "pywt.swt2 + np.argsort"),
        (step("dct_dpa"), LARGE, "scipy.fft.dctn"),
        *((step("dct_dpa", corner=corner), LARGE[:1], "scipy.fft.dctn") for corner in (128, 512, 1024)),
    ]
    for method, shapes, baseline in cases:
        for shape in shapes:
            work, _, theirs, ours, target = _method(method, shape, baseline, 3)
            has_target = theirs > WORTH_SPEEDING_UP and "corner" not in method.parameters  # a large one skips nothing
            yield work, baseline, theirs, ours, target if has_target else None


def _selection() -> Iterator[Row]:
    generator = np.random.default_rng(0)
    for images, width, count in ((115, 128**2, 100), (400, 64**2, 200), (115, 512**2, 25)):
        features = generator.standard_normal((images, width), np.float32)
        labellings = generator.choice([-1, 0, 1], (count, images), p=[0.2, 0.4, 0.4])
        times = _race(partial(_f_of_each, features, labellings), partial(discriminant_power, features, labellings), 2)
        yield f"discriminant power, {images} x {width}, {count} labellings", "f_classif each time", *times, 20


def _f_of_each(features: Array, labellings: Array) -> list[Array]:
    return [f_classif(features[labels >= 0], labels[labels >= 0])[0] for labels in labellings]


def _method(method: Step, shape: tuple[int, int], baseline: str, target: float) -> Row:
    image = _image(shape)
    times = _race(
        partial(PLAIN[method.name], image, **method.parameters),
        partial(extract, method.name, image, **method.parameters),
    )
    settings = "".join(f", {name}={value}" for name, value in method.settings)
    return f"{method.name}{settings}, {shape[1]} x {shape[0]}", baseline, *times, target


def _race(baseline: Callable[[], object], ours: Callable[[], object], repeats: int = REPEATS) -> tuple[float, float]:
    """The least CPU time of each. They take turns, so that a busy moment slows both."""
    turns = [(_seconds(baseline), _seconds(ours)) for _ in range(repeats)]
    return min(first for first, _ in turns), min(second for _, second in turns)


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _image(shape: tuple[int, int]) -> Image:
    """Smooth blobs under noise, in 8-bit steps."""
    generator = np.random.default_rng(shape)
    blobs = cv2.resize(generator.random((12, 12)), shape[::-1])
    return (np.round(200 * blobs + 55 * generator.random(shape)) / 255).astype(np.float32)
