"""The tables and figures of `wavelet_histogram`, and what a reader of them must know."""

from functools import partial

import pandas as pd

from subband.papers import rule
from subband.papers.declaration import Exhibit, preparation
from subband.papers.findings import Findings, obstacle, sentences
from subband.papers.measurements import Measurements
from subband.papers.wavelet_histogram import COHORTS, GAINS, PUBLISHED_SIZES, SORENSEN_2010, TEST_SHARES, beats, grid
from subband.phrases import listed
from subband.report.drawing import Figure, pictures
from subband.report.pages import number
from subband.transforms.wavelets import approximations


def table_1(measured: Measurements) -> pd.DataFrame:
    rows = []
    for images, cohort in COHORTS.items():
        count, subjects = PUBLISHED_SIZES[images]
        rows.append(
            {
                "data": images,
                "source": "published (quoted)",
                "images": count,
                "subjects": subjects,
                "classes": "4",
            }
        )
        if found := measured.planner.cohorts.get(cohort):
            classes = ", ".join(f"{label} {size}" for label, size in found.images_by_label.items())
            ours = {"images": len(found), "subjects": found.group_count, "classes": classes}
            rows.append({"data": images, "source": "reproduced" + measured.planner.mark(cohort)} | ours)
    return pd.DataFrame(rows)


def table(share: float, metric: str, measured: Measurements) -> pd.DataFrame:
    return measured.table(grid(measured.planner, measured.reading, share, metric))


def examples(cohort: str, measured: Measurements) -> Figure:
    return pictures(measured.examples(cohort, preparation(cohort)))


def decomposition(label: str, measured: Measurements) -> Figure:
    shown, image = measured.example("emphysema_slices", preparation("emphysema_slices"), label)
    levels = approximations(image, 5, measured.reading.wavelet)
    return pictures({shown: image} | {f"level {n}": each for n, each in enumerate(levels, 1)}, columns=3, lettered=True)


def summary(found: Findings) -> str:
    gains = {images: found[beats(images, "Sorensen", "kNN")] for images in COHORTS}
    tested = {images: claim for images, claim in gains.items() if claim.is_tested}
    published = number(GAINS["kNN"]["Sorensen"], True)
    said = f"With kNN, the paper reports a mean lead in accuracy of {published} over Sorensen's method"
    if not tested:
        return sentences(said, f"we cannot test that, {obstacle(list(gains.values()))}")
    ours = listed(f"{number(claim.reproduced, True)} on {images}" for images, claim in tested.items())
    reading = next((claim.reading for claim in tested.values() if claim.reading), "")
    best = listed(number(claim.readings_high, True) for claim in tested.values())
    reasons = [
        f'the reading "{reading}" gives a lead'
        if reading
        else f"none of our readings gives a clear lead (at best {best})"
    ]
    if (original := found[SORENSEN_2010]).matched == rule.YES:
        theirs = f"{number(original.reproduced)} against {number(original.published)}"
        reasons[0] += f", though our Sorensen matches its own paper ({theirs})"
    if gains["heart MR"].survives == rule.LEAKAGE:
        hearts = found["Control: heart MR, proposed, kNN"]
        reasons.append(
            f"on our hearts, splits by image let the method recognise the patient ({number(hearts.reproduced)}, "
            f"against {number(hearts.leak_free)} by patient)"
        )
    return sentences(f"{said}; we get {ours}", "; ".join(reasons))


EXHIBITS = {
    "table1": Exhibit("The two data sets.", table_1),
    **{
        f"table{number}": Exhibit(f"Accuracy, testing on {share:.0%} of the images.", partial(table, share, "accuracy"))
        for number, share in enumerate(TEST_SHARES, 2)
    },
    "table5": Exhibit(
        "Seconds to extract every image's features, then train and test once.",
        partial(table, TEST_SHARES[0], "seconds_per_run"),
    ),
    "figure3": Exhibit(
        "Lung CT slices, shown in a lung window.", partial(examples, "emphysema_slices"), "emphysema_slices"
    ),
    "figure4": Exhibit("Heart MR frames.", partial(examples, "sunnybrook"), "sunnybrook"),
    "figure5": Exhibit(
        "Five approximations: centrilobular emphysema.", partial(decomposition, "CLE"), "emphysema_slices"
    ),
    "figure6": Exhibit("Five approximations: paraseptal emphysema.", partial(decomposition, "PSE"), "emphysema_slices"),
}
NOTES = (
    "Our copy of the text lacks the tables' cells, so the claims are its six mean gains and its orderings.",
    "We have neither El-Dahshan's nor Saritha's text: both methods are interpretations of this paper's summary.",
    "Our Sorensen follows its own paper. This paper does not say how it applied that method to whole images.",
    "Level 1 has the most pixels, so with histograms of counts the output is nearly its histogram alone (a correlation "
    "of 0.998 or more). Four, five and six levels can then hardly differ.",
    "The paper speaks of 49 heart subjects; the set has 45. It gives no rule for its 180 frames.",
)
