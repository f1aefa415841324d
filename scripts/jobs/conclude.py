from pathlib import Path

from subband.files import read_json, write_json
from subband.report.tables import table_of, write_csv
from subband.studies.conclusion import conclude
from subband.studies.description import cohort_table
from subband.studies.findings import Findings
from subband.studies.held_out import count_looks
from subband.studies.scoring import DifferenceRow, ScoreRow, StudyScores
from subband.studies.subgroups import SubgroupRow
from subband.studies.tables import audit_table, prediction_table, sample_table
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    inputs, analysis, found = Inputs(job), job.params.analysis, read_json(job.input.findings, Findings)
    cohort = inputs.cohorts[analysis.name]
    scores = StudyScores(analysis.study_plan(cohort), inputs.results, inputs.features)
    looks = (
        count_looks(Path(job.params.test_looks), scores.plan.candidates, analysis.settings.seed, cohort)
        if scores.held_out
        else 0
    )
    conclusion, rows = conclude(scores, found, looks, analysis.study.covariates)
    write_csv(job.output.scores, table_of(rows, ScoreRow))
    write_csv(
        job.output.differences, table_of([*conclusion.clinical_differences, *scores.differences()], DifferenceRow)
    )
    write_csv(job.output.subgroups, table_of(conclusion.subgroups, SubgroupRow))
    write_csv(job.output.described, cohort_table(cohort, analysis.study.covariates))
    write_csv(job.output.predictions, prediction_table(scores))
    write_csv(job.output.samples, sample_table(cohort.kept))
    write_csv(job.output.audit, audit_table(cohort, found.findings, conclusion))
    write_json(job.output.conclusion, conclusion)
