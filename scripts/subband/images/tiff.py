"""TIFF, in any depth and colour model."""

from typing import Any, BinaryIO

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.pixels import as_scan, camera_tags, check_frames, check_size, described, upright, without_alpha
from subband.images.scan import Scan, picture

ORIENTATION = 274
JPEG_COMPRESSIONS = (6, 7)  # their decoder turns YCbCr into RGB
INDEXED = ("MINISWHITE", "PALETTE")
COLOURS = {"MINISBLACK": 1, "MINISWHITE": 1, "PALETTE": 1, "RGB": 3, "SEPARATED": 4}


def read_tiff(stream: BinaryIO, indices: bool = False) -> Scan:
    import tifffile

    with tifffile.TiffFile(stream) as tiff:
        pages: list[Any] = list(tiff.pages)
        pages = [page for page in pages if not page.keyframe.is_reduced] or pages[:1]
        page, series = pages[0], tiff.series[0]
        check_size(page.imagewidth, page.imagelength)
        tags = camera_tags(page.tags.valueof("Make"), page.tags.valueof("Model"))
        if series.axes == "CYX" and len(tiff.series) == 1:
            check_size(page.imagewidth, page.imagelength, series.shape[0])
            planes = np.moveaxis(series.asarray(maxworkers=1), 0, -1)
            return described(as_scan(planes, "TIFF", 2**page.bitspersample - 1), tags=tags)
        check_frames(max(len(pages), page.imagedepth))
        check_frames(series.size // page.size)  # ImageJ stores a large stack behind a single page
        if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > tiff.filehandle.size:
            raise OSError("the file ends before its pixels do")
        return described(_read_page(page, indices), tags=tags, indexed=_colour_model(page) in INDEXED)


def _read_page(page: Any, indices: bool) -> Scan:
    model = _colour_model(page)
    if indices and model in INDEXED:
        model = "MINISBLACK"
    pixels = page.asarray(maxworkers=1)
    pixels = np.moveaxis(pixels, 0, -1) if page.axes.startswith("S") else pixels
    pixels = upright(pixels, page.tags.valueof(ORIENTATION, 1))
    if model == "PALETTE":
        return as_scan(_looked_up(pixels, page.colormap), "TIFF")
    scan = as_scan(pixels, "TIFF", 2**page.bitspersample - 1)
    stored = np.moveaxis(scan.values[:, 0], 0, -1) if pixels.ndim == 3 else scan.values[0, 0]
    return picture(_as_shown(stored, scan.full_scale, model, page.extrasamples), scan.full_scale, scan.header)


def _colour_model(page: Any) -> str:
    model = str(getattr(page.photometric, "name", page.photometric))
    if model == "YCBCR" and page.compression in JPEG_COMPRESSIONS:
        model = "RGB"
    if model not in COLOURS:
        raise InputError(f"a TIFF in the colour model {model}. Save it as grey or RGB.")
    has_alpha = any(page.extrasamples) or model == "RGB"
    if page.samplesperpixel > COLOURS[model] + has_alpha:
        check_frames(page.samplesperpixel)
    return model


def _looked_up(indices: Array, colormap: Array) -> Array:
    """A palette has 16 bits, but writers fill it from 8-bit colours, times 257, 256 or 1."""
    colours = colormap.T if colormap.max() < 256 else colormap.T >> 8
    return colours.astype(np.uint8)[(indices[..., 0] if indices.ndim == 3 else indices).astype(np.intp)]


def _as_shown(pixels: Array, white: float, model: str, extras: tuple[int, ...]) -> Array:
    if pixels.ndim == 3 and pixels.shape[2] > COLOURS[model]:
        if extras == (2,) and model != "SEPARATED":  # alpha that is not yet multiplied in
            pixels = without_alpha(pixels, white)
        else:
            pixels = pixels[..., 0] if COLOURS[model] == 1 else pixels[..., :-1]
    if model == "MINISWHITE":
        return white - pixels if white > 1 else -pixels.astype(np.float32)
    if model == "SEPARATED":
        light = white - pixels.astype(np.float32)
        return light[..., :3] * light[..., 3:] / white
    return pixels
