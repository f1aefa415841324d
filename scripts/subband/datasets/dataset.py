"""What a data set's module declares."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path, PurePosixPath

from subband.datasets.folder import Folder
from subband.datasets.tables import source_rows
from subband.files import RESOURCES
from subband.images.preparation import Preparation
from subband.sample import Sample


@dataclass(frozen=True)
class Dataset:
    name: str
    title: str
    caveat: str  # what every report of results on this data must say
    by_hand: str  # what to put into the folder when the download fails
    cohorts: dict[str, Preparation]  # each cohort's default preparation for leak-free use
    images: int  # about how many each built-in cohort has, for sizing jobs before it is fetched
    # (the data set's folder, the folder of cohort tables) -> the samples of each cohort
    read: Callable[[Folder, Path], dict[str, list[Sample]]]
    # The name that a path in the folder or in an archive goes by.
    identify: Callable[[PurePosixPath], str] = attrgetter("name")
    # Adds what the preparation needs to a cohort's samples, be they built in or the user's own.
    complete: Callable[[list[Sample]], list[Sample]] = list
    # Measures the preparation on the built-in cohorts, and says the result in a sentence.
    check: Callable[[dict[str, list[Sample]]], str] = lambda cohorts: ""
    # (a sheet's samples, the folder of cohort tables) -> whether they are the built-in cohort's images, converted
    is_copy: Callable[[list[Sample], Path], bool] = lambda samples, tables: False

    @property
    def citation(self) -> str:
        return source_rows(RESOURCES, self.name)[0]["citation"]

    @property
    def terms(self) -> str:
        return source_rows(RESOURCES, self.name)[0]["terms"]
