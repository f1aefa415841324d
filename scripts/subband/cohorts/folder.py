"""Samples from a folder: [split/]class/[patient/]image."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from subband.cohorts import series
from subband.cohorts.classes import chosen_classes
from subband.cohorts.entries import Listing, Request, held_out, spelling_problems, split_named, tidy
from subband.cohorts.masks import Pairs, pair_masks, telling_folders
from subband.cohorts.stems import stem_of
from subband.cohorts.walk import is_readable, object_in, scans_below
from subband.images.formats import DRAWN, UNREADABLE, VOLUME_SUFFIX
from subband.sample import Sample

LAYOUT = "Put the images in one folder per class, or give a sample sheet."
MOST_RIVALS = 20  # images near one structure set, whose headers are read to find its own


def list_folder(root: Path, request: Request) -> Listing:
    root, labelled, masks = root.resolve(), request.labelled, request.masks
    listing = Listing()
    (images, mask_names, neutral), volumes = _contents(root, request, listing)
    meanings = {
        name: _meaning(telling_folders(f"{name}/" if name in volumes else name, neutral)) if labelled else ("", "", "")
        for name in images
    }
    labels = [label for label, _, _ in meanings.values() if label]
    pooled = chosen_classes(labels, request.classes, listing) if request.classes else {each: each for each in labels}
    for name, (label, patient, split) in meanings.items():
        if label and label not in pooled:
            continue
        sample = Sample(name or root.name, f"{root}/{name}".rstrip("/"), pooled.get(label, ""), patient, split=split)
        if labelled and not label and not split:
            listing.ignored.append(f"{name}: in no class folder")
        elif name not in volumes and not is_readable(sample.path):
            listing.problems.append(f"{name}: {UNREADABLE}")
        elif labelled and not label:
            listing.problems.append(f"{name}: in no class folder. {LAYOUT}")
        else:
            _add(listing, sample, [f"{root}/{mask}" for mask in images[name]] if masks else None)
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


def _contents(root: Path, request: Request, listing: Listing) -> tuple[Pairs, dict[str, list[str]]]:
    """The images with their masks, and the slices of those images that are a series' folder."""
    kinds = {name: object_in(f"{root}/{name}") for name in scans_below(root, listing)}
    listing.ignored += [f"{name}: {kind}" for name, kind in kinds.items() if kind and kind not in DRAWN]
    names = [name for name, kind in kinds.items() if not kind]
    pairs = pair_masks(str(root), names)
    volumes = _series_folders(root, pairs, request, listing)
    loose = [name for name, kind in kinds.items() if kind in DRAWN]
    if volumes:
        slices = {name for own in volumes.values() for name in own}
        maps = series.maps_beside(root, [name for name in pairs.images if name not in slices], list(volumes))
        pairs = pair_masks(str(root), sorted({*names, *volumes} - slices - set(maps)))
        paired = {mask for own in pairs.images.values() for mask in own}
        loose += [*maps, *(mask for mask in pairs.masks if mask not in paired)]
    images = dict(pairs.images)
    folders = series.by_folder(list(images) if loose and request.masks else [])
    for mask in loose:
        owners = series.nearest(mask, folders)
        if len(owners) > 1:
            can_tell = kinds[mask] and len(owners) <= MOST_RIVALS
            owners = series.referred_to(root, mask, owners, volumes) if can_tell else []
        for owner in owners:
            if not pairs.images[owner]:
                images[owner] = [*images[owner], mask]
    return Pairs(images, list(dict.fromkeys([*pairs.masks, *loose])), pairs.neutral), volumes


def _series_folders(root: Path, pairs: Pairs, request: Request, listing: Listing) -> dict[str, list[str]]:
    """A class's own folder is no volume. Nor, unless that is asked for, is one whose slices each have a mask."""
    if request.series is False or (request.series is None and not request.labelled):
        return {}
    folders = {
        folder: own
        for folder, own in series.dicom_folders(list(pairs.images)).items()
        if not request.labelled or _meaning(telling_folders(own[0], pairs.neutral))[1]
    }
    if request.series or not folders:
        return folders
    if any(not VOLUME_SUFFIX.search(mask) for own in folders.values() for mask in pairs.images[own[0]]):
        return {}
    if note := series.series_note(root, folders):
        listing.notes.append(note)
    return folders if note == series.AS_VOLUMES else {}


def _add(listing: Listing, sample: Sample, masks: list[str] | None) -> None:
    """`masks` is None if masks were not asked for."""
    if masks == []:
        is_volume = VOLUME_SUFFIX.search(sample.path) or Path(sample.path).is_dir()
        wanted = f"{stem_of(sample.image)}_mask.{'nii.gz' if is_volume else 'png'}"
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
