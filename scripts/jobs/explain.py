from subband.files import read_json, write_json
from subband.report.tables import write_csv
from subband.studies.conclusion import Conclusion
from subband.studies.explanation import Explanation, explain
from subband.studies.tables import importance_table
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    inputs, analysis, conclusion = Inputs(job), job.params.analysis, read_json(job.input.conclusion, Conclusion)
    plan, explanation = analysis.study_plan(inputs.cohorts[analysis.name]), Explanation()
    if conclusion.headline.beats_chance:
        explanation = explain(plan, plan.candidates[conclusion.winner], inputs.features, job.threads)
    write_csv(job.output.importance, importance_table(explanation))
    write_json(job.output.explanation, explanation)
