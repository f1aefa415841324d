from subband.cohorts.cohort import save_cohorts
from subband.files import write_json
from subband.workflow.fetching import fetch_dataset
from subband.workflow.job import current_job

with current_job() as job:
    params = job.params
    availability, cohorts = fetch_dataset(params.folder, params.offline, params.mirror, params.tables, params.skipped)
    save_cohorts(job.output.cohort, cohorts)
    write_json(job.output.status, availability)
