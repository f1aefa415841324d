"""Tell masks from images, by their names or else by their content, and pair them."""

import re
from collections import defaultdict
from typing import NamedTuple

from subband.cohorts.entries import split_named
from subband.cohorts.label_maps import label_maps
from subband.cohorts.stems import Stems, folders_of, letters, stem_of

IMAGE_FOLDERS = frozenset({"image", "images", "img", "imgs"})
MASK_FOLDERS = frozenset({"mask", "masks", "segmentation", "segmentations"})
_MASK = re.compile(r"[-_. ]mask([-_ ]?\d+)?$|^mask$", re.IGNORECASE)
# These could be part of an image's own name, so they mark a mask only beside the image without them.
_MAYBE_MASK = re.compile(r"[-_. ](seg|segmentation|gt)$|^mask[-_]", re.IGNORECASE)


class Pairs(NamedTuple):
    images: dict[str, list[str]]  # each with the names of its masks
    masks: list[str]
    neutral: frozenset[str]  # folders such as `scans` beside `GT`, which name neither a class nor a patient


def pair_masks(root: str, names: list[str]) -> Pairs:
    """`names` are relative to `root`."""
    images, named = _by_name(names)
    found = label_maps(root, list(images))
    images = {name: own for name, own in images.items() if name not in found}
    paired = {mask for own in images.values() for mask in own}
    loose = [*(mask for mask in named if mask not in paired), *found]
    stems, bare = Stems(images if loose else ()), {name for name, own in images.items() if not own}
    counterparts: dict[str, set[str]] = defaultdict(set)
    for mask in loose:
        # An image in the folder beside the mask's is its own only if the mask's folder is one for masks.
        apart = found.get(mask) or next(filter(_holds_masks, folders_of(mask)), "")
        owners = stems.partners(mask, apart)
        if len(set(map(folders_of, owners))) != 1:
            continue
        for owner in bare.intersection(owners):
            images[owner] = [*images[owner], mask]
        if apart and any(folder != apart and not split_named(folder) for folder in folders_of(mask)):
            counterparts[letters(apart)] |= set(folders_of(owners[0])) - set(folders_of(mask))
    neutral = [own for own in counterparts.values() if len(set(map(letters, own))) == 1]
    return Pairs(images, [*named, *found], frozenset().union(*neutral))


def telling_folders(name: str, neutral: frozenset[str] = frozenset()) -> tuple[str, ...]:
    """The folders above a file, without those that only say whether it is an image or a mask."""
    return tuple(
        folder
        for folder in folders_of(name)
        if folder.lower() not in IMAGE_FOLDERS and not _holds_masks(folder) and folder not in neutral
    )


def _holds_masks(folder: str) -> bool:
    return folder.lower() in MASK_FOLDERS


def _by_name(names: list[str]) -> tuple[dict[str, list[str]], list[str]]:
    places = {name: (telling_folders(name), stem_of(name)) for name in names}
    taken = set(places.values())
    masks = defaultdict(list)
    images = []
    for name, (folder, stem) in places.items():
        if _MASK.search(stem):
            masks[folder, _MASK.sub("", stem)].append(name)
        elif _MAYBE_MASK.search(stem) and (owner := (folder, _MAYBE_MASK.sub("", stem))) in taken:
            masks[owner].append(name)
        elif any(map(_holds_masks, folders_of(name))):
            masks[folder, stem].append(name)
        else:
            images.append(name)
    return {name: masks.get(places[name], []) for name in images}, [name for own in masks.values() for name in own]
