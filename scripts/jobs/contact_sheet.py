from subband.cohorts.cohort import load_cohorts
from subband.datasets.registry import dataset
from subband.files import atomic, write_text
from subband.report.thumbnails import contact_sheet, jpeg
from subband.workflow.job import current_job

with current_job() as job:
    declared, cohorts = dataset(job.wildcards.dataset), load_cohorts(job.input.cohort)
    built_in = {name: cohort.samples for name, cohort in cohorts.items() if not cohort.is_own}
    write_text(job.output.check, declared.check(built_in) if built_in else "")
    with atomic(job.output.sheet) as scratch:
        scratch.write_bytes(jpeg(contact_sheet(cohorts, declared.cohorts)))
