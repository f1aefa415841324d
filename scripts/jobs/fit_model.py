from subband.files import read_json
from subband.studies.conclusion import Conclusion
from subband.studies.model import fit_model, save_model
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    conclusion = read_json(job.input.conclusion, Conclusion)
    save_model(job.output.model, fit_model(job.params.analysis, conclusion, Inputs(job).features))
