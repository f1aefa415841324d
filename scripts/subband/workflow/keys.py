"""Keys: small files that the rule `key` rewrites when what a job depends on has changed.

Snakemake misses an edit to a module that a script imports, and an image that is replaced by an older file; and what
it knows of `params` goes with `.snakemake/`. A key is a digest of all three, and an input of the job.
"""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from subband.code_digests import code_digest
from subband.files import WORKFLOW, digest, write_text

Wildcards = Any
# Rewritten at every start, and so newer than any output.
STARTED = ".snakemake/subband_started"


class Keys:
    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow
        self._digests: dict[str, Callable[[], str]] = {}
        if workflow.is_main_process:  # cluster jobs read the Snakefile too
            write_text(STARTED, os.urandom(8).hex())

    def __call__(self, rule: str, also: Callable[[Wildcards], object] | None = None) -> Callable[[Wildcards], str]:
        """An input function. The key covers the rule's script with all that it imports, its params, and `also`."""

        def key_file(wildcards: Wildcards) -> str:
            subject = [value for name, value in wildcards.items() if not name.startswith(("shard", "block"))]
            name = "/".join([*subject, rule])
            self._digests.setdefault(name, cache(lambda: self._digest(rule, wildcards, also)))
            return _file(name)

        return key_file

    def digest(self, wildcards: Wildcards) -> str:
        return self._digests[wildcards.key]()

    def when_changed(self, wildcards: Wildcards) -> str:
        file = Path(_file(wildcards.key))
        return self.rerun_if(lambda: not file.exists() or file.read_text().strip() != self.digest(wildcards))

    def rerun_if(self, condition: Callable[[], bool]) -> str:
        """An input that is newer than the job's output only if the condition holds."""
        from snakemake.io import ancient

        return STARTED if self.workflow.is_main_process and condition() else ancient(STARTED)

    def _digest(self, name: str, wildcards: Wildcards, also: Callable[[Wildcards], object] | None) -> str:
        rule = self.workflow.get_rule(name)
        params = [value(wildcards) if callable(value) else value for value in rule.params]
        modules = [module for value in params for module in getattr(value, "modules", ())]
        script = WORKFLOW / "scripts/jobs" / Path(rule.script).name
        return digest(code_digest(script, *modules), params, also(wildcards) if also else None)


def _file(name: str) -> str:
    return f"work/keys/{name}.key"
