"""The settings of the sweeps, and the trials of each."""

from typing import Literal, NamedTuple

import numpy as np

from unmask.experiments.sweeps.config import RiskSweep
from unmask.geography import Box
from unmask.location.fragments import Fragments, Population
from unmask.location.grid import Grid
from unmask.location.settings import Cuts, Protocol
from unmask.location.trials import Trial, draw_trials
from unmask.seeding import stream


class Setting(NamedTuple):
    deletion: float
    training_traces: int
    grid: int
    cuts: Cuts
    split: Literal["random", "earliest"]
    users: int
    chosen: Literal["most traces", "at random"]
    """How the users are taken from the eligible ones."""


class Plan(NamedTuple):
    sweeps: dict[str, list[Setting]]
    left_out: list[str]
    """The settings that the city is too small for, each with the reason."""


def plan_sweeps(population: Population, protocol: Protocol, sweep: RiskSweep) -> Plan:
    cohort = population.cohort
    eligible = cohort.users + population.others.users
    base = Setting(
        protocol.deletion, 1, protocol.grid, protocol.cuts, "random", cohort.users, "most traces"
    )
    # Every amount of training is tried on the same users: those who can spare the largest.
    able = {n: int(np.count_nonzero(cohort.counts > n)) for n in sorted(sweep.training_traces)}
    amounts = [n for n, users in able.items() if users >= max(2, cohort.users / 2)]
    trained = [base._replace(training_traces=n, users=able[amounts[-1]]) for n in amounts]
    sizes = [users for users in sorted(sweep.users) if users <= eligible]
    sweeps = {
        "deletion": [base._replace(deletion=chance) for chance in sorted(sweep.deletions)],
        "sporadic training": trained,
        "complete training": [setting._replace(deletion=0) for setting in trained],
        "split": [base, base._replace(split="earliest")],
        "regular grid": [base._replace(grid=side, cuts="regular") for side in sorted(sweep.grids)],
        "equal-frequency grid": [
            base._replace(grid=side, cuts="equal-frequency")
            for side in sorted(sweep.equal_frequency_grids)
        ],
        "users": [base._replace(users=users, chosen="at random") for users in sizes],
    }
    left_out = [
        f"{n} training traces, since only {able[n]} of {cohort.users} users have more"
        for n in able
        if n not in amounts
    ] + [f"{n:,} users, since {eligible:,} are eligible" for n in sweep.users if n not in sizes]
    return Plan({name: settings for name, settings in sweeps.items() if settings}, left_out)


def trials_of(
    setting: Setting, population: Population, box: Box, protocol: Protocol, seed: int
) -> list[Trial]:
    if setting.chosen == "most traces":
        cohort = population.cohort.of(slice(setting.users))
    else:
        everyone = _everyone(population)
        # One shuffle for every size, so that a larger sample holds the smaller ones.
        cohort = everyone.of(stream(seed, "users").permutation(everyone.users)[: setting.users])
    grid = Grid.cut(box, setting.grid, setting.cuts, population.cohort.points)
    protocol = protocol.but(deletion=setting.deletion)
    earliest = setting.split == "earliest"
    return draw_trials(cohort, grid, protocol, seed, setting.training_traces, earliest)


def _everyone(population: Population) -> Fragments:
    cohort, others = population.cohort, population.others
    return Fragments(
        cohort.ids.append(others.ids),
        np.concatenate([cohort.counts, others.counts]),
        np.concatenate([cohort.points, others.points]),
    )
