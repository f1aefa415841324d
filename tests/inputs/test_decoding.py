import io
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from scans import pixels_of
from subband.errors import InputError
from subband.images.decoding import decode, read_image

DEEP = np.arange(4096, dtype=np.uint16).reshape(32, 128)
DEEP_COLOUR = np.dstack([DEEP, DEEP + 1, DEEP * 3])


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def tiff(array, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, array, **options)
    return stream.getvalue()


def assert_refused(path, cause):
    with pytest.raises(InputError, match=cause) as caught:
        decode(path)
    assert str(caught.value).startswith(f"{path}: ")


@pytest.mark.parametrize("name", ["a.png", "a.PNG", "a.Tif", "a.bmp", "a.gif", "a.pgm", "ü 画像.webp"])
def test_lossless_formats_give_the_levels_over_255(put, texture, name):
    pixels = texture()
    image = read_image(put(name, pixels, lossless=True))
    assert image.dtype == np.float32
    assert_array_equal(image, pixels / np.float32(255))


def test_content_decides_the_format(put, texture):
    pixels = texture()
    scan = decode(put("a.png", pixels, format="JPEG", quality=95))
    assert scan.header.format == "JPEG"
    assert_allclose(scan.levels()[0], pixels, atol=8)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
def test_one_picture_in_any_colour_mode(tmp_path, texture, mode, suffix):
    pixels = texture()
    PIL.Image.fromarray(pixels).convert(mode).save(path := tmp_path / f"a.{suffix}")
    assert_array_equal(read_image(path), pixels / np.float32(255))


@pytest.mark.parametrize("suffix", ["png", "gif", "tif", "bmp"])
def test_a_palette_is_looked_up(tmp_path, suffix):
    picture = PIL.Image.fromarray(np.uint8([[0, 1, 2]]))
    picture.putpalette([200, 200, 200, 10, 10, 10, 255, 0, 0])
    picture.save(path := tmp_path / f"a.{suffix}")
    assert_allclose(decode(path).levels()[0], [[200, 10, 0.299 * 255]], rtol=1e-6)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_hidden_pixels_are_black_but_uniform_alpha_is_dropped(put, name):
    assert decode(put(name, np.uint8([[[200, 255], [200, 0]]]))).levels()[0].tolist() == [[200, 0]]
    assert decode(put(name, np.uint8([[[200, 0], [100, 0]]]))).levels()[0].tolist() == [[200, 100]]


@pytest.mark.parametrize("suffix", ["tif", "jpg"])
def test_cmyk(tmp_path, suffix):
    PIL.Image.new("CMYK", (8, 8), (255, 0, 0, 51)).save(path := tmp_path / f"a.{suffix}")
    assert_allclose(pixels_of(decode(path))[0, 0], [0, 204, 204], atol=2)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pbm", "a.bmp"])
def test_one_bit(put, name):
    scan = decode(put(name, np.array([[True, False]])))
    assert (scan.header.depth, scan.grey().tolist()) == ("1-bit", [[1, 0]])


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("pixels", [DEEP, DEEP_COLOUR], ids=["grey", "colour"])
def test_sixteen_bits_keep_every_level(put, suffix, pixels):
    stored = pixels[..., ::-1] if pixels.ndim == 3 else pixels
    scan = decode(put(f"a{suffix}", cv2.imencode(suffix, stored)[1].tobytes()))
    assert (scan.header.depth, scan.full_scale) == ("16-bit", 65535)
    assert_array_equal(pixels_of(scan), pixels)


def test_eight_and_sixteen_bits_share_a_scale(put, texture):
    pixels = texture()
    assert_array_equal(read_image(put("a.png", pixels)), read_image(put("b.png", pixels * np.uint16(257))))


