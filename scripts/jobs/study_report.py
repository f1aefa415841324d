from pathlib import Path

from subband.cohorts.cohort import load_cohorts
from subband.files import read_json, write_json, write_text
from subband.report.pages import write_pages
from subband.studies.cautions import cautions
from subband.studies.conclusion import Conclusion
from subband.studies.explanation import Explanation
from subband.studies.findings import Findings
from subband.studies.section import study_section
from subband.studies.tables import Answer
from subband.studies.wording import Outcome
from subband.workflow.job import current_job

with current_job() as job:
    analysis, cohort = job.params.analysis, load_cohorts(*job.input.cohorts)[job.wildcards.study]
    findings, conclusion = read_json(job.input.findings, Findings).findings, read_json(job.input.conclusion, Conclusion)
    outcome = Outcome(analysis.study, analysis.study_plan(cohort), cohort, findings, conclusion)
    charts = {Path(file).stem: file for file in job.output.charts}
    section = study_section(outcome, read_json(job.input.explanation, Explanation), analysis.settings, charts)
    used = {"seed": outcome.plan.seed, "folds": conclusion.folds, "repeats": outcome.plan.design.protocol.repeats}
    used = {"seed": outcome.plan.seed} if outcome.plan.is_external else used
    write_pages(job.output.report, job.output.images, [section], settings=used)
    write_text(job.output.text, "\n".join([outcome.answer(), *outcome.details(), *cautions(outcome)]))
    write_json(job.output.answer, Answer.of(conclusion, cohort, outcome.answer()))
    write_json(job.output.section, section)
