from pathlib import Path

from subband.evaluation.extraction import ShardExtractor
from subband.features.cache import FeatureCache
from subband.features.pruning import prune
from subband.files import OUTPUT_MARKER, write_json
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs, by_folder

with current_job() as job:
    inputs, shard, shards = Inputs(job), int(job.wildcards.shard) - 1, int(job.wildcards.shards)
    extractor = ShardExtractor(inputs.plan, inputs.cohorts, FeatureCache(job.params.cache_dir), shard, shards)
    # `subband run` works in a hidden folder, where the cache serves no other study.
    if shard == 0 and Path.cwd().name == OUTPUT_MARKER and extractor.cache.folder.absolute().parent == Path.cwd():
        prune(extractor.cache.folder, [each.source for each in inputs.plan.extractions])
    computed = extractor.fill_cache()
    for folder, (file,) in by_folder(job.output.features).items():
        extractor.save(folder, file)
    write_json(job.log[0], {"images_extracted": sum(map(bool, computed)), "vectors_extracted": sum(computed)})
