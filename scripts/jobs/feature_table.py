from subband.studies.feature_table import write_feature_table
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    write_feature_table(job.output.table, job.params.analysis, Inputs(job).features)
