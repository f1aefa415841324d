"""The comparison's part of the report."""

from collections.abc import Mapping, Sequence
from math import isfinite

import pandas as pd

from subband.comparison.planning import PAPERS_CLASSIFIERS, UNSCORED, UNTOUCHED, Comparison
from subband.comparison.scoring import MEAN, SHUFFLED, ScoreRow, by_entry
from subband.papers.declaration import OWN
from subband.papers.provenance import Provenance
from subband.report.pages import Section, interval, number, render_parts


def comparison_section(
    analysis: Comparison,
    provenance: Provenance,
    rows: Sequence[ScoreRow],
    figures: Mapping[str, str],
    left_out: Mapping[str, str],
) -> Section:
    """`left_out` says of each optional method that took no part why not."""
    used = analysis.plan(provenance.cohorts).cohorts
    finding, body, gallery = render_parts(
        "comparison.html",
        grid=by_entry(rows),
        sentences=findings(rows),
        figures=figures,
        caveats=provenance.caveats(used),
        left_out=left_out,
    )
    about_data = (provenance.counts(used), provenance.missing, provenance.sheets())
    return Section(
        analysis.name, "Every method on every data set", finding, body, gallery, analysis.settings, *about_data
    )


def findings(rows: Sequence[ScoreRow]) -> list[str]:
    grid = by_entry(rows)
    if MEAN not in grid.get("texture", {}):
        return []
    ours, shuffled = grid["texture"][MEAN], grid[SHUFFLED[0]][MEAN]
    name, cells = next((name, cells) for name, cells in grid.items() if cells[MEAN].features in PAPERS_CLASSIFIERS)
    own = sum(title.endswith(OWN) and row.role != UNSCORED for title, row in grid["texture"].items())
    of_which = f" ({own} of them {'an own cohort' if own == 1 else 'own cohorts'})" if own else ""
    control = f", and shuffled labels give {number(shuffled.value)}" if isfinite(shuffled.value) else ""
    sentences = [
        f"Over {ours.n_cohorts:.0f} cohorts{of_which}, leak-free, texture has a mean balanced accuracy of "
        f"{score(ours)}; chance is {number(ours.chance)}{control}.",
        f"It was designed on some of them, and frozen before it met the {UNTOUCHED} ones.",
        f"The best method from the papers is {name}, with {_against(cells)}.",
    ]
    if "embedding" in grid:
        theirs = grid["embedding"][MEAN]
        sentences.append(f"The pretrained embedding has {_against(grid['embedding'])}.")
        sentences.append(
            f"So texture {'is ahead of' if ours.value > theirs.value else 'does not beat'} the embedding, "
            f"which takes {theirs.ms_per_image / ours.ms_per_image:.1f} times as long to extract."
        )
    return sentences


def wide_table(rows: Sequence[ScoreRow]) -> pd.DataFrame:
    """One row per method and one column per cohort, for a manuscript."""
    table = {
        name: {title if row.role == MEAN else f"{title}, {row.role}": score(row) for title, row in cells.items()}
        for name, cells in by_entry(rows).items()
    }
    return pd.DataFrame.from_dict(table, orient="index").reset_index(names="method")


def score(row: ScoreRow) -> str:
    return interval([row.value, row.low, row.high])


def lead(row: ScoreRow) -> str:
    return interval([row.texture_lead, row.texture_lead_low, row.texture_lead_high], signed=True)


def _against(cells: dict[str, ScoreRow]) -> str:
    untouched = cells.get(f"{MEAN}, {UNTOUCHED}")
    text = f"{number(cells[MEAN].value)}. Texture's lead over it is {lead(cells[MEAN])}"
    return text + (f", or {lead(untouched)} on the untouched cohorts alone" if untouched else "")
