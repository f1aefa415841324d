from subband.files import write_json
from subband.workflow.fetching import fetch_weights
from subband.workflow.job import current_job

with current_job() as job:
    write_json(job.output.status, fetch_weights(job.params.method, job.params.offline))
