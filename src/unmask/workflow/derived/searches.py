"""The rows of the privacy table for the attacks that search, which are worth a job of their own."""

import pandas as pd

from unmask.experiments.datasets import by_dataset
from unmask.perturbation.attacks.registry import ATTACKS
from unmask.perturbation.privacy import privacy_table
from unmask.workflow.job import Job


def make(job: Job) -> pd.DataFrame:
    attacks = [name for name, attack in ATTACKS.items() if attack.searches]
    study, seed = job.config.perturbation, job.config.seed
    return by_dataset(
        job.make("tables"),
        lambda table: privacy_table(
            table.values, study, seed, table.columns, attacks, threads=job.threads
        ),
    )
