from subband.comparison.scoring import ScoreRow
from subband.comparison.section import comparison_section
from subband.files import write_json
from subband.report.tables import read_rows
from subband.workflow.fetching import unavailable
from subband.workflow.job import current_job
from subband.workflow.overview import load_provenance

with current_job() as job:
    left_out = job.params.left_out | {each.name: each.missing for each in unavailable(*job.input.weights)}
    rows, figures = read_rows(job.input.scores, ScoreRow), {"heat_map": job.input.heat_map, "speed": job.input.speed}
    write_json(
        job.output.section, comparison_section(job.params.analysis, load_provenance(job), rows, figures, left_out)
    )
