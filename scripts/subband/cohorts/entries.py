"""What a folder and a sheet have in common: the listing, and the rules for labels, patients and splits."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from subband.phrases import listed
from subband.sample import Sample

if TYPE_CHECKING:
    import pandas as pd

FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!")
# Validation images are there to make choices, which is training.
_SPLIT = re.compile(
    r"(?:(?P<train>train(?:ing)?|val(?:id(?:ation)?)?|trainval|dev)|(?P<test>test(?:ing)?|h[eo]ldout))"
    r"(?:set|data|images)?"
)
_UNKNOWN = re.compile(
    r"[-\u2013\u2014?.]+|[#<(]?(n[./ ]?a\.?|n[./]d\.?|nan|null|none|unk(nown)?|missing|tbd"
    r"|not[ _-]?(available|applicable|known|recorded|reported|given))[>)]?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Request:
    """How a folder or a sheet is to be read; see `list_samples`."""

    labelled: bool = True
    masks: bool = False
    region_size: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    classes: Sequence[str] = ()
    series: bool | None = None


@dataclass
class Listing:
    samples: list[Sample] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # "name: why"
    problems: list[str] = field(default_factory=list)  # "name or row: cause. Remedy."
    notes: list[str] = field(default_factory=list)  # readings that the user must be told of; they name no file
    unchosen: int = 0  # samples of the labels that were not chosen
    patients_from: str = ""  # "folders", "column" or "pattern"; empty if no sample has a patient
    features: "pd.DataFrame | None" = None  # of a feature table: floats in the samples' order, NaN where missing


def tidy(text: str) -> str:
    """Remove the differences that cannot be seen: stray spaces, and how an accent is encoded."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", re.sub("[\u200b\ufeff]", "", text))
    return " ".join(text.split())


def known(text: str) -> str:
    """A tidy cell, or nothing where it only says that the value is missing."""
    return "" if _UNKNOWN.fullmatch(text := tidy(text)) else text


def keyword(text: str) -> str:
    """Letters and digits only, in lower case: `Patient ID` and `patient_id` are one word."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text)).casefold()


def split_named(text: str) -> str:
    """The split that a word stands for: "train", "test", or empty for neither."""
    match = _SPLIT.fullmatch(keyword(text))
    return str(match.lastgroup) if match else ""


def held_out(samples: list[Sample]) -> list[Sample]:
    """Without test images there is no split."""
    if {sample.split for sample in samples} == {"train"}:
        return [replace(sample, split="") for sample in samples]
    return samples


def spelling_problems(kind: str, uses: Iterable[tuple[str, str]]) -> list[str]:
    """Values that are probably one, such as Benign and benign or 1 and 1.0, from (value, place) pairs."""
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    for value, where in uses:
        plain = unicodedata.normalize("NFKC", value).casefold()
        spellings[re.sub(r"^(\d+)\.0$", r"\1", plain)].setdefault(value, where)
    return [
        f"the {kind} {listed(f'{value!r} ({where})' for value, where in places.items())} "
        "differ only in case or notation. Spell them alike, or give them different names."
        for places in spellings.values()
        if len(places) > 1
    ]
