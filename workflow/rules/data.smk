# From a public file, the user's own or the simulator to the check-ins inside the box.

from unmask.data.download import still_missing


onerror:
    # The first failed download stops the run, so the jobs alone would name only a few.
    tried = (each for each in NEEDED.values() if Path(log_of(f"download/{each.file}")).exists())
    if any(not Path(receipt(each)).exists() for each in tried):
        print(still_missing(NEEDED.values()), file=sys.stderr)


rule download:
    """Snakemake deletes outputs before a re-run, so the output is a receipt and never the file."""
    output:
        receipt=f"{DERIVED}/receipts/{{file}}.json",
    log:
        log_of("download/{file}"),
    # Without a network, fail before any long job has started.
    priority: 100
    # A cluster's compute nodes often have no network.
    localrule: True
    resources:
        mem_mb=500,
        runtime=60,
    params:
        download=lambda wildcards: NEEDED[wildcards.file].model_dump(),
    script:
        "../scripts/download.py"


use rule derive as cut_checkins with:
    input:
        city_source(CONFIG.city),
    output:
        product("checkins"),
    log:
        log_of("checkins"),
    params:
        config=sections("seed", "city"),
        stamp=own_file_stamp,
