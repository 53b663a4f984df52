# From a public file, the user's own or the simulator to the check-ins inside the box.

from unmask.data.download import still_missing


onerror:
    # The first failed download stops the run, so the jobs alone would name only a few.
    tables = map(DOWNLOADS.get, CONFIG.perturbation.datasets)
    downloads = list(filter(None, [CONFIG.city.download, *tables]))
    tried = (each for each in downloads if Path(log_of(f"download/{each.file}")).exists())
    if any(not Path(receipt(each.file)).exists() for each in tried):
        print(still_missing(downloads), file=sys.stderr)


rule download:
    """Snakemake deletes outputs before a re-run, so the output is a receipt and never the file."""
    output:
        receipt=receipt("{file}"),
    log:
        log_of("download/{file}"),
    # Without a network, fail before any long job has started.
    priority: 100
    # A cluster's compute nodes often have no network.
    localrule: True
    conda:
        "../../environment.yml"
    resources:
        mem_mb=500,
        runtime=60,
    params:
        download=download_named,
    script:
        "../scripts/download.py"


use rule derive as cut_checkins with:
    input:
        city_source,
    output:
        product("checkins"),
    log:
        log_of("checkins"),
    params:
        config=sections("seed", "city"),
        stamp=own_file_stamp,
