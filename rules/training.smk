rule folds:
    """Draw, shuffle and split, once for all methods."""
    input:
        cohorts=cohort_tables,
        key=key("folds"),
    output:
        folds="work/{analysis}/folds.csv",
    log:
        "logs/{analysis}/folds.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        analysis=analysis_of,
    script:
        "../scripts/jobs/folds.py"


# One job takes a block of folds through every method, since it costs a second to start.
for analysis in ANALYSES.values():

    rule:
        """Train and test on every n-th fold. Each file holds one method's predictions, by task, protocol and classifier."""
        name:
            f"train_{rule_suffix(analysis)}"
        input:
            cohorts=cohort_tables,
            weights=weights,
            folds="work/{analysis}/folds.csv",
            features=feature_shards,
            key=key(f"train_{rule_suffix(analysis)}"),
        output:
            predictions=expand(
                "work/{{analysis}}/predictions/{folder}/{{block}}of{{blocks}}.npz", folder=prediction_folders(analysis)
            ),
        log:
            "logs/{analysis}/train/{block}of{blocks}.log",
        benchmark:
            "logs/{analysis}/train/{block}of{blocks}.tsv"
        wildcard_constraints:
            analysis=analysis.folder,
        priority: 1
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=by_size(sizing.training_memory),
            runtime=by_size(sizing.training_minutes),
        params:
            analysis=analysis_of,
        script:
            "../scripts/jobs/train.py"
