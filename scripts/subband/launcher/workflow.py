"""`subband workflow`: Snakemake itself, on the installed workflow, in the current folder."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from subband.launcher.snakemake_command import find_profile, locked, snakemake


def main(options: Namespace) -> int:
    arguments = [
        find_profile(argument) if previous == "--profile" else argument
        for previous, argument in zip(["", *options.arguments], options.arguments, strict=False)
    ]
    sets_cores = any(argument.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for argument in arguments)
    with locked(Path(), unlocking="--unlock" in arguments) as lock:
        if lock is not None:
            os.set_inheritable(lock, True)
        os.execv(sys.executable, [*snakemake(lock), *([] if sets_cores else ["--cores=all"]), *arguments])
