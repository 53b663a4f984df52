"""The traces of every eligible user."""

import logging

from unmask.location.fragments import Population, cut_fragments
from unmask.workflow.job import Job

logger = logging.getLogger(__name__)


def make(job: Job) -> Population:
    protocol = job.config.protocol
    population = cut_fragments(job.product("checkins").rows, protocol)
    logger.info(population.filters.to_string(index=False))
    if protocol.users and population.cohort.users < protocol.users:
        logger.warning(
            "Only %d users are eligible, not %d; the study runs on those.",
            population.cohort.users,
            protocol.users,
        )
    return population
