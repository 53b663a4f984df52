"""The repeats that every method sees: the grid, the training traces and their deletions."""

from unmask.location.grid import Grid
from unmask.location.trials import Trial, draw_trials
from unmask.workflow.job import Job


def make(job: Job) -> list[Trial]:
    protocol, cohort = job.config.protocol, job.product("population").cohort
    grid = Grid.cut(job.product("checkins").box, protocol.grid, protocol.cuts, cohort.points)
    return draw_trials(cohort, grid, protocol, job.config.seed)
