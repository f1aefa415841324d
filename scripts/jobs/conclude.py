from subband.cohorts.cohort import Finding
from subband.files import read_json, write_json
from subband.report.tables import table_of, write_csv
from subband.studies.conclusion import audit_table, conclude, prediction_table, sample_table
from subband.studies.scoring import DifferenceRow, ScoreRow, StudyScores
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    inputs, findings = Inputs(job), read_json(job.input.findings, list[Finding])
    cohort = inputs.cohorts[job.wildcards.study]
    scores = StudyScores(job.params.analysis.study_plan(cohort), inputs.results, inputs.features)
    rows = list(scores.rows())
    conclusion = conclude(scores, rows, findings)
    write_csv(job.output.scores, table_of(rows, ScoreRow))
    write_csv(job.output.differences, table_of(scores.differences(), DifferenceRow))
    write_csv(job.output.predictions, prediction_table(scores))
    write_csv(job.output.samples, sample_table(cohort))
    write_csv(job.output.audit, audit_table(cohort, findings, conclusion))
    write_json(job.output.conclusion, conclusion)
