# The files that a run starts from.

NEEDED = {}


def receipt(download):
    """What a rule takes as input in order to `fetch` this `Download`."""
    NEEDED[download.file] = download
    return f"{DERIVED}/receipts/{download.file}.json"


def receipts(wildcards):
    """Of every download that a rule of this run needs."""
    return list(map(receipt, NEEDED.values()))


def city_source(city):
    if city.download:
        return receipt(city.download)
    # Snakemake would take braces for wildcards. The stamp still notices a change.
    return city.file if city.file and not set("{}") & set(str(city.file)) else []


def own_file_stamp(wildcards):
    """Snakemake alone would miss a file that is replaced by an older one."""
    file = CONFIG.city.file
    return file and file.exists() and (file.stat().st_size, file.stat().st_mtime_ns)
