from subband.files import read_json
from subband.papers.section import PaperSection
from subband.workflow.job import current_job
from subband.workflow.overview import write_overview

with current_job() as job:
    sections = {file: read_json(file, PaperSection) for file in job.params.covered}
    earlier = [section.name for file, section in sections.items() if file not in job.input.sections]
    write_overview(job.output.report, job.output.images, list(sections.values()), earlier)