@pytest.mark.parametrize("dtype", ["i1", "i2", ">i2", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize("write", [npy, tiff, lambda array: tiff(array, compression="lzw")])
def test_signed_and_float_values_keep_their_units(put, dtype, write):
    pixels = np.array([[-128, -1.5], [0.25, 127]]).astype(dtype)
    assert_array_equal(read_image(put("a", write(pixels))), pixels)


def test_tiff_layouts(put, texture):
    planes = tiff(np.moveaxis(DEEP_COLOUR, 2, 0), photometric="rgb", planarconfig="separate")
    assert_array_equal(pixels_of(decode(put("a.tif", planes))), DEEP_COLOUR)
    assert_array_equal(pixels_of(decode(put("a.tif", tiff(DEEP, photometric="miniswhite")))), 65535 - DEEP)
    assert_array_equal(pixels_of(decode(put("a.tif", tiff(DEEP, bigtiff=True, tile=(16, 16))))), DEEP)
    colour = np.full((16, 16, 3), (200, 100, 50), np.uint8)
    assert_allclose(pixels_of(decode(put("a.tif", tiff(colour, compression="jpeg")))), colour, atol=2)


def test_a_tiff_thumbnail_is_no_frame(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as writer:
        writer.write(DEEP[::4, ::4], subfiletype=1)
        writer.write(DEEP)
    assert_array_equal(pixels_of(decode(path)), DEEP)


@pytest.mark.parametrize(
    ("content", "white"),
    [
        (b"P5\n# note\n2 1\n4095\n\x00\x01\x0f\xff", 4095),
        (b"P5 2 1 100 \x01\x64", 100),
        (b"P2\n2 1\n1023\n1 # note\n1023\n", 1023),
        (b"P2\n2 1\n255\n1 255\n", 255),
    ],
)
def test_a_pgm_states_its_own_white(put, content, white):
    scan = decode(put("a.pgm", content))
    assert (scan.levels()[0].tolist(), scan.full_scale) == ([[1, white]], white)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_as_a_viewer_shows_it(put, texture, name, orientation):
    exif = PIL.Image.Exif()
    exif[274] = orientation
    path = put(name, texture(), exif=exif)
    with path.open("rb") as stream:
        assert_array_equal(pixels_of(decode(path)), PIL.ImageOps.exif_transpose(PIL.Image.open(stream)))


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_the_camera_is_named(put, name):
    exif = PIL.Image.Exif()
    exif.update({271: "Acme ", 272: "D1"})
    header = decode(put(name, exif=exif)).header
    assert (header.tags, header.stored_bits) == ({"Manufacturer": "Acme", "ManufacturerModelName": "D1"}, 8)


@pytest.mark.parametrize("count", [2, 3, 5])
@pytest.mark.parametrize("kind", ["ome", "imagej"])
def test_one_plane_for_each_channel(put, texture, count, kind):
    planes = np.stack([texture() for _ in range(count)])
    scan = decode(put("a.tif", tiff(planes, photometric="minisblack", metadata={"axes": "CYX"}, **{kind: True})))
    assert (len(scan.channels), scan.is_volume, scan.grey().shape) == (count, False, (40, 48))
    assert_array_equal(scan.values[:, 0], planes)
    assert_array_equal(scan.levels("green")[0], planes[1])


def test_channels(put):
    path = put("a.ppm", np.uint8([[[255, 51, 0]]]))
    levels = [read_image(path, channel).item() for channel in ("red", "green", "blue", "luma")]
    assert levels == pytest.approx([1, 0.2, 0, 0.299 + 0.587 * 0.2])


def test_arrays(put):
    assert_array_equal(read_image(put("a.npy", npy(DEEP[None]))), DEEP / np.float32(65535))
    assert_array_equal(pixels_of(decode(put("a.npy", npy(np.asfortranarray(DEEP))))), DEEP)
    assert read_image(put("a.npy", npy(np.full((2, 2, 3), 255, np.uint8)))).tolist() == [[1, 1], [1, 1]]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp", "gif", "pgm", "webp"])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.95])
def test_a_truncated_file_is_refused(put, texture, suffix, share):
    whole = put(f"whole.{suffix}", texture(96, 96)).read_bytes()
    assert_refused(put(f"cut.{suffix}", whole[: int(share * len(whole))]), "truncated")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not an image"),
        (npy(np.array([[0, np.nan]])), "NaN"),
        (tiff(np.float32([[0, np.inf]])), "NaN or infinite"),
        (npy(np.array([[0, 1e300]])), "infinite"),
        (npy(np.array([[{}, {}]])), "object"),
        (npy(np.zeros(5)), "no image"),
        (npy(np.zeros((0, 5))), "no pixels"),
        (npy(np.zeros((2, 2), complex)), "complex"),
        (npy(DEEP)[:500], "truncated"),
        (npy(np.zeros((5, 8, 8))), "5 frames"),
        (npy(np.zeros((8, 8, 3), np.int16)), "3 frames"),
        (tiff(np.zeros((8, 8, 5), np.uint8), photometric="minisblack", planarconfig="contig"), "5 frames"),
        (b"P5 1 1 255 a" * 2, "frames"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_content_is_refused(put, content, cause):
    assert_refused(put("a.png", content), cause)


@pytest.mark.parametrize("suffix", ["gif", "png", "webp", "mpo"])
def test_several_frames_are_refused(put, texture, suffix):
    assert_refused(put(f"a.{suffix}", save_all=True, append_images=[PIL.Image.fromarray(texture())]), "2 frames")


def test_a_missing_file_is_refused(tmp_path):
    assert_refused(tmp_path / "a.png", "no such file")
    assert_refused(tmp_path, "a folder without a DICOM series")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [8001, 10_000, 60_000])
def test_the_pixel_limit_needs_only_the_header(put, side):
    png = bytearray(put("a.png").read_bytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    array = io.BytesIO()
    np.lib.format.write_array_header_1_0(array, {"descr": "|u1", "fortran_order": False, "shape": (side, side)})
    with tifffile.TiffFile(path := put("a.tif"), mode="r+b") as stored:
        for tag in ("ImageWidth", "ImageLength"):
            stored.pages[0].tags[tag].overwrite(side)
    for content in (bytes(png), b"P5 %d %d 255 " % (side, side), array.getvalue(), path.read_bytes()):
        assert_refused(put("large", content), "64 million")


def test_a_full_size_mammogram_is_within_the_limit(put):
    assert pixels_of(decode(put("a.pgm", np.zeros((5928, 4728), np.uint8)))).shape == (5928, 4728)


def test_threads_get_the_same_pixels(put, dicom):
    paths = [put(f"{n}.{suffix}") for n in range(8) for suffix in ("png", "jpg", "tif")]
    paths += [put(f"{n}.dcm", dicom(DEEP + n)) for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        for path, image in zip(paths, list(pool.map(read_image, paths)), strict=True):
            assert_array_equal(image, read_image(path))


def test_a_picture_loads_no_slow_library(put):
    code = (
        "import sys, subband.cohorts.listing, subband.images.decoding as d;"
        "d.decode(sys.argv[1]);"
        "print({'pydicom', 'pandas', 'scipy', 'tifffile', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, put("a.png")], text=True).strip() == "set()"
