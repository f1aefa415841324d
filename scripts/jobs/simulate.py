from subband.report.tables import write_csv
from subband.validation.simulation import simulate
from subband.workflow.job import current_job

with current_job() as job:
    write_csv(job.output.rates, simulate(job.params.case, job.params.settings).to_frame().T.infer_objects())
