import pandas as pd

from subband.report.tables import read_csv, write_csv
from subband.validation.cases import with_pooled
from subband.workflow.job import current_job

with current_job() as job:
    write_csv(job.output.table, with_pooled(pd.concat(map(read_csv, job.input.cases))))
