# The two rules that the others are made from, with `use rule ... as ... with:`.


rule derive:
    """Template: save what `unmask.workflow.derived.<name>.make` returns."""
    log:
        log_of("derived"),
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        name=lambda wildcards, output: derived_name(output),
        sources=deriving_sources,
    script:
        "../scripts/derive.py"


rule run_notebook:
    """Template: execute `input.notebook` with the rule's config sections and inputs."""
    log:
        log_of("notebook"),
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        sources=notebook_sources,
    script:
        "../scripts/run_notebook.py"
