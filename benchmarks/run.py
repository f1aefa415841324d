"""Print each speed ratio beside its baseline, from one run on equal threads; or time the commands."""

import argparse
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # the plain versions, which the tests hold ours to

import commands
import features
import peers


def print_ratios(rows: Iterable[features.Row]) -> None:
    for work, baseline, theirs, ours, target in rows:
        verdict = "none" if target is None else f"{target}x, {'met' if theirs / ours >= target else 'MISSED'}"
        print(
            f"| {work} | {baseline} | {_time(theirs)} | {_time(ours)} | {theirs / ours:.2f}x | {verdict} |", flush=True
        )


def _time(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ("ratios", "features", "commands", "scale", "peers")
    parser.add_argument("part", nargs="?", default="ratios", choices=parts)
    parser.add_argument("--data-dir", type=Path, help="with commands or peers: time the papers too, on this data")
    peers.add_arguments(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if options.part in ("ratios", "features", "peers"):
            print("| work | baseline | its time | ours | ratio | target |\n|---|---|---|---|---|---|")
            print_ratios(peers.rows(options, scratch) if options.part == "peers" else features.rows())
            print_ratios(commands.against_plain(scratch) if options.part == "ratios" else ())
            return
        print("| command | time | largest process, at most |\n|---|---|---|")
        rows = commands.growing(scratch) if options.part == "scale" else commands.one_by_one(scratch, options.data_dir)
        for work, measured in rows:
            print(f"| {work} | {_time(measured.seconds)} | {measured.megabytes:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
