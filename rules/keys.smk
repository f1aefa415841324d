rule key:
    """Every other rule has a key as input, which is rewritten when its code, its params or its images have changed."""
    input:
        clock=key.when_changed,
    output:
        key="work/keys/{key}.key",
    log:
        "logs/keys/{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        digest=key.digest,
    shell:
        "echo {params.digest} >{output.key}"
