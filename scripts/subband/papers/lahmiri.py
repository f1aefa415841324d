"""What the two Lahmiri papers share: normal images against drawn abnormal ones, under a polynomial SVM."""

from collections.abc import Mapping
from typing import Any

from subband.cohorts.labels import healthy_label
from subband.evaluation.experiment import Task
from subband.images.preparation import Preparation
from subband.papers.declaration import Planner, preparation

SHARED_ALTERNATIVES: dict[str, dict[str, Any]] = {
    "green channel": {"channel": "green"},
    "intensities 0..255": {"gain": 255},
    "histogram of 0..1": {"binning": "unit"},
    "bins one grey level wide": {"binning": "level"},
}
SVM_NOTE = (
    "The paper names neither a scaling nor C. We standardise the features on the training images, and take C = 1."
)


def retina_preparation(channel: str, gain: float) -> Preparation:
    return preparation("stare", channel=channel, resize=(150, 130), gain=gain)


def normal_label(planner: Planner, cohort: str) -> str:
    """An own cohort may have another word for it."""
    return healthy_label(planner.labels(cohort)) if planner.is_own(cohort) else "normal"


def own_abnormal_labels(planner: Planner, cohort: str) -> list[str]:
    return [
        label for label in planner.labels(cohort) if planner.is_own(cohort) and label != normal_label(planner, cohort)
    ]


def normal_against(name: str, planner: Planner, cohort: str, normals: int, abnormal: Mapping[str, int]) -> Task:
    """`abnormal` gives the number of images to draw of each label that is pooled."""
    normal = normal_label(planner, cohort)
    pooled = {label: size for label, size in abnormal.items() if label != normal}
    classes = ((normal, (normal,)), (name, tuple(pooled)))
    return Task(f"{normal} against {name}", cohort, classes, sizes=((normal, normals), *pooled.items()))
