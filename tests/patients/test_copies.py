"""The near-duplicate search. `pytest -s` prints the rates that docs/audit.md gives."""

import cv2
import numpy as np
import pytest

from subband.images.decoding import read_image
from subband.patients.fingerprint import fingerprint
from subband.patients.neighbours import EXACT, components
from subband.patients.similarity import near_duplicates

# (scale, JPEG quality)
MILD = [(0.75, None), (2, None), (1, 95), (1, 75), (1.5, 50)]
HARSH = [(0.5, None), (1, 30), (0.5, 75), (0.5, 30)]
# STARE has no patient ids, but these photographs show the same vessels.
SAME_EYE = {222: 114, 137: 135, 139: 135, 196: 195, 265: 264, 266: 264}
# Files, and who they belong to.
REAL = {
    "mias": ("*.pgm", lambda path: (int(path.stem[3:]) + 1) // 2),
    "ddsm": ("**/*.gif", str),
    "stare": ("**/*.png", lambda path: SAME_EYE.get(int(path.stem[2:]), int(path.stem[2:]))),
    "aanlib": ("**/*.png", lambda path: path.parts[-3]),
    "sunnybrook": ("**/*.png", lambda path: path.stem.split("_")[0]),
    "emphysema slices": ("slices/*.tiff", lambda path: path.stem.split("_")[0]),
    "emphysema patches": ("patches/*.tiff", str),
}


def generated(kind, side, count):
    rng = np.random.default_rng(1)
    y, x = np.mgrid[:side, :side] / side
    for number in range(count):
        noise = rng.normal(size=(side, side))
        along, disc = (x, y)[number % 2], np.hypot(x - 0.5, y - 0.5) < (0.2, 0.3)[number % 2]
        match kind:
            case "gratings":
                image = 0.5 + 0.3 * np.sin(16 * np.pi * along + rng.uniform(0, 7)) + 0.05 * noise
            case "gratings in phase":
                image = 0.5 + 0.3 * np.sin(0.8 * side * along) + 0.02 * noise
            case "blobs":
                squared = (x - rng.uniform(0.4, 0.6)) ** 2 + (y - rng.uniform(0.4, 0.6)) ** 2
                image = 0.1 + 0.8 * np.exp(-squared / rng.uniform(0.02, 0.06)) + 0.005 * noise
            case "clouds":
                cloud = cv2.GaussianBlur(noise, (0, 0), side / 16)
                image = 0.5 + 0.15 * cloud / cloud.std()
            case "discs":
                image = 0.2 + 0.6 * disc + 0.01 * noise
            case "discs on black":
                image = disc * (0.7 + 0.02 * noise)
            case "noise":
                image = 0.5 + 0.15 * noise
            case "flat":
                image = np.full_like(noise, number / count)
        yield (np.rint(image.clip(0, 1) * 255) / 255).astype(np.float32)


def copied(image, scale, quality):
    pixels = cv2.normalize(image, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    pixels = cv2.resize(
        pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    if quality:
        pixels = cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)
    return pixels / np.float32(255)


def pairs(marks):
    return {copy[:2] for copy in near_duplicates(marks)}


def sets(marks):
    return components(len(marks), *np.array(list(pairs(marks)), int).reshape(-1, 2).T)


def augmented(image, rng):
    """Mirrored or not, turned by a right angle or not, and then cropped or set askew."""
    image = np.rot90(image[:, :: rng.choice([-1, 1])], rng.integers(4))
    height, width = image.shape
    if rng.random() < 0.5:
        top, bottom, left, right = (rng.uniform(0, 0.12, 4) * (height, height, width, width)).astype(int)
        return copied(image[top : height - bottom, left : width - right].copy(), 1, 90)
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-20, 20), rng.uniform(0.9, 1.1))
    warp[:, 2] += rng.uniform(-0.08, 0.08, 2) * (width, height)
    return copied(cv2.warpAffine(image.copy(), warp, (width, height)), 1, 90)


