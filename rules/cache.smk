rule prune_cache:
    """Drop the cached features that this code and these libraries cannot use. With no output, it runs whenever asked."""
    log:
        "logs/prune_cache.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        cache_dir=config["cache_dir"],
    script:
        "../scripts/jobs/prune_cache.py"
