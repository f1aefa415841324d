import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_array_equal

from subband.errors import InputError
from subband.images.decoding import read_scan
from subband.images.geometry import square_pixels

Y, X = np.mgrid[:40, :48]
DISC = np.hypot(Y - 20, X - 22) < 12
TWO = np.uint8(DISC) + (np.hypot(Y - 20, X - 22) < 4)


def paletted(path, indices, palette):
    picture = PIL.Image.fromarray(np.uint8(indices))
    picture.putpalette(palette)
    picture.save(path)
    return path


@pytest.mark.parametrize("suffix", ["png", "gif", "tif", "bmp"])
@pytest.mark.parametrize(
    ("indices", "palette"),
    [
        (DISC, [255, 255, 255, 200, 0, 0]),
        (DISC, [255, 255, 255, 0, 0, 0]),
        (DISC, [0, 0, 0, 255, 255, 255]),
        (~DISC, [255, 255, 255, 0, 0, 0]),  # white on black, with the palette in another order
    ],
)
def test_palettes(put, tmp_path, suffix, indices, palette):
    assert_array_equal(read_scan(put("a.png"), paletted(tmp_path / f"m.{suffix}", indices, palette)).mask[0], DISC)


@pytest.mark.parametrize("stored", [DISC, np.uint8(DISC), ~DISC])
def test_white_is_zero(put, tmp_path, stored):
    tifffile.imwrite(path := tmp_path / "m.tif", stored, photometric="miniswhite")
    assert_array_equal(read_scan(put("a.png"), path).mask[0], DISC)


def test_several_values_are_listed_and_one_can_be_picked(put, tmp_path):
    image = put("a.png")
    for mask in (put("m.png", TWO), paletted(tmp_path / "p.png", TWO, [0, 0, 0, 128, 0, 0, 0, 128, 0])):
        both, lesion = read_scan(image, mask), read_scan(image, mask, "2")
        assert (both.mask_values, lesion.mask_values, lesion.labels) == ((1, 2), (2,), None)
        assert_array_equal([both.mask[0], both.labels[0], lesion.mask[0]], [DISC, TWO, TWO == 2])
        with pytest.raises(InputError, match=r"\.png: the mask has no label 3, only 1, 2"):
            read_scan(image, mask, 3)


def test_ordinary_masks(put):
    colour = np.uint8(DISC[..., None] * [0, 0, 1])
    for mask in (put("a.bmp", DISC), put("b.jpg", np.uint8(255 * DISC), quality=95), put("c.png", colour)):
        assert_array_equal(read_scan(put("a.png"), mask).mask[0], DISC)
    for content, cause in [(0 * TWO, "empty"), (TWO[1:], "48 x 39 pixels")]:
        with pytest.raises(InputError, match=cause):
            read_scan(put("a.png"), put("m.png", content))


def test_a_mask_follows_its_picture_to_square_pixels(put, dicom, texture):
    scan = square_pixels(read_scan(put("a.dcm", dicom(texture(), PixelSpacing=[0.5, 1])), put("m.png", TWO)))
    assert scan.spacing[1:] == (0.5, 0.5)
    assert_array_equal(scan.labels[0], TWO.repeat(2, axis=1))
    assert scan.mask.shape == scan.shape == (1, 40, 96)
