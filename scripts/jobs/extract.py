from subband.evaluation.extraction import ShardExtractor
from subband.features.cache import FeatureCache
from subband.files import write_json
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs, by_folder

with current_job() as job:
    inputs, shard, shards = Inputs(job), int(job.wildcards.shard) - 1, int(job.wildcards.shards)
    extractor = ShardExtractor(inputs.plan, inputs.cohorts, FeatureCache(job.params.cache_dir), shard, shards)
    computed = extractor.fill_cache()
    for folder, (file,) in by_folder(job.output.features).items():
        extractor.save(folder, file)
    write_json(job.log[0], {"images_extracted": sum(map(bool, computed)), "vectors_extracted": sum(computed)})
