"""Volumes with a known place in space, written by the field's libraries or by the letter of the standard."""

import numpy as np
import pydicom
import SimpleITK
from pydicom import uid

SPACING, ORIGIN = (2.5, 0.8, 0.7), (-10.0, 20.0, 30.0)  # along z, y, x; and left, posterior, superior
Z, Y, X = np.mgrid[:6, :12, :14]
CT = np.random.default_rng(0).integers(-1000, 200, Z.shape).astype(np.int16)
BOX = (abs(Z - 2.5) < 2) & (abs(Y - 5) < 4) & (abs(X - 7) < 5)
CORE = (Z == 2) & (abs(Y - 5) < 2) & (abs(X - 7) < 2)


def itk_image(values, spacing=SPACING, origin=ORIGIN):
    image = SimpleITK.GetImageFromArray(values.astype(np.uint8) if values.dtype == bool else values)
    image.SetSpacing(spacing[::-1])
    image.SetOrigin(origin)
    return image


def write(path, values, orientation="LPS", **place):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = values if isinstance(values, SimpleITK.Image) else itk_image(values, **place)
    SimpleITK.WriteImage(SimpleITK.DICOMOrient(image, orientation), str(path))
    return path


def item(**tags):
    dataset = pydicom.Dataset()
    dataset.update(tags)
    return dataset


def position(z, y=0, x=0):
    return [round(start + step * n, 4) for start, step, n in zip(ORIGIN, SPACING[::-1], (x, y, z), strict=True)]


def save(path, kind, pixels=None, **tags):
    dataset = item(SOPClassUID=kind, SOPInstanceUID=uid.generate_uid(), FrameOfReferenceUID="1.2.3")
    dataset.ensure_file_meta()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    if pixels is not None:
        dataset.set_pixel_data(pixels, "MONOCHROME2", 8 * pixels.itemsize)
    dataset.update(tags)
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path


def write_series(folder, slices=range(6), prefix="", **tags):
    """Neither the names nor the instance numbers give the order."""
    for z in slices:
        own = {
            "Modality": "CT",
            "SeriesInstanceUID": "1.2.4",
            "InstanceNumber": z * 5 % 6,
            "SliceThickness": 5,
            "ImagePositionPatient": position(z),
            "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
            "PixelSpacing": list(SPACING[1:]),
            "RescaleSlope": 1,
            "RescaleIntercept": -1024 - z,
        }
        save(folder / f"{prefix}{z * 5 % 6}.dcm", uid.CTImageStorage, np.uint16(CT[z] + 1024 + z), **own | tags)
    return folder


def write_frames(path, kind, frames, heights, each=lambda index: {}, **tags):
    shared = item(
        PlaneOrientationSequence=[item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
        PixelMeasuresSequence=[item(PixelSpacing=list(SPACING[1:]), SliceThickness=SPACING[0])],
    )
    groups = [
        item(PlanePositionSequence=[item(ImagePositionPatient=position(z))], **each(index))
        for index, z in enumerate(heights)
    ]
    return save(
        path, kind, frames, SharedFunctionalGroupsSequence=[shared], PerFrameFunctionalGroupsSequence=groups, **tags
    )


def write_seg(path, segments):
    """One bit a pixel, and no frame where a segment is empty."""
    places = [
        (n, z, plane) for n, mask in enumerate(segments.values(), 1) for z, plane in enumerate(mask) if plane.any()
    ]
    frames = np.uint8([plane for _, _, plane in places])
    return write_frames(
        *(path, uid.SegmentationStorage, frames, [z for _, z, _ in places]),
        lambda index: {"SegmentIdentificationSequence": [item(ReferencedSegmentNumber=places[index][0])]},
        SegmentSequence=[item(SegmentNumber=n, SegmentLabel=name) for n, name in enumerate(segments, 1)],
        BitsAllocated=1,
        BitsStored=1,
        HighBit=0,
        PixelData=pydicom.pixels.pack_bits(frames.ravel()),
    )


def rectangles(mask):
    for z in np.flatnonzero(mask.any(axis=(1, 2))):
        (top, bottom), (left, right) = ((each.min() - 0.5, each.max() + 0.5) for each in np.nonzero(mask[z]))
        corners = [position(z, y, x) for y, x in ((top, left), (top, right), (bottom, right), (bottom, left))]
        yield item(ContourGeometricType="CLOSED_PLANAR", ContourData=np.ravel(corners).tolist())


def write_rtstruct(path, structures, **tags):
    """Each structure is a list of boxes."""
    contours = [
        item(ReferencedROINumber=n, ContourSequence=[each for box in boxes for each in rectangles(box)])
        for n, boxes in enumerate(structures.values(), 1)
    ]
    names = [item(ROINumber=n, ROIName=name) for n, name in enumerate(structures, 1)]
    return save(path, uid.RTStructureSetStorage, StructureSetROISequence=names, ROIContourSequence=contours, **tags)
