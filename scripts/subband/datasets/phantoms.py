"""Generated pictures that resemble mammograms, for the demo. They model no real disease.

The class reaches the pixels only through a patient's `suspicion`, whose ranges overlap between the classes,
so no method can be perfect on new patients. A patient's other traits ignore the class and recur in every
view, so a split by image can recognise the patient.
"""

from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

import cv2
import numpy as np

from subband.arrays import Array
from subband.files import atomic

SIZE = 256
PATIENTS, VIEWS = 60, 3
OCTAVES, DIRECTIONS = 5, 6
# Each class's mean suspicion, in standard deviations. The best cut is right for about 84% of patients.
CLASS_MEANS = {"benign": -1.0, "malignant": 1.0}

_ROWS, _COLUMNS = (np.indices((SIZE, SIZE)) / SIZE).astype(np.float32)
# Each coefficient of a real FFT: its frequency in cycles per pixel, and its place in a patient's weave.
_WAVES = np.fft.rfftfreq(SIZE) + 1j * np.fft.fftfreq(SIZE)[:, None]
_FREQUENCY = np.abs(_WAVES)
_OCTAVE = np.digitize(_FREQUENCY, 0.5 ** np.arange(2, OCTAVES + 1))
_DIRECTION = np.rint(np.angle(_WAVES) / np.pi * DIRECTIONS).astype(int) % DIRECTIONS


@dataclass(frozen=True)
class Patient:
    """What a patient's views share. Lengths are fractions of the picture's side."""

    suspicion: float  # 0 gives a smooth mass; towards 1 come spicules and more calcifications
    density: float  # grey level of the glandular tissue above the fat
    slope: float  # the tissue's amplitude spectrum falls as frequency ** -slope
    grain: float  # standard deviation of the film's noise
    weave: Array  # gain of that spectrum, by octave (rows) and direction (columns)
    depth: float  # from chest wall to nipple
    height: float  # half the breast's height
    muscle: float  # width of the pectoral wedge at the top


def write_phantoms(folder: Path, seed: int, patients: int = PATIENTS) -> None:
    """Write `folder/<class>/<patient>/<name>.png`, the same bytes for the same seed."""
    rng = np.random.default_rng(seed)
    for number, (label, patient) in enumerate(draw_cohort(rng, patients), start=1):
        name = f"phantom{number:03}"
        for view in range(1, VIEWS + 1):
            with atomic(folder / label / name / f"{name}_view{view}.png") as scratch:
                scratch.write_bytes(cv2.imencode(".png", phantom(rng, patient))[1].tobytes())


def draw_cohort(rng: np.random.Generator, patients: int) -> list[tuple[str, Patient]]:
    """Labelled patients in random order. Suspicion takes even quantiles, so all seeds overlap alike."""
    cohort = []
    for index, (label, mean) in enumerate(CLASS_MEANS.items()):
        count = len(range(index, patients, len(CLASS_MEANS)))
        scores = [NormalDist(mean).inv_cdf((rank + 0.5) / count) for rank in range(count)]
        cohort += [(label, draw_patient(rng, NormalDist(sigma=1.5).cdf(score))) for score in scores]
    return [cohort[index] for index in rng.permutation(len(cohort))]


def draw_patient(rng: np.random.Generator, suspicion: float) -> Patient:
    return Patient(
        suspicion,
        density=rng.uniform(0.1, 0.26),
        slope=rng.uniform(1.5, 1.7),
        grain=rng.uniform(0.004, 0.009),
        weave=rng.lognormal(0, 0.4, (OCTAVES, DIRECTIONS)),
        depth=rng.uniform(0.64, 0.88),
        height=rng.uniform(0.37, 0.44),
        muscle=rng.uniform(0.16, 0.32),
    )


