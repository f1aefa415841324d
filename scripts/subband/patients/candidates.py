"""Every way in which names, folders, columns and headers could name a person."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from subband.arrays import Array

MOST_PARTS = 12  # of a name, from either end
_PERSON = "patient|pat|pt|subject|subj|sub|participant|person|case|donor|animal|mouse|rat|individual|volunteer"
_SOURCE = "lesion|nodule|tumou?r|slide|wsi|specimen|sample|biopsy|eye|exam|study|series|visit|accession|video|record"
_NUMBER = "id|uid|instance ?uid|name|number|num|no|nr|code|barcode|key"
# Headers, as `words` gives them.
PERSON_COLUMN = re.compile(f"mrn|pid|{_PERSON}|(.* )?({_PERSON})s? ?({_NUMBER})")
SOURCE_COLUMN = re.compile(f"{_SOURCE}|(.* )?({_SOURCE}) ?({_NUMBER})")
# What a person has, or where an image was made: alike, perhaps, but never one person.
_ATTRIBUTE = re.compile(
    r"(?<![a-z])(age|sex|gender|site|hospital|cent(er|re)|institution|scanner|manufacturer|device|station|reader|date|year"
    r"|weight|height|size|spacing|fold|split|locali[sz]ation|location|country|diagnosis|slice|frame)(?![a-z])"
)
_PLACEHOLDER = re.compile(
    r"anon(ym(ous|i[sz]ed)?)?(patient)?|unk(nown)?|none|null|nan?|nd|missing|not(available|applicable|known|given)"
    r"|removed|redacted|deidentified|noname|x{3,}|"
)
PERSON = re.compile(rf"(?<![a-z])(p|id|{_PERSON})[\W_]?\d", re.IGNORECASE)
SERIAL = re.compile(r"\d{3}(?!\d*x\b)", re.IGNORECASE)  # a long number that is no magnification
DIGIT = re.compile(r"\d")
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[^\W_]+")
_ATOM = re.compile(r"[^\W\d_]*\d+|[^\W\d_]+")
_SUFFIX = re.compile(r"\.[A-Za-z]\w{1,4}(\.gz)?$")
_MEASURE = re.compile(r"-?\d*[.,]\d*[1-9]\d*(e-?\d+)?", re.IGNORECASE)
_DATE = re.compile(r"[^\W\d]*\W?((19|20)\d\d\W?[01]\d\W?[0-3]\d|\d\d?[./]\d\d?[./]\d{2,4})")
_HEADERS = {
    "PatientID": "DICOM patient ids",
    "PatientName": "DICOM patient names",
    "StudyInstanceUID": "DICOM Study UIDs",
    "SeriesInstanceUID": "DICOM Series UIDs",
    "AccessionNumber": "DICOM accession numbers",
}


class Candidate(NamedTuple):
    source: str  # a phrase for the report
    values: Array  # numbered in natural order; -1 where unknown
    names: pd.Index  # of the values

    def looks_like(self, pattern: re.Pattern[str]) -> bool:
        return _mostly(pattern.search, self.names)


def candidate(source: str, texts: pd.Series) -> Candidate:
    values, names = pd.factorize(texts.where(texts != ""))
    padded = [_DIGITS.sub(lambda digits: digits[0].zfill(20), name) for name in names.tolist()]
    order = np.array(sorted(range(len(names)), key=padded.__getitem__), int)
    return Candidate(source, np.append(np.argsort(order), -1)[values], names[order])


def words(text: str) -> str:
    """`PatientID` and `patient_id` are both "patient id"."""
    return " ".join(_WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))).casefold()


def without_placeholders(texts: pd.Series) -> pd.Series:
    blank = [text for text in texts.unique().tolist() if _PLACEHOLDER.fullmatch(words(text).replace(" ", ""))]
    return texts.mask(texts.isin(blank), "")


def column(header: str, texts: pd.Series) -> Candidate:
    return candidate(_HEADERS.get(header, f"the column {header}"), without_placeholders(texts))


def column_parts(header: str, texts: pd.Series) -> Iterator[Candidate]:
    """Nothing if the header names an attribute, or the cells are measurements or dates."""
    whole = column(header, texts)
    if PERSON_COLUMN.fullmatch(words(header)):
        yield whole
        yield from parts(f"a part of {_HEADERS.get(header, whole.source)}", without_placeholders(texts))
    elif not _ATTRIBUTE.search(words(header)) and not any(_mostly(p.fullmatch, whole.names) for p in (_MEASURE, _DATE)):
        yield whole


def path_parts(names: pd.Series) -> Iterator[Candidate]:
    """Each folder at each depth, the path down to it, and the parts of folder and file names."""
    paths = [_SUFFIX.sub("", name).split("/") for name in names]
    yield from parts("a part of the file names", pd.Series([path[-1] for path in paths]))
    folders = [path[:-1] for path in paths]
    depth = min(max(map(len, folders)), MOST_PARTS)
    for level in range(depth):
        yield candidate("the folders", pd.Series(["/".join(each[: level + 1]) for each in folders]))
    for level in range(-depth if len(set(map(len, folders))) > 1 else 0, depth):
        texts = pd.Series([each[level] if -len(each) <= level < len(each) else "" for each in folders])
        yield from parts("a part of the folder names", texts)


def parts(source: str, texts: pd.Series) -> Iterator[Candidate]:
    """The text, its beginnings, and each of its words and numbers counted from either end."""
    rows, distinct = pd.factorize(texts.to_numpy(object))
    chunks, atoms = ([pattern.findall(text) for text in distinct] for pattern in (_WORD, _ATOM))
    numbers = [[atom for atom in each if atom[-1].isdigit()] for each in atoms]
    ways = [list(distinct)]
    for pieces in (chunks, atoms, numbers):
        for n in range(min(max(map(len, pieces)), MOST_PARTS)):
            ways.append(["-".join(each[: n + 1]) for each in pieces])
            ways.append(["-".join(each[: -n - 1]) for each in pieces])
            ways += [[each[place] if n < len(each) else "" for each in pieces] for place in (n, -n - 1)]
    for way in dict.fromkeys(map(tuple, ways)):
        values, names = pd.factorize(np.array(way, object))
        if len(names) < len(texts):
            # Where names follow several schemes, some have a date or a plain word in the place of the others' id.
            numbered = _mostly(DIGIT.search, names)
            names = np.array([name if _could_be_id(name, numbered) else "" for name in names], object)
            yield candidate(source, pd.Series(names[values[rows]]))


def _could_be_id(text: str, numbered: bool) -> bool:
    attribute = _DATE.fullmatch(text) or _ATTRIBUTE.fullmatch(text.rstrip("0123456789-").casefold())
    return not attribute and not (numbered and not DIGIT.search(text))


def _mostly(test: Callable[[str], object], names: pd.Index | Array) -> bool:
    sample = names[:: 1 + len(names) // 50]
    return 2 * sum(bool(test(name)) for name in sample) > len(sample)
