"""Tables that compare a paper with earlier work: their values are quoted, and ours are added below."""

from collections.abc import Sequence

import pandas as pd

from subband.papers.declaration import Claim
from subband.papers.measurements import Measurements


def with_literature(ours: Sequence[tuple[dict[str, str], Claim]], measured: Measurements) -> pd.DataFrame:
    """`ours` gives the headings of each of the paper's own rows."""
    quoted = pd.read_csv(measured.literature[0], dtype=str).assign(source="published (quoted)")
    table = pd.concat([quoted, measured.table([(headings, {"accuracy": claim}) for headings, claim in ours])])
    return table[[*quoted.columns.drop("accuracy"), "accuracy"]].reset_index(drop=True)
