"""The city's check-ins, cut to its box."""

import tempfile
from pathlib import Path

from unmask.data.checkins import CheckIns, read_checkins
from unmask.data.simulate import simulate_checkins, write_gowalla
from unmask.seeding import stream
from unmask.workflow.job import Job


def make(job: Job) -> CheckIns:
    city = job.config.city
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "simulated.txt.gz")
        rng = stream(job.config.seed, "city")
        write_gowalla(simulate_checkins(city.box, **dict(city.simulate), rng=rng), path)
        return read_checkins(path, city.box)
