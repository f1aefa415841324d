import shutil

from subband.comparison.scoring import ScoreRow
from subband.files import read_json
from subband.papers.chart import headline_chart
from subband.papers.section import PaperSection
from subband.report.drawing import save_figure
from subband.report.tables import read_rows
from subband.workflow.job import current_job
from subband.workflow.overview import write_results_page

with current_job() as job:
    sections = [read_json(file, PaperSection) for file in job.input.sections]
    write_results_page(job.output.page, sections, read_rows(job.input.scores, ScoreRow))
    save_figure(headline_chart(sections), job.output.chart)
    shutil.copyfile(job.input.heat_map, job.output.heat_map)
