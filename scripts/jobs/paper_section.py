from pathlib import Path

from subband.files import write_json
from subband.papers.section import paper_section
from subband.workflow.job import current_job
from subband.workflow.overview import load_provenance

with current_job() as job:
    files = {Path(file).stem: file for file in (job.input.claims, job.input.readings, *job.input.exhibits)}
    write_json(job.output.section, paper_section(job.params.analysis, load_provenance(job), files))
