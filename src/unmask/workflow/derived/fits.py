"""Every method fitted on every trial, once, for all the notebooks that need it."""

from unmask.location.study import Fits, fit_and_rank
from unmask.workflow.job import Job


def make(job: Job) -> Fits:
    return fit_and_rank(job.config.methods, job.product("trials"), job.config.models, job.threads)
