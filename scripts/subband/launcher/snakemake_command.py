"""How the launcher starts Snakemake."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from subband.errors import InputError
from subband.files import WORKFLOW
from subband.locking import exclusive
from subband.workers import seldom_collecting


def snakemake(lock: int | None) -> list[str]:
    """Our lock leaves nothing for `--unlock` to clear, so Snakemake's own is used only where ours cannot be."""
    command = [sys.executable, "-P", "-m", __name__, "--snakefile", str(WORKFLOW / "Snakefile")]
    return command if lock is None else [*command, "--nolock"]


def find_profile(name: str) -> str:
    """A folder here, one of ours (slurm or profiles/slurm), or a name for Snakemake to look up."""
    places = (Path(name), WORKFLOW / "profiles" / name.removeprefix("profiles/"))
    return next((str(place.absolute()) for place in places if place.is_dir()), name)


@contextmanager
def locked(folder: Path, unlocking: bool = False) -> Iterator[int | None]:
    """One run at a time in a folder. Pass the descriptor, if any, to Snakemake, so that it holds the lock too."""
    with exclusive(folder / ".subband.lock") as lock:
        theirs = folder.absolute() / ".snakemake/locks"
        # Snakemake would refuse too, but only after the other run's settings were overwritten.
        if lock is None and not unlocking and any(theirs.glob("*.lock")):
            raise InputError(f"another run is using this folder, or was killed. If none is running, delete {theirs}")
        yield lock


if __name__ == "__main__":
    sys.argv[0] = "subband workflow"  # for its help
    with seldom_collecting():
        from snakemake.cli import main

        main()
