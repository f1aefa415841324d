from subband.evaluation.analysis import features_folder
from subband.evaluation.extraction import NO_IMAGES, ShardExtractor
from subband.features.cache import FeatureCache
from subband.files import write_json
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs, by_folder

with current_job() as job:
    inputs, shard, shards = Inputs(job), int(job.wildcards.shard) - 1, int(job.wildcards.shards)
    extractor = ShardExtractor(inputs.plan, inputs.cohorts, FeatureCache(job.params.cache_dir), shard, shards)
    computed = extractor.fill_cache()
    files = by_folder(job.output.features, inputs.analysis, "features")
    for extraction, arrays in extractor.arrays():
        arrays.save(*files.pop(features_folder(inputs.analysis, extraction)))
    for (without_data,) in files.values():
        NO_IMAGES.save(without_data)
    write_json(job.log[0], {"images_extracted": sum(map(bool, computed)), "vectors_extracted": sum(computed)})
