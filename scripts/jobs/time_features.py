import pandas as pd

from subband.evaluation.extraction import seconds_per_image
from subband.files import write_text
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs

with current_job() as job:
    inputs = Inputs(job)
    rows = [(each.name, seconds_per_image(each.source, inputs.cohorts[each.cohort])) for each in inputs.plan.timed]
    write_text(job.output.timings, pd.DataFrame(rows, columns=["features", "seconds_per_image"]).to_csv(index=False))
