from pathlib import Path

from unmask.data.download import fetch
from unmask.data.settings import Download
from unmask.workflow.logs import logged

with logged(snakemake.log[0]):
    download = Download(**snakemake.params.download)
    fetch(download)
    Path(snakemake.output.receipt).write_text(download.model_dump_json(indent=2), "utf-8")
