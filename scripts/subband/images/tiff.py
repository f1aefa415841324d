"""TIFF, in any depth and colour model."""

from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.pixels import as_scan, camera_tags, check_frames, check_size, described, upright, without_alpha
from subband.images.scan import Scan, Triple, channel_names, picture
from subband.images.volumes import stacked

ORIENTATION = 274
JPEG_COMPRESSIONS = (6, 7)  # their decoder turns YCbCr into RGB
MOST_CHANNELS = 8
MILLIMETRES = {"mm": 1, "cm": 10, "micron": 0.001, "um": 0.001, "\\u00B5m": 0.001}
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
        if series.ndim > 2 and series.axes.endswith("YX") and "S" not in series.axes and len(tiff.series) == 1:
            return described(_read_planes(tiff, indices), tags=tags, indexed=_colour_model(page) in INDEXED)
        if len(pages) > 1 and _is_stack(tiff, pages):
            check_size(page.imagewidth, page.imagelength, len(pages) * page.samplesperpixel)
            scan = _read_page(page, indices)
            values = stacked((_read_page(each.aspage(), indices).values for each in pages), len(pages))
            return described(replace(scan, values=values), tags=tags, indexed=_colour_model(page) in INDEXED)
        check_frames(max(len(pages), page.imagedepth))
        check_frames(series.size // page.size)  # ImageJ stores a large stack behind a single page
        if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > tiff.filehandle.size:
            raise OSError("the file ends before its pixels do")
        return described(_read_page(page, indices), tags=tags, indexed=_colour_model(page) in INDEXED)


def _is_stack(tiff: Any, pages: list[Any]) -> bool:
    """Pages of one size, in colour or written one by one, of which the file says nothing else."""
    return len({page.shape for page in pages}) == 1 and all(set(each.axes) <= set("ZQIYXS") for each in tiff.series)


def _read_planes(tiff: Any, indices: bool) -> Scan:
    """Channels, slices or both. An axis without a name holds slices."""
    series, page = tiff.series[0], tiff.series[0].keyframe
    sizes = dict(zip(series.axes.replace("Q", "Z").replace("I", "Z"), series.shape, strict=True))
    if sizes.get("C", 0) > MOST_CHANNELS and "Z" not in sizes:  # ImageJ's name for any third axis
        sizes = {axis.replace("C", "Z"): size for axis, size in sizes.items()}
    if len(sizes) < series.ndim or not set(sizes) <= set("CZYX"):
        raise InputError(
            f"a film or a 4-D file, with the axes {series.axes} of sizes {series.shape}. "
            "Save the frame that you want as a picture, or as one volume."
        )
    check_size(page.imagewidth, page.imagelength, series.size // page.imagewidth // page.imagelength)
    axes = [*(axis for axis in "CZ" if axis not in sizes), *sizes]
    planes = series.asarray(maxworkers=1).reshape([sizes.get(axis, 1) for axis in axes])
    planes = planes.transpose([axes.index(axis) for axis in "CZYX"])
    flat = as_scan(planes.reshape(-1, page.imagewidth), "TIFF", 2**page.bitspersample - 1)
    values = flat.values[0, 0]
    if _colour_model(page) == "MINISWHITE" and not indices:
        values = _as_shown(values, flat.full_scale, "MINISWHITE", ())
    spacing = _spacing(tiff) if "Z" in sizes else None
    return replace(flat, values=values.reshape(planes.shape), channels=channel_names(len(planes)), spacing=spacing)


def _spacing(tiff: Any) -> Triple | None:
    """As ImageJ writes it."""
    notes = tiff.imagej_metadata or {}
    if not (unit := MILLIMETRES.get(notes.get("unit", ""))) or not notes.get("spacing"):
        return None
    across, down = tiff.pages[0].resolution
    return abs(notes["spacing"]) * unit, unit / down, unit / across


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
