"""NRRD and MetaImage, with the voxels in the file or beside it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from subband.errors import InputError
from subband.images.geometry import placed
from subband.images.parts import files_of
from subband.images.pixels import check_size
from subband.images.scan import Scan, channel_names
from subband.images.volumes import check_one_volume, slab_depth, stacked, stored_header, with_units

READERS = {"NRRD": "NrrdImageIO", "MetaImage": "MetaImageIO"}


def read_itk(path: str, format: str) -> Scan:
    import SimpleITK

    if absent := [part for part in files_of(path) if not Path(part).is_file()]:
        raise InputError(f"its voxels are in {Path(absent[0]).name}, which is missing. Put that file beside it.")
    reader: Any = SimpleITK.ImageFileReader()
    reader.SetImageIO(READERS[format])
    reader.SetFileName(path)
    try:
        reader.ReadImageInformation()
        columns, rows, depth, *extra = [*map(int, reader.GetSize()), 1, 1]
        is_colour = reader.GetNumberOfComponents() == 3 and reader.GetPixelID() == SimpleITK.sitkVectorUInt8
        channels = 3 if is_colour else 1
        check_one_volume([*extra, reader.GetNumberOfComponents() // channels])
        check_size(columns, rows, depth * channels)
        image = reader.Execute()
    except RuntimeError as error:  # its text starts with places in ITK's source
        raise OSError(str(error).strip().splitlines()[-1]) from None
    voxels = np.moveaxis(SimpleITK.GetArrayViewFromImage(image).reshape(depth, rows, columns, channels), -1, 0)
    header, step = stored_header(format, voxels.dtype), slab_depth(rows, columns)
    values = stacked((voxels[:, start : start + step] for start in range(0, depth, step)), depth)
    scan = with_units(Scan(values, channel_names(channels), full_scale=255 if is_colour else 1, header=header))
    axes, origin, known = np.eye(3), np.zeros(3), min(image.GetDimension(), 3)
    directions = np.reshape(image.GetDirection(), (image.GetDimension(), -1))
    axes[:known, :known], origin[:known] = (directions * image.GetSpacing())[:known, :known], image.GetOrigin()[:known]
    scan = placed(scan, axes.T[::-1], origin)
    return scan if known == 3 else replace(scan, is_placed=False)
