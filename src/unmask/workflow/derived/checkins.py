"""The city's check-ins, cut to its box."""

import logging
import tempfile
from pathlib import Path

from unmask.data.checkins import CheckIns, read_checkins
from unmask.data.download import fetch
from unmask.data.simulate import simulate_checkins, write_gowalla
from unmask.seeding import stream
from unmask.workflow.job import Job

logger = logging.getLogger(__name__)


def make(job: Job) -> CheckIns:
    city = job.config.city
    with tempfile.TemporaryDirectory() as scratch:
        if city.simulate:
            path = Path(scratch, "simulated.txt.gz")
            rng = stream(job.config.seed, "city")
            write_gowalla(simulate_checkins(city.box, **dict(city.simulate), rng=rng), path)
        else:
            path = city.file or fetch(city.download)
        checkins = read_checkins(path, city.box, city.read)
    logger.info(checkins.filters.to_string(index=False))
    return checkins
