# Subband: five papers, a comparison and your own studies, on one leak-free engine.
#
# Each of them is an analysis, and goes the same way below work/<analysis>/:
#
#   cohort.csv -> folds.csv
#              -> features/<method>/<shard>.npz -> predictions/<method>/<block>.npz -> scores -> figures, report


configfile: workflow.source_path("config.yaml")


include: "rules/setup.smk"
include: "rules/common.smk"
include: "rules/keys.smk"
include: "rules/cohorts.smk"
include: "rules/features.smk"
include: "rules/cache.smk"
include: "rules/training.smk"
include: "rules/papers.smk"
include: "rules/studies.smk"
include: "rules/comparison.smk"
include: "rules/report.smk"
include: "rules/simulation.smk"


rule all:
    """The demo, every paper, the comparison, your studies and the report, as far as there is data."""
    default_target: True
    input:
        studies=expand("results/studies/{study}/{file}", study=STUDIES, file=STUDY_FILES),
        report="results/report.html",


rule demo:
    """A study of generated phantoms. Needs no network and no data."""
    input:
        study=expand("results/studies/demo/{file}", file=STUDY_FILES),
        report="results/report.html",


rule studies:
    """The studies in the config."""
    input:
        studies=expand("results/studies/{study}/{file}", study=config["studies"], file=STUDY_FILES),
        report="results/report.html" if config["studies"] else [],


# One paper, or the comparison. Unlike `all`, these fail if none of their data can be had.
for analysis in PUBLIC:

    rule:
        name:
            analysis.name
        input:
            data=f"work/{analysis.folder}/has_data",
            report="results/report.html",


onstart:
    supervise_jobs(workflow, logger)
    report_progress(workflow, logger)


onsuccess:
    print(*last_words(), sep="\n", file=sys.stderr)


onerror:
    print(*causes(Path("logs"), STARTED), sep="\n", file=sys.stderr)
