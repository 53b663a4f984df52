"""The utility table, which two notebooks use. It adds a table for regression to the run's."""

import pandas as pd

from unmask.data.uci import REGRESSION
from unmask.experiments.datasets import by_dataset
from unmask.perturbation.utility import utility_table
from unmask.workflow.derived.tables import coded
from unmask.workflow.job import Job

# The rotation is chosen anew in each fold, and a better one would change no invariant model.
CANDIDATES = 3


def make(job: Job) -> pd.DataFrame:
    study, seed = job.config.perturbation.but(candidates=CANDIDATES), job.config.seed
    return by_dataset(
        {**job.make("tables"), REGRESSION: coded(REGRESSION)},
        lambda table: utility_table(table.values, table.target, study, seed, threads=job.threads),
    )
