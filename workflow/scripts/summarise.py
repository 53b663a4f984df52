from unmask.report import jobs
from unmask.workflow.logs import logged

with logged(snakemake.log[0]):
    getattr(jobs, snakemake.rule)(snakemake)
