from subband.comparison.scoring import ScoreRow, score_rows
from subband.comparison.section import wide_table
from subband.report.tables import table_of, write_csv, write_latex
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    inputs = Inputs(job)
    rows = score_rows(job.params.analysis.by_cohort(inputs.cohorts), inputs.results)
    write_csv(job.output.scores, table_of(rows, ScoreRow))
    write_csv(job.output.table, wide_table(rows))
    write_latex(job.output.latex, wide_table(rows))
