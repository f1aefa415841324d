"""Show the workflow's progress in a few lines."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from subband.workflow.progress import Event

# By the name of the job's script. The first writes what was understood.
STAGES = {
    "check_images": "Checking the images",
    "extract": "Extracting features",
    "find_patients": "Finding the patients",
    "train": "Training and testing",
    "conclude": "Scoring",
    "explain": "Explaining",
    "study_report": "Writing the report",
}


def follow(lines: Iterable[str], understood: Path) -> bool:
    """Show each stage as it starts, and what was understood as soon as the images are checked. True if that was."""
    started: set[str] = set()
    shown = False
    with tqdm(disable=None, leave=False, bar_format="{bar:40} {n}/{total} steps, {elapsed}", total=1) as bar:
        for event in (Event(*json.loads(line)) for line in lines):
            if event.total:
                bar.n, bar.total = event.done, event.total
                bar.refresh()
            if event.script in STAGES and event.script not in started:
                if event.script != "check_images" and not shown:
                    bar.write(understood.read_text(encoding="utf-8"))
                    sys.stdout.flush()
                    shown = True
                bar.write(f"{STAGES[event.script]} ...", sys.stderr)
                started.add(event.script)
    return shown
