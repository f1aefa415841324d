"""Get a data set or a method's weights, or record why they cannot be had."""

from dataclasses import dataclass
from pathlib import Path

from subband.cohorts.cohort import Cohort
from subband.cohorts.entries import Listing
from subband.cohorts.listing import list_samples, listing_digest
from subband.datasets.registry import dataset, load
from subband.errors import Unavailable
from subband.features.registry import find
from subband.files import digest, folder_state, read_json
from subband.step import Step

SKIPPED = "the setting `skip` leaves it out"


@dataclass(frozen=True)
class Availability:
    """What came of a try."""

    name: str
    state: str  # of the files afterwards
    missing: str = ""  # why they could not be had
    remedy: str = ""

    @property
    def advice(self) -> str:
        return f"Could not get {self.name}: {self.missing.rstrip('.')}.\n  {self.remedy}".rstrip()


def fetch_dataset(
    folder: Path, offline: bool, mirror: str, tables: Path, skipped: bool
) -> tuple[Availability, dict[str, Cohort]]:
    from subband.cohorts.from_listing import check_listing  # the Snakefile imports this module, and needs no SciPy
    from subband.cohorts.grouping import grouped
    from subband.cohorts.inspection import inspect

    name = folder.name
    if skipped:
        return Availability(name, "", SKIPPED), {}
    try:
        listed, own = load(name, folder.parent, offline, mirror, tables)
    except Unavailable as error:
        remedy = f"{dataset(name).by_hand}\n  The folder is {folder}"
        return Availability(name, dataset_state(folder), str(error), remedy), {}
    availability = Availability(name, dataset_state(folder))
    every = [sample for samples in listed.values() for sample in samples]
    known = dict(zip(every, inspect(every, fingerprints=True), strict=True))  # cohorts share files
    tables_of = {
        name: grouped(check_listing(Listing(each), reframed=False, known=known)[0]).cohort.kept.table
        for name, each in listed.items()
        if each
    }
    is_copy = own and all(dataset(name).is_copy(samples, tables / "cohorts") for samples in listed.values())
    origin = {"own": own and not is_copy, "copy": "yes" * is_copy}
    return availability, {cohort: Cohort(table.assign(**origin)) for cohort, table in tables_of.items()}


def dataset_state(folder: Path) -> str:
    """An own sheet may list images from anywhere."""
    sheet = folder / "samples.csv"
    return digest(listing_digest(list_samples(sheet)) if sheet.is_file() else folder_state(folder))


def fetch_weights(method: Step, offline: bool) -> Availability:
    weights = find(method.name).weights
    assert weights
    try:
        weights.obtain(offline=offline, **method.parameters)
    except Unavailable as error:
        return Availability(method.name, "", str(error))
    return Availability(method.name, weights_state(method))


def weights_state(method: Step) -> str:
    declared = find(method.name)
    return declared.weights.revision(**method.parameters) if declared.weights and declared.is_installed else ""


def is_worth_another_try(status: str, state: str, offline: bool) -> bool:
    """The files have changed since the last try, or are missing and may be there by now."""
    if not Path(status).exists():
        return True
    last = read_json(status, Availability)
    return last.state != state or bool(last.missing and not offline)


def unavailable(*statuses: str) -> list[Availability]:
    return [each for status in statuses if (each := read_json(status, Availability)).missing]
