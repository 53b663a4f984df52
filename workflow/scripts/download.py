from pathlib import Path

from unmask.data.city import Download
from unmask.data.download import fetch
from unmask.workflow.logs import logged

with logged(snakemake.log[0]):
    download = Download(**snakemake.params.download)
    fetch(download)
    Path(snakemake.output.receipt).write_text(download.model_dump_json(indent=2), "utf-8")
