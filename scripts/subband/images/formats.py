"""Which files are images, by name and by their first bytes."""

import re

UNREADABLE = (
    "not an image in a format that can be read. "
    "Save it as PNG, JPEG, TIFF, BMP, GIF, WebP, PGM, PPM, NPY, DICOM, NIfTI, NRRD or MetaImage, or remove it."
)
_PICTURES = "png|jpe?g|jpe|jfif|tiff?|bmp|gif|webp|p[bgpn]m|npy"
_VOLUMES = r"nii(\.gz)?|nrrd|nhdr|mh[ad]"
_READ = f"{_PICTURES}|{_VOLUMES}|dcm|dicom|ima"
_NOT_READ = (
    "hdr|img|mg[hz]|mnc|mrc|vtk|raw|npz|mat|h5|hdf5|svs|ndpi|mrxs|scn|czi|lif|lsm|nd2|oib"
    "|vsi|jp2|j2k|jxl|jls|ljpeg|hei[cf]|avif|psd|tga|pcx|exr|fits|dng|cr2|nef|e2e|avi|mp4|mov"
)
PICTURE_SUFFIX = re.compile(rf"\.({_PICTURES})$", re.IGNORECASE)
VOLUME_SUFFIX = re.compile(rf"\.({_VOLUMES})$", re.IGNORECASE)
DETACHED_SUFFIX = re.compile(r"\.(mhd|nhdr)$", re.IGNORECASE)  # headers whose voxels are in other files
SHEET_SUFFIX = re.compile(r"\.(csv|tsv|xlsx)$", re.IGNORECASE)
DOCUMENT_SUFFIX = re.compile(r"\.(txt|md|pdf|docx?|json|xml|ya?ml|html?|py|ipynb|log)$", re.IGNORECASE)
SYSTEM_NAMES = frozenset({"__macosx", "thumbs.db", "desktop.ini", "dicomdir", "@eadir", "$recycle.bin"})
IMAGE_SUFFIX = re.compile(rf"(\.ome)?\.({_READ})$", re.IGNORECASE)
# Scans that cannot be read. They are refused, because leaving them out would change the cohort unseen.
UNSUPPORTED_SUFFIX = re.compile(rf"\.({_NOT_READ}|({_READ}|{_NOT_READ})\.(gz|bz2|xz|z|zst))$", re.IGNORECASE)

HEAD = 132  # bytes: DICOM's preamble and prefix
CLASS_WITHIN = 1024  # bytes
STRUCTURES, SEGMENTATION = "an RT structure set", "a DICOM segmentation"
DRAWN = (STRUCTURES, SEGMENTATION)
_OBJECTS = {
    STRUCTURES: rb"481\.3",
    SEGMENTATION: rb"66\.[47]",
    "an RT dose, plan or record": rb"481\.([24-9]|1\d|2[0-25])",
    "a DICOM report, registration or other object without a scan": rb"(9|11|66|67|78|88|104)(\.[\d.]+)?|4\.2",
}
GZIP = b"\x1f\x8b"
NPY = b"\x93NUMPY"
TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def is_dicom(head: bytes) -> bool:
    """Old files have no preamble, and open with a little-endian tag of group 2 or 8."""
    bare = head[:2] in (b"\x02\x00", b"\x08\x00") and head[3:4] == b"\x00"
    return head[128:HEAD] == b"DICM" or (bare and (head[4:6].isupper() or head[5:8] == bytes(3)))


def may_be_dicom(name: str) -> bool:
    """By the file's name alone, since a slice may have any extension or none."""
    others = (PICTURE_SUFFIX, VOLUME_SUFFIX, SHEET_SUFFIX, DOCUMENT_SUFFIX)
    return name[0] != "." and name.lower() not in SYSTEM_NAMES and not any(each.search(name) for each in others)


def nifti_version(head: bytes) -> int:
    """0 for anything else, also for a header whose voxels are in another file."""
    return 1 if head[344:348] == b"n+1\0" else 2 if head[4:8] == b"n+2\0" else 0


def itk_format(head: bytes) -> str:
    if head.startswith(b"NRRD000"):
        return "NRRD"
    return "MetaImage" if re.match(rb"([ -~\r]*\n){0,8}NDims *=", head) else ""


def dicom_object(head: bytes) -> str:
    """What a DICOM file is if it is no scan, told by the first storage class in its first `CLASS_WITHIN` bytes."""
    found = re.search(rb"1\.2\.840\.10008\.5\.1\.4\.1\.1\.([\d.]+)", head) if is_dicom(head) else None
    return next((kind for kind, pattern in _OBJECTS.items() if found and re.fullmatch(pattern, found[1])), "")


def is_image(head: bytes) -> bool:
    """For a file whose name says nothing. Signatures that a text could begin with do not count."""
    return is_dicom(head) or head.startswith((b"\x89PNG", b"\xff\xd8\xff", NPY, *TIFF))
