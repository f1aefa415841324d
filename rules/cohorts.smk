# No rule waits for these two checkpoints to plan its jobs. They are checkpoints so that a try
# which changes nothing spares the jobs after it.
checkpoint fetch:
    """Download and check a data set. If it cannot be had, its cohort is empty and status.json says why."""
    input:
        tables=lambda wildcards: [TABLES / "sources.csv", *sorted(TABLES.glob(f"cohorts/{wildcards.dataset}*"))],
        clock=dataset_changed,
        key=key("fetch", dataset_code),
    output:
        cohort="work/datasets/{dataset}/cohort.csv",
        status="work/datasets/{dataset}/status.json",
    log:
        "logs/datasets/{dataset}/fetch.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folder=lambda wildcards: dataset_folder(wildcards.dataset),
        tables=lambda wildcards: TABLES,
        offline=config["offline"],
        skipped=lambda wildcards: wildcards.dataset in config["skip"],
        mirror=config.get("mirror", ""),
    script:
        "../scripts/jobs/fetch.py"


checkpoint fetch_weights:
    """Download what a feature method needs, such as the embedding's network."""
    input:
        clock=weights_changed,
        key=key("fetch_weights"),
    output:
        status="work/weights/{method}.json",
    log:
        "logs/weights/{method}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        method=lambda wildcards: configured(wildcards.method, config),
        offline=config["offline"],
    script:
        "../scripts/jobs/fetch_weights.py"


rule require_data:
    """Fail if there is none, and say how to get it."""
    input:
        cohorts=cohort_tables,
        statuses=of_each_dataset("work/datasets/{dataset}/status.json"),
        key=key("require_data"),
    output:
        flag="work/{analysis}/has_data",
    log:
        "logs/{analysis}/require_data.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        analysis=analysis_of,
    script:
        "../scripts/jobs/require_data.py"


rule phantoms:
    """Generate the demo's images."""
    input:
        key=key("phantoms"),
    output:
        folder=directory("work/phantoms"),
    log:
        "logs/studies/demo/phantoms.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        seed=config["seed"],
    script:
        "../scripts/jobs/phantoms.py"


rule check_images:
    """Read and check every image of a study, and find its copies."""
    input:
        images=lambda wildcards: "work/phantoms" if wildcards.study == "demo" else [],
        weights=weights,
        key=key("check_images", listed_files),
    output:
        images="work/studies/{study}/images.csv",
        findings="work/studies/{study}/image_findings.json",
        understood="work/studies/{study}/understood.txt",
    log:
        "logs/studies/{study}/check_images.log",
    benchmark:
        "logs/studies/{study}/check_images.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=lambda wildcards, attempt: 2000 * attempt,
        runtime=lambda wildcards, attempt: 120 * attempt,
    params:
        study=lambda wildcards: STUDIES[wildcards.study].study,
    script:
        "../scripts/jobs/check_images.py"


rule find_patients:
    """Group a study's images by every trace of their patients. The features tell which traces hold."""
    input:
        cohorts=image_tables,
        findings="work/studies/{study}/image_findings.json",
        features=lambda wildcards: feature_shards(wildcards, ["texture"]),
        key=key("find_patients"),
    output:
        cohort="work/studies/{study}/cohort.csv",
        findings="work/studies/{study}/findings.json",
    log:
        "logs/studies/{study}/find_patients.log",
    benchmark:
        "logs/studies/{study}/find_patients.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=by_size(sizing.scoring_memory),
        runtime=by_size(sizing.scoring_minutes),
    params:
        analysis=analysis_of,
    script:
        "../scripts/jobs/find_patients.py"


rule contact_sheet:
    """Every image of a data set after preparation, to check by eye."""
    input:
        cohort="work/datasets/{dataset}/cohort.csv",
        key=key("contact_sheet", preparation_code),
    output:
        sheet=report(
            "results/datasets/{dataset}/contact_sheet.jpg", category="Data sets", labels={"data set": "{dataset}"}
        ),
        check="results/datasets/{dataset}/check.txt",
    log:
        "logs/datasets/{dataset}/contact_sheet.log",
    benchmark:
        "logs/datasets/{dataset}/contact_sheet.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: 1000 * attempt,
        runtime=lambda wildcards, attempt: 20 * attempt,
    script:
        "../scripts/jobs/contact_sheet.py"
