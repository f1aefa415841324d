"""How much memory this process and its jobs may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def memory_limit(root: Path = Path("/")) -> int:
    """In bytes: the least of the machine's, a container's and an allocation's."""
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min(each for each in (physical, _of_slurm(), *_of_cgroups(root)) if each)


def _of_slurm() -> int:
    """Not every site enforces it with a cgroup. 0 is no limit."""

    def number(name: str) -> int:
        text = os.environ.get(f"SLURM_{name}", "")
        return int(text) if text.isdecimal() else 0

    return 2**20 * (number("MEM_PER_NODE") or number("MEM_PER_CPU") * number("CPUS_ON_NODE"))


def _of_cgroups(root: Path) -> Iterator[int]:
    """The limit of any group above ours holds too. In a container, the top group may be the only one to be seen."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers:  # version 2
            names = ["memory.max", "memory.high"]
        elif "memory" in controllers.split(","):
            names = ["memory.limit_in_bytes"]
        else:
            continue
        ours = Path(group.lstrip("/"))
        for folder in (ours, *ours.parents):
            for name in names:
                with suppress(OSError, ValueError):  # absent, or "max"
                    yield int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())
