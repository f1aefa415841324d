from subband.files import read_json
from subband.studies.conclusion import Conclusion
from subband.studies.model import fit_model, save_model
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    inputs = Inputs(job)
    plan = job.params.analysis.study_plan(inputs.cohorts[job.wildcards.study])
    winner = plan.candidates[read_json(job.input.conclusion, Conclusion).winner]
    save_model(job.output.model, fit_model(winner, inputs.features, plan.seed))
