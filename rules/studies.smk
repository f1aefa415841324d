rule conclude:
    """Score a study, pick its winner and ask what else accounts for the score."""
    input:
        cohorts=cohort_tables,
        findings="work/studies/{study}/findings.json",
        features=feature_shards,
        predictions=prediction_blocks,
        key=key("conclude"),
    output:
        conclusion="work/studies/{study}/conclusion.json",
        scores=report("results/studies/{study}/scores.csv", category="{study}", labels={"result": "scores"}),
        audit=report("results/studies/{study}/audit.csv", category="{study}", labels={"result": "audit"}),
        predictions="results/studies/{study}/predictions.csv",
        samples="results/studies/{study}/samples.csv",
        differences="results/studies/{study}/differences.csv",
        subgroups="results/studies/{study}/subgroups.csv",
        described="results/studies/{study}/cohort.csv",
    log:
        "logs/studies/{study}/conclude.log",
    benchmark:
        "logs/studies/{study}/conclude.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=by_size(sizing.scoring_memory),
        runtime=by_size(sizing.scoring_minutes),
    params:
        analysis=analysis_of,
        test_looks=lambda wildcards: f"results/studies/{wildcards.study}/{TEST_LOOKS}",
    script:
        "../scripts/jobs/conclude.py"


rule explain:
    """Which features carry the result, and where in the images the evidence lies."""
    input:
        cohorts=cohort_tables,
        features=feature_shards,
        conclusion="work/studies/{study}/conclusion.json",
        key=key("explain"),
    output:
        explanation="work/studies/{study}/explanation.json",
        importance="results/studies/{study}/importance.csv",
    log:
        "logs/studies/{study}/explain.log",
    benchmark:
        "logs/studies/{study}/explain.tsv"
    priority: 1  # the report waits for it
    conda:
        ENVIRONMENT
    threads: lambda wildcards: sizing.explaining_threads(sizes(analysis_of(wildcards)))
    resources:
        mem_mb=by_size(sizing.scoring_memory),
        runtime=by_size(sizing.scoring_minutes),
    params:
        analysis=analysis_of,
    script:
        "../scripts/jobs/explain.py"


rule fit_model:
    """Refit the winner on all training images, and save it."""
    input:
        cohorts=cohort_tables,
        features=feature_shards,
        conclusion="work/studies/{study}/conclusion.json",
        key=key("fit_model"),
    output:
        model="results/studies/{study}/model.skops",
    log:
        "logs/studies/{study}/fit_model.log",
    benchmark:
        "logs/studies/{study}/fit_model.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=by_size(sizing.scoring_memory),
        runtime=by_size(sizing.scoring_minutes),
    params:
        analysis=analysis_of,
    script:
        "../scripts/jobs/fit_model.py"


rule feature_table:
    """The features as one table."""
    input:
        cohorts=cohort_tables,
        features=feature_shards,
        folds="work/studies/{study}/folds.csv",  # so that training gets the cores first
        key=key("feature_table"),
    output:
        table="results/studies/{study}/features.csv",
    log:
        "logs/studies/{study}/feature_table.log",
    benchmark:
        "logs/studies/{study}/feature_table.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=by_size(sizing.scoring_memory),
        runtime=by_size(sizing.scoring_minutes),
    params:
        analysis=analysis_of,
    script:
        "../scripts/jobs/feature_table.py"


rule study_report:
    """A study's own pages, and its part of the overall report."""
    input:
        cohorts=cohort_tables,
        findings="work/studies/{study}/findings.json",
        conclusion="work/studies/{study}/conclusion.json",
        explanation="work/studies/{study}/explanation.json",
        templates=TEMPLATES,
        key=key("study_report"),
    output:
        section="work/studies/{study}/report_section.json",
        text="work/studies/{study}/answer.txt",
        answer="results/studies/{study}/answer.json",
        report="results/studies/{study}/report.html",
        images="results/studies/{study}/images.html",
        charts=[
            report(f"results/studies/{{study}}/{name}.svg", category="{study}", labels={"result": name})
            for name in STUDY_CHARTS
        ],
    log:
        "logs/studies/{study}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        analysis=analysis_of,
    script:
        "../scripts/jobs/study_report.py"
