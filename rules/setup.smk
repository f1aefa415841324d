import json
import sys
import time
from functools import cache
from math import ceil
from pathlib import Path

# A clone must run its own code, even where a copy of the package is installed.
sys.path.insert(0, str(Path(workflow.basedir, "scripts")))

from subband.code_digests import code_digest
from subband.cohorts.listing import list_samples, listing_digest
from subband.comparison.planning import why_left_out
from subband.datasets import phantoms
from subband.datasets.registry import DATASETS, dataset
from subband.errors import InputError
from subband.features.cache import code_of
from subband.features.names import METHODS
from subband.features.registry import configured, find
from subband.files import PACKAGE, RESOURCES, STUDY_CHARTS, STUDY_FILES, TEST_LOOKS, digest
from subband.papers import planning
from subband.validation.cases import CASES
from subband.workflow import fetching, sizing
from subband.workflow.failures import causes
from subband.workflow.keys import Keys
from subband.workflow.startup import is_for_one_study, prepare_jobs, read_config, report_progress, supervise_jobs

if Path("config.yaml").exists():

    configfile: "config.yaml"


STARTED = time.time()
SETTINGS, STUDIES, COMPARISON = read_config(config)
PAPERS = {name: planning.PaperAnalysis(name, SETTINGS) for name in planning.PAPERS if not is_for_one_study()}
PUBLIC = [*PAPERS.values(), COMPARISON]
ANALYSES = {analysis.folder: analysis for analysis in [*PUBLIC, *STUDIES.values()]}

ENVIRONMENT = "../envs/subband.yaml"
TABLES = Path(config.get("tables") or RESOURCES).absolute()
TEMPLATES = sorted(RESOURCES.glob("templates/*"))
FETCHED = set()  # the data sets that this run needs

key = Keys(workflow)
prepare_jobs(workflow)


wildcard_constraints:
    analysis="|".join(ANALYSES),
    paper="|".join(PAPERS),
    study="|".join(STUDIES),
    dataset="|".join(DATASETS),
    method="|".join(METHODS),
    case="|".join(CASES),
    shard=r"\d+",
    shards=r"\d+",
    block=r"\d+",
    blocks=r"\d+",
