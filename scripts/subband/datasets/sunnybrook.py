"""Short-axis cine MR frames from the Sunnybrook Cardiac Data: four mid-ventricular ones per subject."""

import re
from pathlib import Path, PurePosixPath

from subband.cohorts.table import read_records
from subband.datasets.checks import File
from subband.datasets.dataset import Dataset
from subband.datasets.folder import Folder
from subband.images.preparation import Preparation
from subband.sample import Sample

ARCHIVES = [f"Sunnybrook Cardiac MR Database DICOMPart{part}.zip" for part in (1, 2, 3)]
FRAME = re.compile(r"(?:^|/)(SC-(?:HF-I|HF-NI|HYP|N))-(\d+)/(?:.*/)?IM-0001-(\d{4})\.dcm$")
# The Cardiac Atlas has the same frames, beside other series, under its own numbers for subjects and series.
ATLAS_ARCHIVES = [f"SCD_IMAGES_{part:02}.zip" for part in range(1, 6)]
ATLAS_FRAME = re.compile(r"(?:^|/)(SCD\d{7})/(?:.*/)?CINESAX[^/]*/IM-\d{4}-(\d{4})\.dcm$")
NUMBERS = {
    "HF-I": (1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 40),
    "HF-NI": (3, 4, 7, 11, 12, 13, 14, 15, 31, 33, 34, 36),
    "HYP": (1, 3, 6, 7, 8, 9, 10, 11, 12, 37, 38, 40),
    "N": (2, 3, 5, 6, 7, 9, 10, 11, 40),
}
SUBJECTS = [f"SC-{label}-{number:02}" for label, numbers in NUMBERS.items() for number in numbers]
ATLAS_SUBJECTS = {f"SCD{place:05}01": subject for place, subject in enumerate(SUBJECTS, 1)}


def identify(path: PurePosixPath) -> str:
    """Such as SC-HF-I-01/IM-0001-0119.dcm, in either layout, and whether or not the subject's number is zero-padded."""
    if frame := FRAME.search(str(path)):
        return f"{frame[1]}-{int(frame[2]):02}/IM-0001-{frame[3]}.dcm"
    if (frame := ATLAS_FRAME.search(str(path))) and frame[1] in ATLAS_SUBJECTS:
        return f"{ATLAS_SUBJECTS[frame[1]]}/IM-0001-{frame[2]}.dcm"
    return path.name


def _frames(tables: Path) -> dict[str, dict[str, str]]:
    """Each frame of the cohort, with its subject's row."""
    return {
        _name(row["patient"], instance): row
        for row in read_records(tables / "sunnybrook.csv", "patient", "class", "instances")
        for instance in row["instances"].split()
    }


def _name(subject: str, instance: str) -> str:
    return identify(PurePosixPath(subject, f"IM-0001-{instance.zfill(4)}.dcm"))


def is_copy(samples: list[Sample], tables: Path) -> bool:
    """The same subjects, classes and frames. A converted file's name ends in its frame's number."""
    listed = [(_name(each.patient, Path(each.path).stem[-4:]), each.label) for each in samples]
    return sorted(listed) == sorted((name, row["class"]) for name, row in _frames(tables).items())


def read(folder: Folder, tables: Path) -> dict[str, list[Sample]]:
    subjects = _frames(tables)
    paths = folder.unpacked([File(name) for name in subjects], *ATLAS_ARCHIVES, *ARCHIVES)
    return {
        "sunnybrook": [Sample(name, str(paths[name]), row["class"], row["patient"]) for name, row in subjects.items()]
    }


DATASET = Dataset(
    name="sunnybrook",
    title="Sunnybrook cardiac MR frames",
    caveat="The four frames of each subject are much alike, so the gap between splits by image and by "
    "patient is partly due to this sampling. A circular field-of-view mask is commoner in some classes.",
    by_hand="Get 'Sunnybrook Cardiac MR Database DICOMPart1.zip', Part2 and Part3 from "
    "https://sourceforge.net/projects/cardiac-mr/files/, or the five SCD_IMAGES archives from "
    "https://www.cardiacatlas.org/sunnybrook-cardiac-data/, and put them into the folder.",
    cohorts={"sunnybrook": Preparation(window="image")},
    images=180,
    read=read,
    identify=identify,
    is_copy=is_copy,
)
