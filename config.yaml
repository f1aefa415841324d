# One folder per data set. Files found there are used, and missing ones are downloaded to it.
data_dir: data
# Features are cached here, per image. It may be shared between runs, and deleted at any time.
cache_dir: cache
# True never touches the network.
offline: False
# Data sets to leave out, such as [sunnybrook, ddsm]. They are neither read nor downloaded.
skip: []

seed: 0
folds: 5 # of leak-free cross-validation
repeats: 3 # of leak-free cross-validation
draws: 20 # runs of a paper's protocol, each on a fresh draw of its cohort
shuffles: 20 # runs on shuffled labels

# For the optional `embedding` method: a hub name or a folder. "" leaves it out of the comparison.
backbone: facebook/dinov2-small

# The size of a job. On a cluster, lower numbers spread the work over more nodes.
images_per_job: auto
folds_per_job: auto

# Your own images; docs/studies.md lists the options. For example:
# studies:
#   thyroid: {images: scans/samples.csv, positive: malignant}
studies: {}
# To add their cohorts to the comparison:
# compare: [thyroid]
