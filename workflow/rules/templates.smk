# The two rules that the others are made from, with `use rule ... as ... with:`.
#
# Their parameter `sources` is a fingerprint of the code that a job runs. Its function takes the
# job's files as **job, since Snakemake ignores changes in one that names `input` or `output`.

# Files of the user's that the config names as attackers of a sweep, say.
OWN_METHODS = [
    path
    for path in map(Path, re.findall(r'"([^"]+\.py)"', CONFIG.model_dump_json()))
    if path.is_file()
]


def derived_name(output):
    return Path(output[0]).relative_to(DERIVED).parts[0].removesuffix(".pickle")


def deriving_sources(wildcards, **job):
    name = derived_name(job["output"])
    return fingerprint(source_files([f"unmask.workflow.derived.{name}"]))


def notebook_sources(wildcards, **job):
    """With the notebook's content, since Snakemake misses one that is replaced by an older file."""
    return fingerprint(source_files(files=[Path(job["input"].notebook), *OWN_METHODS]))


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
