"""What happens once, as Snakemake reads the Snakefile."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from subband.comparison.planning import Comparison, added_studies, compared_methods
from subband.errors import InputError
from subband.files import PACKAGE, WORKFLOW
from subband.images.kept import start_keeping
from subband.settings import Settings, check_config
from subband.studies.options import Study, read_study
from subband.studies.study import StudyAnalysis
from subband.workers import JOB_SERVER, ONE_THREAD, tune_workers
from subband.workflow import job_status
from subband.workflow.failures import MARK
from subband.workflow.memory import memory_limit
from subband.workflow.progress import CHANNEL, Reporter
from subband.workflow.stopping import stop_reliably

DEMO = Study("demo", Path("work/phantoms"), synthetic=True)
LIGHT_JOB_MB = 300  # for a rule that states no memory


def read_config(config: Mapping[str, Any]) -> tuple[Settings, dict[str, StudyAnalysis], Comparison]:
    """The settings, the studies with the demo first, and the comparison.

    Refuses a bad config before any job runs.
    """
    try:
        if " " in sys.executable:
            raise InputError(f"Snakemake cannot start jobs with {sys.executable}. Install in a path without spaces.")
        check_config(config)
        studies = [DEMO, *(read_study(name, config) for name in config["studies"])]
        added = added_studies(config, {study.name: study for study in studies[1:]})
    except InputError as error:
        raise SystemExit(f"{MARK}{error}") from None
    settings = Settings.of(config)
    analyses = {study.name: StudyAnalysis(study, settings) for study in studies}
    return settings, analyses, Comparison(settings, compared_methods(config), added)


def prepare_jobs(workflow: Any) -> None:
    from snakemake.shell import shell

    is_local = workflow.resource_settings.nodes is None
    # A clone's jobs, too, must prefer its code to an installed copy.
    folders = [PACKAGE.parent] * (PACKAGE.parent == WORKFLOW / "scripts")
    folders += [PACKAGE / "launcher/handover"] * (is_local and JOB_SERVER in os.environ)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*map(str, folders), os.environ.get("PYTHONPATH")]))
    tune_workers()
    # Snakemake would give each library all of a job's threads.
    shell.prefix(f"set -euo pipefail; export {' '.join(map('='.join, ONE_THREAD.items()))}; ")
    os.environ[job_status.PYTHON] = sys.executable
    if is_local and workflow.is_main_process:
        start_keeping(memory_limit())
    if is_local and "mem_mb" not in workflow.global_resources:
        # However many cores are asked for, jobs wait for memory, and neither swap nor are killed for it.
        megabytes = int(0.8 * memory_limit() / 1e6)
        workflow.register_resource("mem_mb", megabytes)
        if cores := workflow.resource_settings.cores:
            workflow.register_resource("_cores", min(cores, max(1, megabytes // LIGHT_JOB_MB)))


def supervise_jobs(workflow: Any, logger: Any) -> None:
    """Once there is a scheduler, and before its first job."""
    stop_reliably(workflow.scheduler, logger)
    job_status.prepare_submission(workflow.executor_settings)


def is_for_one_study() -> bool:
    """Started by `subband run`, which need not wait for the papers to be planned."""
    return CHANNEL in os.environ


def report_progress(workflow: Any, logger: Any) -> None:
    """If the launcher is listening."""
    if descriptor := os.environ.pop(CHANNEL, ""):
        scripts = {rule.name: Path(rule.script).stem for rule in workflow.rules if rule.script}
        logger.addHandler(Reporter(int(descriptor), scripts))
