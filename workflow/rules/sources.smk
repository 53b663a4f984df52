# The files that a run starts from.

from unmask.data.uci import DOWNLOADS


def receipt(file):
    """What a rule takes as input in order to `fetch` the download of this name."""
    return f"{DERIVED}/receipts/{file}.json"


def download_named(wildcards):
    downloads = filter(None, [CONFIG.city.download, *DOWNLOADS.values()])
    return next(each for each in downloads if each.file == wildcards.file).model_dump()


def city_source(wildcards):
    city = CONFIG.city
    return receipt(city.download.file) if city.download else city.file or []


def own_file_stamp(wildcards):
    """Snakemake alone would miss a file that is replaced by an older one."""
    file = CONFIG.city.file
    return file and file.exists() and (file.stat().st_size, file.stat().st_mtime_ns)
