import os
import pickle
from pathlib import Path

from unmask.workflow.job import Job
from unmask.workflow.logs import logged

os.environ["POLARS_MAX_THREADS"] = str(snakemake.threads)

with logged(snakemake.log[0]):
    target = Path(snakemake.output[0])
    job = Job(snakemake.params.config, dict(snakemake.input.items()), snakemake.threads)
    content = pickle.dumps(job.make(snakemake.params.name))
    # It holds people's ids and places.
    target.touch(mode=0o600)
    target.write_bytes(content)
