from pathlib import Path

from subband.papers.measurements import Measurements
from subband.report.drawing import notice, save_figure
from subband.report.tables import write_csv, write_latex
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    results, exhibits = Inputs(job).results, job.params.analysis.exhibits
    measured = Measurements(job.params.analysis, results, job.input.literature)
    for csv, latex in zip(job.output.tables, job.output.latex, strict=True):
        table = exhibits[Path(csv).stem].make(measured)
        write_csv(csv, table)
        write_latex(latex, table)
    for png, pdf in zip(job.output.figures, job.output.pdf, strict=True):
        exhibit = exhibits[Path(png).stem]
        has_data = results.predictions and (not exhibit.scans_of or exhibit.scans_of in results.cohorts)
        save_figure(exhibit.make(measured) if has_data else notice("There is no data for this figure."), png, pdf)
