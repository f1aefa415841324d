import io

import imagecodecs
import numpy as np
import pydicom
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydicom import uid

from scans import pixels_of
from subband.errors import InputError
from subband.images.decoding import decode, read_image

STORED = np.arange(4096, dtype=np.uint16).reshape(64, 64)


def item(**tags):
    dataset = pydicom.Dataset()
    dataset.update(tags)
    return dataset


@pytest.mark.parametrize("syntax", [None, uid.RLELossless, uid.JPEG2000Lossless])
def test_slope_and_intercept(put, dicom, syntax):
    dataset = dicom(STORED, bits=12, RescaleSlope=2, RescaleIntercept=-1024, PatientID="007 ")
    if syntax:
        dataset.compress(syntax)
    scan = decode(put("IM0001", dataset))
    assert (scan.header.format, scan.header.depth, scan.header.tags["PatientID"]) == ("DICOM", "12-bit", "007")
    assert_array_equal(scan.grey(), STORED * 2.0 - 1024)


@pytest.mark.parametrize(
    ("stored", "bits", "tags", "expected"),
    [
        (np.uint16([[0, 1000]]), 12, {}, [4095, 3095]),
        (np.int16([[-2048, 100]]), 12, {}, [2047, -101]),
        (np.uint16([[0, 4095]]), 12, {"RescaleSlope": 2, "RescaleIntercept": -10}, [8180, -10]),
        (np.uint8([[0, 255]]), 8, {}, [1, 0]),
    ],
)
def test_monochrome1_is_inverted_over_the_stored_range(put, dicom, stored, bits, tags, expected):
    assert read_image(put("a.dcm", dicom(stored, "MONOCHROME1", bits, **tags))).tolist() == [expected]


def encapsulated(dataset, syntax, frame):
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.PixelData = pydicom.encaps.encapsulate([bytes(frame)])
    return dataset


@pytest.mark.parametrize(
    ("syntax", "encode", "error"),
    [
        (uid.JPEGLosslessSV1, lambda pixels: imagecodecs.jpeg8_encode(pixels, lossless=True, bitspersample=12), 0),
        (uid.JPEGExtended12Bit, lambda pixels: imagecodecs.jpeg8_encode(pixels, 100, bitspersample=12), 2),
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode, 0),
    ],
)
def test_jpeg_compressions(put, dicom, syntax, encode, error):
    frame = encode(STORED)
    assert_allclose(read_image(put("a.dcm", encapsulated(dicom(STORED, bits=12), syntax, frame))), STORED, atol=error)
    with pytest.raises(InputError, match="truncated"):
        decode(put("a.dcm", encapsulated(dicom(STORED, bits=12), syntax, frame[:-200])))


def test_colour_jpeg_is_converted_once(put, dicom):
    colour = np.full((16, 16, 3), (200, 100, 50), np.uint8)
    dataset = encapsulated(dicom(colour, "YBR_FULL"), uid.JPEGBaseline8Bit, imagecodecs.jpeg8_encode(colour, 100))
    assert_allclose(pixels_of(decode(put("a.dcm", dataset))), colour, atol=2)


def test_eight_bits_are_a_picture_unless_rescaled(put, dicom, texture):
    pixels = texture()
    assert_array_equal(read_image(put("a.dcm", dicom(pixels))), read_image(put("a.png", pixels)))
    assert_array_equal(read_image(put("a.dcm", dicom(pixels, RescaleIntercept=-5))), pixels - 5.0)


@pytest.mark.parametrize("model", ["MONOCHROME1", "MONOCHROME2"])
def test_an_inverse_presentation_inverts_once(put, dicom, model):
    path = put("a.dcm", dicom(np.uint16([[0, 1000]]), model, 12, PresentationLUTShape="INVERSE"))
    assert read_image(path).tolist() == [[4095, 3095]]