def phantom(rng: np.random.Generator, patient: Patient) -> Array:
    """One view, as 8-bit grey levels with the chest wall on the left. Each call draws new tissue."""
    thickness = _thickness(rng, patient)
    wedge = _wedge(rng, patient)
    gland = thickness**2 * (1 - wedge)
    centre = (patient.depth * rng.uniform(0.32, 0.55), rng.uniform(0.42, 0.66))
    picture = (
        thickness * (0.36 + 0.3 * wedge)
        + gland * patient.density
        + thickness * (1 - 0.7 * wedge) * _parenchyma(rng, patient)
        + gland * _mass(rng, centre, patient.suspicion)
        + gland * _calcifications(rng, centre, patient.suspicion)
        + (0.2 + 0.8 * thickness) * patient.grain * rng.standard_normal((SIZE, SIZE), np.float32)
    )
    return np.rint(255 * np.clip(0.02 + picture, 0, 1)).astype(np.uint8)


def _thickness(rng: np.random.Generator, patient: Patient) -> Array:
    """0 outside the skin line, rising to 1 where the breast is fully compressed."""
    depth, height = np.array([patient.depth, patient.height]) * rng.uniform(0.96, 1.04, 2)
    below = _ROWS - float(rng.uniform(0.49, 0.53)) - float(rng.uniform(0.04, 0.14)) * _COLUMNS
    dome = 1 - (_COLUMNS / float(depth)) ** 2 - (below / float(height)) ** 2
    armpit = 1 - (_COLUMNS / (patient.muscle + 0.2)) ** 2 - (_ROWS / 0.7) ** 2
    return np.sqrt(np.clip(1.8 * np.logaddexp(8 * dome, 8 * armpit) / 8, 0, 1))


def _wedge(rng: np.random.Generator, patient: Patient) -> Array:
    """1 on the pectoral muscle, 0 off it."""
    width, length = patient.muscle * rng.uniform(0.9, 1.1), rng.uniform(0.45, 0.6)
    return np.clip(14 * (1 - _COLUMNS / width - _ROWS / length), 0, 1)


def _parenchyma(rng: np.random.Generator, patient: Patient) -> Array:
    """Power-law noise, coloured by the patient's weave."""
    amplitude = (_FREQUENCY + 0.015) ** -patient.slope * patient.weave[_OCTAVE, _DIRECTION]
    amplitude *= 0.05 / np.sqrt(np.mean(amplitude**2))
    white = rng.standard_normal((SIZE, SIZE), np.float32)
    return np.fft.irfft2(np.fft.rfft2(white) * amplitude.astype(np.float32))


def _mass(rng: np.random.Generator, centre: tuple[float, float], suspicion: float) -> Array:
    """A lobed disc at `centre` (x, y), with spicules that grow in number and length with suspicion."""
    across, down = _COLUMNS - centre[0], _ROWS - centre[1]
    radius = rng.uniform(0.04, 0.06)
    lobes = 1 + (0.04 + 0.12 * suspicion) * np.cos(3 * np.arctan2(down, across) + rng.uniform(0, 2 * np.pi))
    distance = np.hypot(across, down) / (radius * lobes)
    spicules = np.zeros((SIZE, SIZE), np.uint8)
    start = SIZE * np.array(centre)
    for angle in rng.uniform(0, 2 * np.pi, round(44 * suspicion)):
        reach = SIZE * radius * rng.uniform(1.5, 2.5 + 2.5 * suspicion)
        end = start + reach * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(spicules, start.astype(int).tolist(), end.astype(int).tolist(), 255, 1, cv2.LINE_AA)
    disc = np.clip(3.5 * (1.1 - distance), 0, 1)
    return np.maximum(0.2 * disc, 0.17 * spicules / np.float32(255) * np.clip(1.2 - distance / 6, 0, 1))


def _calcifications(rng: np.random.Generator, centre: tuple[float, float], suspicion: float) -> Array:
    """Bright specks scattered round `centre` (x, y)."""
    specks = np.zeros((SIZE, SIZE), np.float32)
    count = rng.poisson(2 + 70 * suspicion)
    columns, rows = np.clip(SIZE * rng.normal(centre, 0.11, (count, 2)), 0, SIZE - 1).astype(int).T
    specks[rows, columns] = rng.uniform(0.5, 0.8, count)
    return cv2.GaussianBlur(specks, (0, 0), 0.6)
