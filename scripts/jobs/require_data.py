from subband.errors import InputError
from subband.files import write_text
from subband.workflow.fetching import unavailable
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    if not Inputs(job).plan.experiments:
        advice = [each.advice for each in unavailable(*job.input.statuses)]
        raise InputError(
            "\n".join([f"{job.params.analysis.name} has no data with the classes that it needs.", *advice])
        )
    write_text(job.output.flag, "")
