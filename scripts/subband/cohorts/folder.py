"""Samples from a folder: [split/]class/[patient/]image."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from subband.cohorts.entries import Listing, held_out, spelling_problems, split_named, tidy
from subband.cohorts.masks import pair_masks, telling_folders
from subband.cohorts.walk import is_readable, scans_below
from subband.images.formats import UNREADABLE, UNSUPPORTED_SUFFIX
from subband.sample import Sample

LAYOUT = "Put the images in one folder per class, or give a sample sheet."


def list_folder(root: Path, *, labelled: bool, masks: bool) -> Listing:
    root = root.resolve()
    listing = Listing()
    images, mask_names, neutral = pair_masks(str(root), scans_below(root, listing))
    for name, own_masks in images.items():
        label, patient, split = _meaning(telling_folders(name, neutral)) if labelled else ("", "", "")
        sample = Sample(name, f"{root}/{name}", label, patient, split=split)
        if labelled and not label and not split:
            listing.ignored.append(f"{name}: in no class folder")
        elif UNSUPPORTED_SUFFIX.search(name) and not is_readable(sample.path):
            listing.problems.append(f"{name}: {UNREADABLE}")
        elif labelled and not label:
            listing.problems.append(f"{name}: in no class folder. {LAYOUT}")
        else:
            _add(listing, sample, [f"{root}/{mask}" for mask in own_masks] if masks else None)
    used = {mask for own_masks in images.values() for mask in own_masks} if masks else set()
    reason = "a mask without an image" if masks else "a mask, and masks were not asked for"
    listing.ignored += [f"{name}: {reason}" for name in mask_names if name not in used]
    if not listing.samples and not listing.problems:
        cause = "no image is in a class folder" if images else "no images found"
        listing.problems.append(f"{root}: {cause}. {LAYOUT if labelled else 'Check the path.'}")
    listing.problems += _layout_problems(listing.samples)
    source = "folders" if any(sample.patient for sample in listing.samples) else ""
    return replace(listing, samples=held_out(listing.samples), patients_from=source)


def list_file(path: Path, *, masks: bool) -> Listing:
    """One image to be predicted, with the mask beside it."""
    folder, listing = path.parent.resolve(), Listing()
    own_masks = None
    if masks:
        beside = sorted(file.name for file in folder.iterdir() if file.is_file() and is_readable(str(file)))
        images = pair_masks(str(folder), beside).images
        own_masks = [str(folder / name) for name in images.get(path.name, [])]
    _add(listing, Sample(path.name, str(folder / path.name), ""), own_masks)
    return listing


def _add(listing: Listing, sample: Sample, masks: list[str] | None) -> None:
    """`masks` is None if masks were not asked for."""
    if masks == []:
        wanted = f"{Path(sample.image).stem}_mask.png"
        listing.problems.append(f"{sample.image}: no mask. Put {wanted} beside it, or do not ask for masks.")
    elif masks and len(masks) > 1:
        listing.problems.append(f"{sample.image}: {len(masks)} masks. Merge them, or list each in a sample sheet.")
    listing.samples.append(replace(sample, mask=masks[0]) if masks else sample)


@cache
def _meaning(folders: tuple[str, ...]) -> tuple[str, str, str]:
    """Label, patient and split. The split's folder may be above or below the class's."""
    split = next(filter(None, map(split_named, folders)), "")
    label, patient, *_ = [*(tidy(folder) for folder in folders if not split_named(folder)), "", ""]
    return label, patient, split


def _layout_problems(samples: list[Sample]) -> list[str]:
    problems = spelling_problems("class folders", ((sample.label, sample.image) for sample in samples))
    problems += spelling_problems("patient folders", ((sample.patient, sample.image) for sample in samples))
    if inside := next((sample.image for sample in samples if sample.split), ""):
        outside = {sample.image.partition("/")[0] for sample in samples if not sample.split}
        problems += [
            f"{folder}: has images in neither a train nor a test folder, while {inside} is in one. "
            "Move them into one, or out of the study."
            for folder in sorted(outside)
        ]
    return problems
