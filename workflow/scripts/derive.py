import os
import pickle
from pathlib import Path

from unmask.workflow.job import Job
from unmask.workflow.logs import logged

os.environ["POLARS_MAX_THREADS"] = str(snakemake.threads)

with logged(snakemake.log[0]):
    target = Path(snakemake.output[0])
    job = Job(snakemake.params.config, dict(snakemake.input.items()), snakemake.threads)
    target.write_bytes(pickle.dumps(job.make(target.stem)))
