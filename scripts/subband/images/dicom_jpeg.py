"""A pydicom plugin that decodes JPEG and JPEG-LS with imagecodecs. Importing this module registers it."""

from typing import Any

import imagecodecs
from pydicom import uid
from pydicom.pixels import get_decoder

PLUGIN = "imagecodecs"
SYNTAXES = (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes)


def is_available(syntax: str) -> bool:
    return syntax in SYNTAXES


def decode_frame(frame: bytes, runner: Any) -> bytearray:
    if b"\xff\xd9" not in frame:
        raise OSError("the JPEG data end early")  # libjpeg would make up the rest
    if runner.transfer_syntax in uid.JPEGLSTransferSyntaxes:
        pixels = imagecodecs.jpegls_decode(frame)
    elif runner.samples_per_pixel == 1:
        pixels = imagecodecs.jpeg_decode(frame)
    else:  # equal colour spaces leave the conversion to pydicom, which knows the header
        pixels = imagecodecs.jpeg_decode(frame, colorspace="RGB", outcolorspace="RGB")
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * pixels.itemsize)
    return bytearray(pixels.tobytes())


for syntax in SYNTAXES:
    get_decoder(syntax).add_plugin(PLUGIN, (__name__, decode_frame.__name__))
