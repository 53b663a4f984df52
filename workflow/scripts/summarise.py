from unmask.workflow.logs import logged
from unmask.workflow.report import jobs

with logged(snakemake.log[0]):
    getattr(jobs, snakemake.rule)(snakemake)
