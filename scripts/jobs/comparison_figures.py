from subband.comparison.figures import heat_map, speed_chart
from subband.comparison.scoring import ScoreRow
from subband.report.drawing import notice, save_figure
from subband.report.tables import read_rows
from subband.workflow.job import current_job

with current_job() as job:
    rows = read_rows(job.input.scores, ScoreRow)
    for draw, files in ((heat_map, job.output.heat_map), (speed_chart, job.output.speed)):
        save_figure(draw(rows) if rows else notice("There is no data to compare the methods on."), *files)
