"""Tell masks from images by their names, and pair them."""

import re
from collections import defaultdict

from subband.images.formats import IMAGE_SUFFIX

IMAGE_FOLDERS = frozenset({"image", "images", "img", "imgs"})
MASK_FOLDERS = frozenset({"mask", "masks", "segmentation", "segmentations"})
_MASK = re.compile(r"[-_. ]mask([-_ ]?\d+)?$|^mask$", re.IGNORECASE)
# These could be part of an image's own name, so they mark a mask only beside the image without them.
_MAYBE_MASK = re.compile(r"[-_. ](seg|segmentation|gt)$|^mask[-_]", re.IGNORECASE)


def pair_masks(names: list[str]) -> tuple[dict[str, list[str]], list[str]]:
    """Each image's name with the names of its masks, and the names of all masks."""
    places = {name: _place(name) for name in names}
    taken = set(places.values())
    masks = defaultdict(list)
    images = []
    for name, (folder, stem) in places.items():
        if _MASK.search(stem):
            masks[folder, _MASK.sub("", stem)].append(name)
        elif _MAYBE_MASK.search(stem) and (owner := (folder, _MAYBE_MASK.sub("", stem))) in taken:
            masks[owner].append(name)
        elif MASK_FOLDERS.intersection(name.lower().split("/")[:-1]):
            masks[folder, stem].append(name)
        else:
            images.append(name)
    return {name: masks.get(places[name], []) for name in images}, [name for own in masks.values() for name in own]


def telling_folders(name: str) -> tuple[str, ...]:
    """The folders above a file, without those that only say whether it is an image or a mask."""
    return tuple(
        folder
        for folder in name.split("/")[:-1]
        if folder.lower() not in IMAGE_FOLDERS and folder.lower() not in MASK_FOLDERS
    )


def _place(name: str) -> tuple[tuple[str, ...], str]:
    return telling_folders(name), IMAGE_SUFFIX.sub("", name.rpartition("/")[2])
