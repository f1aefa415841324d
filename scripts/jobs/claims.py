from subband.papers.measurements import Measurements
from subband.papers.verdicts import ClaimRow, ReadingRow, judge
from subband.report.tables import table_of, write_csv
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    claims, readings = judge(Measurements(job.params.analysis, Inputs(job).results))
    write_csv(job.output.claims, table_of(claims, ClaimRow))
    write_csv(job.output.readings, table_of(readings, ReadingRow))
