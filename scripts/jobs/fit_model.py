import shutil

from subband.files import read_json
from subband.studies.conclusion import Conclusion
from subband.studies.model import save_model
from subband.studies.refit import fit_model
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    analysis, conclusion = job.params.analysis, read_json(job.input.conclusion, Conclusion)
    if analysis.study.model:
        shutil.copyfile(analysis.study.model.file, job.output.model)
    else:
        save_model(job.output.model, fit_model(analysis, conclusion, Inputs(job).features))