def test_padding_is_as_dark_as_the_darkest_tissue(put, dicom):
    signed = dicom(np.int16([[-2000, 24, 1024]]), RescaleIntercept=-1024, RescaleSlope=1)
    for written in (("SS", -2000), ("US", 63536)):
        signed.add_new("PixelPaddingValue", *written)
        assert read_image(path := put("a.dcm", signed)).tolist() == [[-1000, -1000, 0]]
    assert decode(path, corrected=False).grey().tolist() == [[-3024, -1000, 0]]
    bright = dicom(np.uint16([[4095, 4090, 7, 900]]), bits=12)
    bright.add_new("PixelPaddingValue", "US", 4095)
    bright.add_new("PixelPaddingRangeLimit", "US", 4000)
    assert read_image(put("a.dcm", bright)).tolist() == [[7, 7, 7, 900]]


@pytest.mark.parametrize("tag", ["PixelSpacing", "ImagerPixelSpacing", "PixelAspectRatio"])
def test_pixels_that_are_not_square(put, dicom, tag):
    assert read_image(put("a.dcm", dicom(STORED, **{tag: [2, 1]}))).shape == (128, 64)


def test_the_header_tells_of_patient_and_scanner(put, dicom):
    tags = {"PatientName": "Doe^Jo", "ConvolutionKernel": ["B30", "f"], "MagneticFieldStrength": "3.00"}
    header = decode(put("a.dcm", dicom(np.int16(STORED), bits=14, StationName="", **tags))).header
    assert header.tags == {"PatientName": "Doe^Jo", "ConvolutionKernel": "B30\\f", "MagneticFieldStrength": "3"}
    assert (header.depth, header.stored_bits) == ("signed 14-bit", 14)


def test_lookup_table(put, dicom):
    dataset = dicom(np.uint16([[0, 1, 2, 9]]), ModalityLUTSequence=[item(LUTDescriptor=[3, 0, 16])])
    dataset.ModalityLUTSequence[0].add_new("LUTData", "US", [5, 50, 500])
    assert read_image(put("a.dcm", dataset)).tolist() == [[5, 50, 500, 500]]


def test_rescale_in_a_functional_group(put, dicom):
    group = item(PixelValueTransformationSequence=[item(RescaleSlope=1, RescaleIntercept=-1024)])
    dataset = dicom(STORED, SharedFunctionalGroupsSequence=[group])
    assert_array_equal(read_image(put("a.dcm", dataset)), STORED - 1024.0)


def test_colour(put, dicom):
    assert read_image(put("a.dcm", dicom(np.uint8([[[255, 0, 0]] * 2]), "RGB")), "red").tolist() == [[1, 1]]
    grey = dicom(np.uint8([[[51, 128, 128]] * 2]), "YBR_FULL")
    assert pixels_of(decode(put("a.dcm", grey))).tolist() == [[[51, 51, 51]] * 2]
    palette = dicom(np.uint8([[0, 1]]), "PALETTE COLOR")
    for colour in ("Red", "Green", "Blue"):
        palette.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [2, 0, 16])
        palette.add_new(f"{colour}PaletteColorLookupTableData", "OW", b"\xff\xff\0\0")
    assert read_image(put("a.dcm", palette)).tolist() == [[1, 0]]


@pytest.mark.parametrize("implicit", [True, False])
def test_no_preamble(put, dicom, implicit):
    dataset, stream = dicom(STORED), io.BytesIO()
    del dataset.file_meta
    dataset.save_as(stream, implicit_vr=implicit, little_endian=True)
    assert_array_equal(read_image(put("a", stream.getvalue())), STORED)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian])
def test_pixels_large_enough_to_be_read_late(put, dicom, syntax):
    dataset = dicom(large := np.tile(STORED, (16, 16)))
    dataset.file_meta.TransferSyntaxUID = syntax
    assert_array_equal(read_image(put("a.dcm", dataset)), large)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_refusals(put, dicom):
    compressed = dicom(STORED)
    compressed.compress(uid.JPEG2000Lossless)
    for content, cause in [
        (dicom(np.stack([STORED] * 3), NumberOfFrames=1), "3 frames"),
        (dicom(STORED, Rows=9000, Columns=9000), "64 million"),
        (put("whole.dcm", dicom(STORED)).read_bytes()[:-100], "truncated"),
        (put("whole.dcm", compressed).read_bytes()[:-100], "truncated"),
        (put("whole.dcm", dicom(STORED)).read_bytes()[:132], "no image"),
    ]:
        with pytest.raises(InputError, match=rf"a\.dcm: .*{cause}"):
            decode(put("a.dcm", content))
