rule simulate:
    """Put simulated cohorts of one kind through the whole headline procedure."""
    input:
        key=key("simulate"),
    output:
        rates="work/simulation/{case}.csv",
    log:
        "logs/simulation/{case}.log",
    benchmark:
        "logs/simulation/{case}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: 1000 * attempt,
        runtime=lambda wildcards, attempt: 120 * attempt,
    params:
        case=lambda wildcards: CASES[wildcards.case],
        settings=SETTINGS,
    script:
        "../scripts/jobs/simulate.py"


rule simulation:
    """How often the headline claims a signal, and how often its interval holds the truth."""
    input:
        cases=expand("work/simulation/{case}.csv", case=CASES),
        key=key("simulation"),
    output:
        table=report("results/simulation.csv", category="Simulation", labels={"result": "error rates"}),
    log:
        "logs/simulation/table.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/jobs/simulation.py"
