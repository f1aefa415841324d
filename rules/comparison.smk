rule compare:
    """Score every method on every cohort, and each against texture."""
    input:
        cohorts=cohort_tables,
        predictions=prediction_blocks,
        timings=timings,
        weights=weights,
        key=key("compare"),
    output:
        scores=report("results/comparison/scores.csv", category="comparison", labels={"result": "scores"}),
        table="results/comparison/table.csv",
        latex="results/comparison/table.tex",
    log:
        "logs/comparison/scores.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        analysis=COMPARISON,
    script:
        "../scripts/jobs/compare.py"


rule comparison_figures:
    """The heat map, and accuracy against time."""
    input:
        scores="results/comparison/scores.csv",
        key=key("comparison_figures"),
    output:
        heat_map=[
            report("results/comparison/heat_map.png", category="comparison", labels={"result": "heat map"}),
            "results/comparison/heat_map.pdf",
        ],
        speed=[
            report("results/comparison/speed.png", category="comparison", labels={"result": "speed"}),
            "results/comparison/speed.pdf",
        ],
    log:
        "logs/comparison/figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/jobs/comparison_figures.py"


rule comparison_section:
    """The comparison's part of the report."""
    input:
        scores="results/comparison/scores.csv",
        heat_map="results/comparison/heat_map.png",
        speed="results/comparison/speed.png",
        weights=weights,
        cohorts=cohort_tables,
        statuses=of_each_dataset("work/datasets/{dataset}/status.json"),
        contact_sheets=of_each_dataset("results/datasets/{dataset}/contact_sheet.jpg"),
        checks=of_each_dataset("results/datasets/{dataset}/check.txt"),
        sources=RESOURCES / "sources.csv",
        templates=TEMPLATES,
        key=key("comparison_section"),
    output:
        section="work/comparison/report_section.json",
    log:
        "logs/comparison/section.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        analysis=COMPARISON,
        left_out={name: why for name in METHODS if (why := why_left_out(name, config))},
    script:
        "../scripts/jobs/comparison_section.py"
