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
FRAME = re.compile(r"(?:^|/)(SC-(?:HF-I|HF-NI|HYP|N))-(\d+)/(?:.*/)?(IM-0001-\d{4}\.dcm)$")


def identify(path: PurePosixPath) -> str:
    """Such as SC-HF-I-01/IM-0001-0119.dcm, whether or not the subject's number is zero-padded."""
    frame = FRAME.search(str(path))
    return f"{frame[1]}-{int(frame[2]):02}/{frame[3]}" if frame else path.name


def read(folder: Folder, tables: Path) -> dict[str, list[Sample]]:
    subjects = {
        identify(PurePosixPath(row["patient"], f"IM-0001-{instance.zfill(4)}.dcm")): row
        for row in read_records(tables / "sunnybrook.csv", "patient", "class", "instances")
        for instance in row["instances"].split()
    }
    paths = folder.unpacked([File(name) for name in subjects], *ARCHIVES)
    return {
        "sunnybrook": [Sample(name, str(paths[name]), row["class"], row["patient"]) for name, row in subjects.items()]
    }


DATASET = Dataset(
    name="sunnybrook",
    title="Sunnybrook cardiac MR frames",
    caveat="The four frames of each subject are much alike, so the gap between splits by image and by "
    "patient is partly due to this sampling. A circular field-of-view mask is commoner in some classes.",
    by_hand="Get 'Sunnybrook Cardiac MR Database DICOMPart1.zip', Part2 and Part3 from "
    "https://sourceforge.net/projects/cardiac-mr/files/ and put them into the folder.",
    cohorts={"sunnybrook": Preparation(window="image")},
    images=180,
    read=read,
    identify=identify,
)
