"""Which folders of a study hold a DICOM series, and which masks belong to each."""

import re
from collections import defaultdict
from pathlib import Path

from subband.cohorts.label_maps import FLAT, flatness_of, spread
from subband.cohorts.stems import letters, stem_of
from subband.images.formats import VOLUME_SUFFIX, may_be_dicom

FEWEST_SLICES = 3
OPENED = 5  # folders; listing runs at every start, and each series is checked in full when it is read
AS_VOLUMES = "Each folder of DICOM slices was read as one volume. To study the slices one by one, give --slices."
AS_SLICES = (
    "Each DICOM file was read as an image of its own, since the folders do not hold one evenly spaced series each. "
    "To study volumes, name each series' folder in a sheet."
)


def dicom_folders(names: list[str]) -> dict[str, list[str]]:
    """The folders with several DICOM files, each with those files."""
    folders = defaultdict(list)
    for name in names:
        folder, _, file = name.rpartition("/")
        if may_be_dicom(file):
            folders[folder].append(name)
    return {folder: own for folder, own in folders.items() if len(own) > 1}


def series_note(root: Path, folders: dict[str, list[str]]) -> str:
    """AS_VOLUMES if most folders hold a whole series. Empty if the files are no slices at all."""
    from subband.images.dicom import open_dicom, plane_of
    from subband.images.series import arranged, slices_among

    tried = spread([folder for folder, own in folders.items() if len(own) >= FEWEST_SLICES], OPENED)
    whole = sliced = 0
    for folder in tried:
        paths = [str(root / name) for name in folders[folder]]
        try:
            if plane_of(open_dicom(paths[0])):
                sliced += 1
                arranged(slices_among(paths))
                whole += 1
        except Exception:  # whatever is wrong with a file is told when it is read
            continue
        if 2 * whole > len(tried):
            return AS_VOLUMES
    return AS_SLICES if sliced else ""


def nearest(mask: str, images: dict[str, list[str]]) -> list[str]:
    """The images in the deepest folder that holds both. `images` are by each folder above them."""
    folder = mask
    while folder := folder.rpartition("/")[0]:
        if folder in images:
            return images[folder]
    return images.get("", [])


def by_folder(images: list[str]) -> dict[str, list[str]]:
    """A series counts as lying in its own folder, too."""
    folders = defaultdict(list)
    for name in images:
        parts = name.split("/")
        for depth in range(len(parts) + 1):
            folders["/".join(parts[:depth])].append(name)
    return dict(folders)


def maps_beside(root: Path, images: list[str], series: list[str]) -> list[str]:
    """Label maps that share no stem with their series. Those of one name are told by the first."""
    folders, families = by_folder(series), defaultdict(list)
    for name in filter(VOLUME_SUFFIX.search, images):
        if len(nearest(name, folders)) == 1:
            families[letters(stem_of(name))].append(name)
    return [name for own in families.values() if (flatness_of(root / own[0]) or 0) >= FLAT for name in own]


def referred_to(root: Path, drawn: str, images: list[str], slices: dict[str, list[str]]) -> list[str]:
    """Those of the images whose series a structure set or a segmentation names."""
    from subband.images.dicom import open_dicom

    with (root / drawn).open("rb") as stream:
        head = stream.read(2**20)
    found = []
    for name in images:
        try:
            uid = open_dicom(str(root / slices.get(name, [name])[0])).get("SeriesInstanceUID")
        except Exception:  # whatever is wrong with a file is told when it is read
            continue
        if uid and re.search(re.escape(uid.encode()) + rb"(?![\d.])", head):
            found.append(name)
    return found
