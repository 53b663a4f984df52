"""The tables of the perturbation study, coded as numbers. So quick that each job makes its own."""

from unmask.data.uci import LABEL, load_table
from unmask.perturbation.coding import CodedTable, code_table
from unmask.workflow.job import Job


def coded(name: str) -> CodedTable:
    return code_table(load_table(name), LABEL)


def make(job: Job) -> dict[str, CodedTable]:
    return {name: coded(name) for name in job.config.perturbation.datasets}
