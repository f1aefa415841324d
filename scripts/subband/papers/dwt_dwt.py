"""Lahmiri 2013: a second wavelet transform of the HH band, on the STARE retinas."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from subband.evaluation.experiment import Pipeline
from subband.evaluation.splits import LeaveOneOut
from subband.features.sources import ImageFeatures
from subband.papers.declaration import AFTERWARDS, RUNNING, Claim, Grid, Paper, Planner
from subband.papers.lahmiri import (
    SHARED_ALTERNATIVES,
    normal_against,
    own_abnormal_labels,
    retina_preparation,
)
from subband.step import step

SIZES = {"microaneurysm": 24, "exudate": 26, "drusen": 20}
NORMALS = 23
LEADS = {"microaneurysm": "microaneurysms", "exudate": "exudates", "drusen": "drusen"}
# Table I, as (mean, standard deviation) for HH and for HH*.
PUBLISHED: dict[str, tuple[tuple[Any, Any], ...]] = {
    "microaneurysm": ((0.7086, 0.0950), (0.8030, 0.1187)),
    "exudate": ((0.7807, 0.1370), (0.8880, 0.0673)),
    "drusen": ((0.3416, 0.1033), (0.6972, 0.1127)),
}


@dataclass(frozen=True)
class Reading:
    level: int = 2
    depth: int = 1
    delta: str = "deviation"
    channel: str = "luma"
    gain: float = 1
    binning: str = "range"
    metric: str = "accuracy"


def grid(planner: Planner, reading: Reading) -> Grid:
    def cell(label: str, name: str, depth: int, published: float | None, deviation: float | None) -> Claim:
        task = normal_against(label, planner, "stare", NORMALS, {label: SIZES.get(label, NORMALS)})
        features = step("dwt_dwt", level=reading.level, depth=depth, delta=reading.delta, binning=reading.binning)
        source = ImageFeatures(features, retina_preparation(reading.channel, reading.gain))
        pipeline = Pipeline((source,), step("svm_poly"))
        trial = planner.trial(task, pipeline, LeaveOneOut(by_patient=False))
        title = f"{'Table I' if published else 'Control'}: {label}, {name}"
        claim = Claim(title, reading.metric, [trial], published, deviation, control=not published)
        return replace(claim, headline=True, lead=LEADS[label]) if depth and published else claim

    rows: Grid = []
    for label in dict.fromkeys([*SIZES, *own_abnormal_labels(planner, "stare")]):
        plain, twice = PUBLISHED.get(label, ((None, None),) * 2)
        cells = {"HH": cell(label, "HH", 0, *plain), "HH*": cell(label, "HH*", reading.depth, *twice)}
        rows.append(({"normal against": label}, cells))
    return rows


def claims(planner: Planner, reading: Reading) -> list[Claim]:
    found = []
    for headings, cells in grid(planner, reading):
        label, plain, twice = headings["normal against"], cells["HH"], cells["HH*"]
        found += [plain, twice]
        if twice.published and plain.published:
            difference = partial(Claim, metric=reading.metric, trials=twice.trials, against=plain.trials)
            gain = round(twice.published - plain.published, 4)
            found.append(difference(f"{label}: accuracy gained by HH* over HH", published=gain))
            found.append(difference(f"{label}: HH* beats HH", ordering=True))
    return found


PAPER = Paper(
    title="A second wavelet transform of the HH band",
    citation="Lahmiri 2013, Journal of Advances in Information Technology 4(4), doi:10.4304/jait.4.4.194-198",
    datasets=("stare",),
    reading=Reading(),
    alternatives={
        "HH1 in place of HH2": {"level": 1},
        "two further levels": {"depth": 2},
        "the variance is squared": {"delta": "variance"},
        **SHARED_ALTERNATIVES,
        "running accuracy, normals first" + AFTERWARDS: {"metric": RUNNING},
    },
    claims=claims,
)
