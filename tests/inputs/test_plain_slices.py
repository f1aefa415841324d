"""The short cut for plain DICOM slices gives what pydicom gives, or leaves the file to it."""

import numpy as np
import pydicom
import pytest
from numpy.testing import assert_array_equal
from pydicom import uid

from subband.images import series
from subband.images.decoding import decode
from subband.images.dicom_plain import plain_slice
from volume_files import item, write_series


def rewrite(folder, syntax):
    """With sequences of undefined length, which hold fields that the top level has too."""
    for path in folder.iterdir():
        dataset = pydicom.dcmread(path)
        icon = item(Rows=1, Columns=1, BitsAllocated=16, PixelData=b"ab", ReferencedImageSequence=[item(Rows=3)])
        dataset.IconImageSequence = [icon, item(RescaleSlope=9)]
        icon.is_undefined_length_sequence_item = True
        dataset["IconImageSequence"].is_undefined_length = icon["ReferencedImageSequence"].is_undefined_length = True
        dataset.private_block(0x29, "maker", create=True).add_new(0x10, "OB", bytes(5000))
        if syntax.is_compressed:
            dataset.compress(syntax)
        dataset.file_meta.TransferSyntaxUID = syntax
        dataset.save_as(path)
    return folder


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian])
@pytest.mark.parametrize(
    "tags",
    [
        {},
        {"BitsStored": 9, "HighBit": 8},
        {"BitsStored": 9, "HighBit": 8, "PixelRepresentation": 1, "PixelPaddingValue": -200},
        {"PixelPaddingValue": 30, "PixelPaddingRangeLimit": 90, "RescaleSlope": 0.25},
        {"PhotometricInterpretation": "MONOCHROME1", "RescaleSlope": None},
    ],
)
def test_a_plain_series_is_read_as_pydicom_reads_it(tmp_path, monkeypatch, syntax, tags):
    assert all(map(plain_slice, rewrite(write_series(tmp_path, range(3), **tags), syntax).iterdir()))
    quick = decode(tmp_path)
    monkeypatch.setattr(series, "plain_slice", lambda path: None)
    slow = decode(tmp_path)
    assert_array_equal(quick.values, slow.values, strict=True)
    assert vars(quick) | {"values": 0} == vars(slow) | {"values": 0}


def test_any_other_slice_is_left_to_pydicom(tmp_path):
    table = item(LUTDescriptor=[2, 0, 16], LUTData=np.uint16([5, 7]).tobytes())
    table["LUTData"].VR, table["LUTDescriptor"].VR = "OW", "US"
    write_series(tmp_path / "table", [0], ModalityLUTSequence=[table])
    write_series(tmp_path / "frames", [0], NumberOfFrames=2)
    rewrite(write_series(tmp_path / "packed", [0]), uid.RLELossless)
    whole = (write_series(tmp_path / "cut", [0]) / "0.dcm").read_bytes()
    for size in (0, 140, 400, len(whole) - 1):
        (tmp_path / f"cut/{size}.dcm").write_bytes(whole[:size])
    assert [plain_slice(path) for path in tmp_path.glob("*/*")] == [None] * 7
