"""The data sets by name. Each is a module of this package that defines `DATASET`."""

from functools import cache
from importlib import import_module
from pathlib import Path

from subband.datasets.dataset import Dataset
from subband.datasets.folder import Folder
from subband.datasets.tables import read_sources
from subband.errors import InputError
from subband.files import RESOURCES
from subband.sample import Sample

DATASETS = ("mias", "ddsm", "stare", "aanlib", "emphysema", "sunnybrook")


def dataset(name: str) -> Dataset:
    if name not in DATASETS:
        raise InputError(f"There is no data set {name!r}. Choose from {', '.join(DATASETS)}.")
    return import_module(f"subband.datasets.{name}").DATASET


@cache
def dataset_of(cohort: str) -> str:
    owners = {known: name for name in DATASETS for known in dataset(name).cohorts}
    if cohort not in owners:
        raise InputError(f"There is no cohort {cohort!r}. Choose from {', '.join(owners)}.")
    return owners[cohort]


def load(
    name: str, data_dir: Path, offline: bool, mirror: str = "", tables: Path = RESOURCES
) -> tuple[dict[str, list[Sample]], bool]:
    """The samples of each cohort, and whether they are the user's own.

    What `data_dir/name` lacks is downloaded, from `{mirror}/{name}/{file}` if a mirror is given.
    `tables` is a folder that holds `sources.csv` and `cohorts/`.
    Raises Unavailable if files cannot be had, and InputError if one is damaged.
    """
    chosen = dataset(name)
    root = Path(data_dir, name).absolute()
    if (root / "samples.csv").is_file():
        from subband.cohorts.sheet import read_sheet

        samples = chosen.complete(read_sheet(root / "samples.csv"))
        return {cohort: list(samples) for cohort in chosen.cohorts}, True
    folder = Folder(root, read_sources(tables, name, mirror), chosen.identify, offline)
    cohorts = chosen.read(folder, Path(tables, "cohorts"))
    return {cohort: chosen.complete(samples) for cohort, samples in cohorts.items()}, False
