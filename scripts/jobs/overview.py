from subband.files import read_json
from subband.papers.section import PaperSection
from subband.workflow.job import current_job
from subband.workflow.overview import unchecked, write_overview

with current_job() as job:
    sections = {file: read_json(file, PaperSection) for file in job.params.covered}
    earlier = [sections[file].name for file in unchecked(job.output.checked, job.input.sections, job.params.covered)]
    write_overview(job.output.report, job.output.images, list(sections.values()), earlier)
