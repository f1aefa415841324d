"""Web thumbnails of the DDSM mammograms: one MLO view of each case."""

from pathlib import Path

from subband.cohorts.table import read_records
from subband.datasets.checks import File
from subband.datasets.dataset import Dataset
from subband.datasets.folder import Folder
from subband.datasets.outlines import with_donors
from subband.images.preparation import Preparation
from subband.sample import Sample


def read(folder: Folder, tables: Path) -> dict[str, list[Sample]]:
    rows = read_records(tables / "ddsm.csv", "case", "view", "class", "volume")
    cases = {f"{row['case']}.{row['view']}.LJPEG.1_highpass.gif": row for row in rows}
    files = {File(name, row.get("sha256", "")): [f"{_case_folder(row)}/{name}"] for name, row in cases.items()}
    paths = folder.below("thumbnails/", files)
    return {"ddsm": [Sample(name, str(paths[name]), row["class"], row["case"]) for name, row in cases.items()]}


def _case_folder(row: dict[str, str]) -> str:
    """Such as cancers/cancer_06/case1109, for the case A_1109_1."""
    return f"{row['class']}s/{row['class']}_{row['volume'].zfill(2)}/case{row['case'][2:6]}"


DATASET = Dataset(
    name="ddsm",
    title="DDSM mammogram thumbnails",
    caveat="These are web thumbnails, which the University of South Florida calls unsuitable for "
    "experiments: they are blurred, subsampled and sharpened. Every cancer image has the lesion's outline "
    "burnt in, and no normal one does.",
    by_hand="Get the thumbnails that resources/cohorts/ddsm.csv lists from "
    "http://www.eng.usf.edu/cvprg/Mammography/DDSM/thumbnails/ and put them into the folder.",
    cohorts={"ddsm": Preparation(cleanup="subband.datasets.outlines:breast_only")},
    images=300,
    read=read,
    complete=with_donors,
)
