from subband.cohorts.cohort import save_cohorts
from subband.files import write_json
from subband.workflow.fetching import fetch_dataset
from subband.workflow.job import current_job

with current_job() as job:
    availability, cohorts = fetch_dataset(job.params.folder, job.params.offline, job.params.mirror, job.params.tables)
    save_cohorts(job.output.cohort, cohorts)
    write_json(job.output.status, availability)
