"""Generated tissue, and people who can be recognised by theirs."""

import cv2
import numpy as np
import pydicom

SIDE = 48
LABELS = ("healthy", "ill")


def tissue(rng, blur=(1, 1), contrast=24):
    field = cv2.GaussianBlur(rng.normal(size=(SIDE, SIDE)), (0, 0), sigmaX=blur[0], sigmaY=blur[1])
    return np.clip(125 + contrast * field / field.std(), 0, 255).astype(np.uint8)


def views_of_people(seed, people=20, views=3):
    """(person, label, view, pixels). The labels mean nothing."""
    rng, (y, x) = np.random.default_rng(seed), np.indices((SIDE, SIDE))
    for person in range(people):
        blur, contrast, wave = rng.uniform(0.6, 2.4, 2), rng.uniform(10, 28), rng.uniform(-1.5, 1.5, 2)
        for view in range(views):
            weave = contrast * np.cos(wave[0] * x + wave[1] * y + rng.uniform(0, 7))
            yield person, LABELS[person % 2], view, (tissue(rng, blur, contrast) + weave).clip(0, 255).astype(np.uint8)


def save_dicom(path, pixels, bits=12, **tags):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    dataset.set_pixel_data(pixels.astype(np.uint16), "MONOCHROME2", bits)
    dataset.update(tags)
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
