from subband.datasets.phantoms import write_phantoms
from subband.files import atomic
from subband.workflow.job import current_job

with current_job() as job, atomic(job.output.folder) as folder:
    write_phantoms(folder, job.params.seed)
