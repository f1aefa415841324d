import sys

from subband.cohorts.cohort import save_cohorts
from subband.errors import refuse
from subband.files import write_json, write_text
from subband.studies.checking import check_study
from subband.workflow.fetching import unavailable
from subband.workflow.job import current_job

with current_job() as job:
    refuse([each.missing for each in unavailable(*job.input.weights)])
    cohort, findings, understood = check_study(job.params.study, job.threads)
    write_text(job.output.understood, understood)
    write_json(job.output.findings, findings)
    save_cohorts(job.output.images, {job.params.study.name: cohort})
    print(understood, file=sys.stderr)
