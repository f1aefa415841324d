"""NIfTI-1 and NIfTI-2, compressed or not."""

import gzip
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from subband.arrays import Array
from subband.errors import InputError
from subband.images.formats import GZIP, UNREADABLE, nifti_version
from subband.images.geometry import placed
from subband.images.pixels import check_size
from subband.images.scan import Scan
from subband.images.volumes import check_one_volume, slab_depth, stacked, stored_header, with_units

MILLIMETRES = {1: 1000, 3: 0.001}  # by the code for metres and for microns
RAS_TO_LPS = np.array([[-1], [-1], [1]])


def read_nifti(file: BinaryIO) -> Scan:
    """nibabel reads the header. Its own reading of the voxels would hold them twice, or as 64-bit floats."""
    from nibabel import Nifti1Header, Nifti2Header

    is_compressed = file.read(2) == GZIP
    file.seek(0)
    stream: Any = gzip.GzipFile(fileobj=file) if is_compressed else file
    head = stream.read(Nifti1Header.sizeof_hdr)
    if not (version := nifti_version(head)):
        raise InputError(UNREADABLE)
    kind = Nifti1Header if version == 1 else Nifti2Header
    header: Any = kind(head + stream.read(kind.sizeof_hdr - len(head)), check=False)
    columns, rows, depth, *extra = [*map(int, header.get_data_shape()), 1, 1]
    check_one_volume(extra)
    check_size(columns, rows, depth)
    described = stored_header("NIfTI", header.get_data_dtype())
    stream.seek(max(header.get_data_offset(), kind.single_vox_offset))
    scan = with_units(Scan(stacked(_slabs(stream, header, (depth, rows, columns)), depth), header=described))
    stream.read(1)  # at its end, gzip checks its sum
    unit = MILLIMETRES.get(int(header["xyzt_units"]) % 8, 1)
    if header["sform_code"] or header["qform_code"]:
        header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1  # many writers leave the handedness at 0
        affine = header.get_best_affine()[:3] * RAS_TO_LPS * unit
        return placed(scan, affine[:, 2::-1].T, affine[:, 3])
    x, y, z = (np.abs(header["pixdim"][1:4]) * unit).tolist()
    return replace(scan, spacing=(z or 1, y, x) if x > 0 and y > 0 else None)


def _slabs(stream: BinaryIO, header: Any, shape: tuple[int, int, int]) -> Iterator[Array]:
    dtype, (slope, intercept) = header.get_data_dtype(), header.get_slope_inter()
    depth, rows, columns = shape
    for start in range(0, depth, step := slab_depth(rows, columns)):
        size = min(step, depth - start) * rows * columns * dtype.itemsize
        if len(content := stream.read(size)) < size:
            raise OSError("the file ends before its voxels do")
        slab = np.frombuffer(content, dtype).reshape(1, -1, rows, columns)
        yield slab if slope is None or (slope, intercept) == (1, 0) else slab * np.float64(slope) + intercept
