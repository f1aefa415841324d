# A rule for each analysis, since each has methods of its own. One job decodes a shard's images once, for all of them.
for analysis in ANALYSES.values():

    rule:
        """An array for each feature method, of every n-th image. Only what the cache lacks is computed."""
        name:
            f"extract_{rule_suffix(analysis)}"
        input:
            cohorts=image_tables,
            weights=weights,
            key=key(f"extract_{rule_suffix(analysis)}", feature_code),
        output:
            features=expand(
                "work/{{analysis}}/features/{folder}/{{shard}}of{{shards}}.npz", folder=feature_folders(analysis)
            ),
        log:
            "logs/{analysis}/extract/{shard}of{shards}.log",
        benchmark:
            "logs/{analysis}/extract/{shard}of{shards}.tsv"
        wildcard_constraints:
            analysis=analysis.folder,
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=by_image_size(sizing.extraction_memory),
            runtime=by_image_size(sizing.extraction_minutes),
        params:
            analysis=analysis_of,
            cache_dir=config["cache_dir"],
        script:
            "../scripts/jobs/extract.py"


rule time_features:
    """Time the feature methods, without the cache."""
    input:
        cohorts=cohort_tables,
        weights=weights,
        key=key("time_features", feature_code),
    output:
        timings="work/{analysis}/timings.csv",
    log:
        "logs/{analysis}/time_features.log",
    benchmark:
        "logs/{analysis}/time_features.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=by_image_size(sizing.extraction_memory),
        runtime=by_image_size(sizing.extraction_minutes),
    params:
        analysis=analysis_of,
    script:
        "../scripts/jobs/time_features.py"
