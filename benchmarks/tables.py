"""The default study's AUC on each of some feature tables, and their mean.

usage: tables.py TABLE.csv...     each with the columns ID and Target, as those of radMLBench have
"""

import sys
import tempfile
from pathlib import Path
from statistics import mean

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from whole_study import study_of

if __name__ == "__main__":
    areas = []
    for table in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as folder:
            answer = study_of(table, Path(folder), columns={"label": "Target"}).answer
        print(table.stem, answer.verdict, f"p {answer.p:.3f}, AUC {answer.auc:.3f}", flush=True)
        areas.append(answer.auc)
    print(f"mean AUC of {len(areas)} tables: {mean(areas):.3f}")
