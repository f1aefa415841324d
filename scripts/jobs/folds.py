from subband.evaluation.folds import save_folds
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    inputs = Inputs(job)
    save_folds(job.output.folds, inputs.plan, inputs.cohorts)
