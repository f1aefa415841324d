rule claims:
    """Judge each of a paper's claims."""
    input:
        cohorts=cohort_tables,
        predictions=prediction_blocks,
        timings=timings,
        key=key("claims"),
    output:
        claims=report("results/papers/{paper}/claims.csv", category="{paper}", labels={"result": "claims"}),
        readings=report("results/papers/{paper}/readings.csv", category="{paper}", labels={"result": "readings"}),
    log:
        "logs/papers/{paper}/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        analysis=analysis_of,
    script:
        "../scripts/jobs/claims.py"


for analysis in PAPERS.values():

    rule:
        """The tables and figures, numbered as in the paper."""
        name:
            f"exhibits_{analysis.name}"
        input:
            cohorts=cohort_tables,
            predictions=prediction_blocks,
            timings=timings,
            literature=sorted(RESOURCES.glob(f"literature/{analysis.name}.csv")),
            key=key(f"exhibits_{analysis.name}", exhibit_code),
        output:
            tables=reported(exhibit_files(analysis, "table", "csv")),
            latex=exhibit_files(analysis, "table", "tex"),
            figures=reported(exhibit_files(analysis, "figure", "png")),
            pdf=exhibit_files(analysis, "figure", "pdf"),
        log:
            "logs/papers/{paper}/exhibits.log",
        wildcard_constraints:
            paper=analysis.name,
        localrule: True
        conda:
            ENVIRONMENT
        params:
            analysis=analysis_of,
        script:
            "../scripts/jobs/exhibits.py"


rule paper_section:
    """A paper's part of the report."""
    input:
        claims="results/papers/{paper}/claims.csv",
        readings="results/papers/{paper}/readings.csv",
        exhibits=shown_exhibits,
        cohorts=cohort_tables,
        statuses=of_each_dataset("work/datasets/{dataset}/status.json"),
        contact_sheets=of_each_dataset("results/datasets/{dataset}/contact_sheet.jpg"),
        checks=of_each_dataset("results/datasets/{dataset}/check.txt"),
        sources=RESOURCES / "sources.csv",
        templates=TEMPLATES,
        key=key("paper_section", exhibit_code),
    output:
        section="work/papers/{paper}/report_section.json",
    log:
        "logs/papers/{paper}/section.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        analysis=analysis_of,
    script:
        "../scripts/jobs/paper_section.py"
