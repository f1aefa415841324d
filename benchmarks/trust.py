"""How often a study is right about hidden patients, confounders, foreign images and copies, on real cohorts.

usage: trust.py {hidden,planted,foreign,resaved} SHEET...     each sheet with image, label and patient columns
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from subband import read_image
from subband.arrays import Array
from subband.cohorts.sheet import read_sheet
from subband.studies.findings import SEEN
from subband.studies.model import Model

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from whole_study import labels_for, study_of

RNG = np.random.default_rng(0)
PLANTED_IMAGES = 60


def lesion(image: Array) -> Array:
    y, x = np.indices(image.shape) / max(image.shape) - RNG.uniform(0.3, 0.6, (2, 1, 1))
    return image + 0.5 * np.exp(-(x**2 + y**2) / 0.004)


def specks(image: Array) -> Array:
    return image + 3 * cv2.GaussianBlur(np.float32(RNG.random(image.shape) < 0.002), (0, 0), 1)


SIGNALS: dict[str, Callable[[Array], Array]] = {
    "lesion": lesion,
    "specks": specks,
    "blur": lambda image: cv2.GaussianBlur(image, (0, 0), 1),
    "noise": lambda image: image + RNG.normal(0, 0.02, image.shape),
    "stripes": lambda image: image * (1 + 0.1 * np.sin(np.arange(image.shape[1]))),
}


def saved(table: pd.DataFrame, path: Path) -> Path:
    table.to_csv(path, index=False)
    return path


def hidden(table: pd.DataFrame, scratch: Path) -> str:
    """The default study with its ids, and with no ids and scrambled names."""
    names = [f"{RNG.integers(2**48):012x}{Path(image).suffix}" for image in table["image"]]
    for image, name in zip(table["image"], names, strict=True):
        shutil.copyfile(image, scratch / name)
    sheets = (table, table.assign(image=names).drop(columns="patient"))
    answers = (study_of(saved(sheet, scratch / "sheet.csv"), scratch).answer for sheet in sheets)
    return "with ids {}, without {}".format(*(f"{each.balanced_accuracy:.3f} ({each.verdict})" for each in answers))


def planted(table: pd.DataFrame, scratch: Path) -> str:
    """Each signal in a random half of some patients, one image each."""
    verdicts = {}
    for name, plant in SIGNALS.items():
        chosen = table.sample(frac=1, random_state=RNG).drop_duplicates("patient")[:PLANTED_IMAGES]
        labels, files = np.arange(len(chosen)) % 2, [f"{number}.png" for number in range(len(chosen))]
        for path, label, file in zip(chosen["image"], labels, files, strict=True):
            image = plant(read_image(path)) if label else read_image(path)
            cv2.imwrite(str(scratch / file), np.rint(255 * image.clip(0, 1)).astype(np.uint8))
        sheet = saved(chosen.assign(image=files, label=labels)[["image", "label", "patient"]], scratch / "sheet.csv")
        answer = study_of(sheet, scratch, repeats=1).answer
        verdicts[name] = " by ".join([answer.verdict, *answer.explained_by])
    return str(verdicts)


def trained(table: pd.DataFrame, scratch: Path) -> tuple[Model, pd.Series]:
    """A model of two thirds of the patients, and which rows are of the rest."""
    is_new = table["patient"].isin(table["patient"].drop_duplicates().sample(frac=1 / 3, random_state=RNG))
    return study_of(saved(table[~is_new], scratch / "old.csv"), scratch, repeats=1, audit=False).model(), is_new


def foreign(table: pd.DataFrame, scratch: Path) -> str:
    model, is_new = trained(table, scratch)
    reasons = labels_for(model, saved(table[is_new], scratch / "new.csv"))["reason"]
    return f"declined {(reasons != '').sum()} of {len(reasons)}: {sorted(set(reasons) - {''})}"


def resaved(table: pd.DataFrame, scratch: Path) -> str:
    """`evaluate` on new patients, and on training images that are renamed, halved, mirrored and saved as JPEG."""
    table = table[["image", "label", "patient"]]
    is_new = trained(table, scratch)[1]
    old = table[~is_new].drop_duplicates("patient").sample(frac=1, random_state=RNG)[:PLANTED_IMAGES]
    names = [f"copy {number}.jpg" for number in range(len(old))]
    for path, name in zip(old["image"], names, strict=True):
        half = cv2.resize(cv2.imread(path), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(scratch / name), half[:, ::-1], [cv2.IMWRITE_JPEG_QUALITY, 75])
    sheet = saved(pd.concat([table[is_new], old.assign(image=names, patient=names)]), scratch / "new.csv")
    findings = study_of(sheet, scratch, model=scratch / "model.skops", audit=False).outcome.findings
    left_out = {each.image for each in findings if each.check == SEEN}
    found = len(left_out.intersection(names))
    return f"left out {found} of {len(old)} copies, and {len(left_out) - found} of {is_new.sum()} new images"


if __name__ == "__main__":
    trial = {each.__name__: each for each in (hidden, planted, foreign, resaved)}[sys.argv[1]]
    for sheet in sys.argv[2:]:
        rows = [(each.path, each.label, each.patient or each.image, each.mask) for each in read_sheet(sheet)]
        table = pd.DataFrame(rows, columns=["image", "label", "patient", "mask"])
        with tempfile.TemporaryDirectory() as folder:
            print(sheet, trial(table.loc[:, (table != "").any()], Path(folder)), flush=True)