def measure(name, images, patients, step, sought=("mild", "harsh", "augmented")):
    """Plant three kinds of copy of every `step`th image. Returns the false joins, and the shares found of `sought`."""
    rng, marks, copies = np.random.default_rng(0), [], {"mild": [], "harsh": [], "augmented": []}
    for number, image in enumerate(images):
        marks.append(fingerprint(image))
        if number % step == 0:
            for kind, changes in (("mild", MILD), ("harsh", HARSH)):
                copies[kind].append(fingerprint(copied(image, *changes[number // step % len(changes)])))
            copies["augmented"].append(fingerprint(augmented(image, rng)))
    false = sum(patients[a] != patients[b] for a, b in pairs(marks))
    fours = rng.permutation(len(marks))[: len(marks) // 4 * 4].reshape(-1, 4)
    false += sum(patients[four[a]] != patients[four[b]] for four in fours for a, b in pairs([marks[n] for n in four]))
    shares = {}
    for kind in sought:
        found = sets(marks + copies[kind])
        shares[kind] = np.mean(found[: len(marks) : step] == found[len(marks) :])
    print(f"\n{name}: {len(marks)} images, {false} false,", *(f"{kind} {share:.1%}" for kind, share in shares.items()))
    return false, shares


@pytest.mark.parametrize("side", [28, 96])
@pytest.mark.parametrize(
    "kind", ["gratings", "gratings in phase", "blobs", "clouds", "discs", "discs on black", "noise", "flat"]
)
def test_look_alikes_are_not_joined_and_textured_copies_are(kind, side):
    sought = {"gratings": ["mild"], "noise": ["mild"], "clouds": ["mild", "augmented"]}.get(kind, [])
    false, found = measure(f"{kind} {side}", generated(kind, side, 24), range(24), 2, sought)
    assert false == 0
    if kind in ("gratings", "clouds", "noise"):
        assert found["mild"] >= (0.9 if side > 28 else 0.75)  # shrinking 28 pixels leaves little grain
    if kind == "clouds":
        assert found["augmented"] >= 0.8


@pytest.mark.parametrize("name", REAL)
def test_real_scans(real_data, name):
    pattern, patient = REAL[name]
    paths = sorted(real_data(name.split()[0]).glob(pattern))
    false, found = measure(name, map(read_image, paths), list(map(patient, paths)), step=3)
    assert false == 0
    assert found["mild"] >= 0.95
    assert found["augmented"] >= 0.7
    assert found["harsh"] >= 0.9 or name == "emphysema patches"  # 61 pixels a side


@pytest.mark.parametrize("others", [0, 2, EXACT // 5])
def test_many_copies_of_one_picture_in_a_cohort_of_any_size(others):
    *rest, picture = generated("clouds", 64, others + 1)
    marks = [fingerprint(image) for image in [*rest, picture, *(copied(picture, *change) for change in MILD)]]
    found = sets(marks)
    assert len(set(found[others:])) == 1
    assert len(set(found)) == others + 1


@pytest.mark.parametrize(
    ("change", "make"),
    [
        ("", lambda image: copied(image, 2, 90)),
        ("mirrored", np.fliplr),
        ("mirrored", np.flipud),
        ("turned", np.rot90),
        ("turned", lambda image: np.rot90(image, 2)),
        ("mirrored and turned", np.transpose),
        ("cropped", lambda image: image[9:-3, 2:-12]),
        ("mirrored and cropped", lambda image: image[9:, :8:-1]),
    ],
)
def test_the_change_is_named(change, make):
    picture, *others = generated("clouds", 96, 4)
    marks = [fingerprint(image.copy()) for image in (make(picture), *others, picture)]
    assert near_duplicates(marks) == [(0, 4, change)]


def test_a_crowd_on_one_background_is_not_chained():
    (background,) = generated("clouds", 64, 1)
    crowd = [fingerprint(background + 0.03 * noise) for noise in generated("noise", 64, 80)]
    assert pairs(crowd[:2]) == {(0, 1)}
    assert pairs(crowd) == set()
