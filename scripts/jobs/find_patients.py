from subband.cohorts.cohort import save_cohorts
from subband.files import read_json, write_json
from subband.studies.checking import find_groups
from subband.studies.findings import Findings
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    study = job.params.analysis.study
    cohort, findings = find_groups(study, Inputs(job).features, read_json(job.input.findings, Findings))
    write_json(job.output.findings, findings)
    save_cohorts(job.output.cohort, {study.name: cohort})
