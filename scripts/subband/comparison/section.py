"""The comparison's part of the report."""

from collections.abc import Mapping, Sequence
from math import isfinite

import pandas as pd

from subband.comparison.planning import DEFAULT, PAPERS_CLASSIFIERS, UNSCORED, Comparison
from subband.comparison.scoring import MEAN, SHUFFLED, ScoreRow, by_entry
from subband.papers.declaration import OWN
from subband.papers.provenance import Provenance
from subband.report.pages import Section, interval, number, render_parts

RIVAL = "embedding (ridge)"


def comparison_section(
    analysis: Comparison,
    provenance: Provenance,
    rows: Sequence[ScoreRow],
    figures: Mapping[str, str],
    left_out: Mapping[str, str],
) -> Section:
    """`left_out` says of each optional method that took no part why not."""
    used, added = analysis.plan(provenance.cohorts).cohorts, [each.name for each in analysis.added]
    finding, body, gallery = render_parts(
        "comparison.html",
        grid=by_entry(rows),
        sentences=findings(rows),
        figures=figures,
        caveats=provenance.caveats([name for name in used if name not in added]),
        left_out=left_out,
    )
    about_data = (provenance.counts(used), provenance.missing, provenance.sheets())
    return Section(
        analysis.name, "Every method on every data set", finding, body, gallery, analysis.settings, *about_data
    )


def findings(rows: Sequence[ScoreRow]) -> list[str]:
    grid = by_entry(rows)
    if MEAN not in grid.get(DEFAULT, {}):
        return []
    ours, shuffled = grid[DEFAULT][MEAN], grid[SHUFFLED[0]][MEAN]
    name, cells = next((name, cells) for name, cells in grid.items() if cells[MEAN].features in PAPERS_CLASSIFIERS)
    own = sum(title.endswith(OWN) and row.role != UNSCORED for title, row in grid[DEFAULT].items())
    of_which = f" ({own} of them {'an own cohort' if own == 1 else 'own cohorts'})" if own else ""
    control = f", and texture on shuffled labels gives {number(shuffled.value)}" if isfinite(shuffled.value) else ""
    sentences = [
        f"Over {ours.n_cohorts:.0f} cohorts{of_which}, leak-free, the default has a mean balanced accuracy of "
        f"{score(ours)}; chance is {number(ours.chance)}{control}.",
        "It was designed on the public cohorts, so its scores on those are optimistic.",
        f"The best method from the papers is {name}, with {_against(cells[MEAN])}.",
    ]
    if RIVAL in grid:
        theirs = grid[RIVAL][MEAN]
        sentences.append(f"The pretrained embedding, with the same classifier, has {_against(theirs)}.")
        sentences.append(
            f"So the default {'is' if theirs.default_lead_low > 0 else 'is not shown to be'} ahead of the embedding, "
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
    return interval([row.default_lead, row.default_lead_low, row.default_lead_high], signed=True)


def _against(row: ScoreRow) -> str:
    return f"{number(row.value)}. The default's lead over it is {lead(row)}"
