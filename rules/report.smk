rule overview:
    """The report on what was asked for, and on what earlier runs made with the same settings."""
    input:
        sections=asked_sections,
        templates=TEMPLATES,
        key=key("overview", asked_sections),
    output:
        report=report("results/report.html", category="Report", labels={"result": "report"}),
        images="results/images.html",
        checked=update("work/report_checked.json"),
    log:
        "logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        covered=covered_sections,
    script:
        "../scripts/jobs/overview.py"


rule results_page:
    """The manual's page of results. Needs all the data."""
    input:
        sections=[f"work/{analysis.folder}/report_section.json" for analysis in PUBLIC],
        data=[f"work/{analysis.folder}/has_data" for analysis in PUBLIC],
        scores="results/comparison/scores.csv",
        heat_map="results/comparison/heat_map.png",
        templates=TEMPLATES,
        key=key("results_page"),
    output:
        page="docs/results.md",
        chart="docs/results.png",
        heat_map="docs/comparison.png",
    log:
        "logs/results_page.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/jobs/results_page.py"
