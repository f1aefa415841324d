import sys
from pathlib import Path

from subband.features.pruning import compact, prune
from subband.workflow.job import current_job

with current_job() as job:
    cache = Path(job.params.cache_dir).expanduser()
    files, size = prune(cache)
    compact(cache)
    print(f"Removed {files:,} files ({size / 1e6:,.1f} MB) from {cache.absolute()}", file=sys.stderr)
