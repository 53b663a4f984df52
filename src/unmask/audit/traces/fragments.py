"""The scenario `fragments`: Murakami's protocol on the busiest city of a file."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import cpu_count

from unmask.arrays import Floats
from unmask.audit.traces.coverage import coverage_cautions
from unmask.audit.traces.options import DEFAULT_MOST_USERS, MAX_USER_CELLS, TraceSettings
from unmask.data.checkins import with_integer_users
from unmask.data.extent import busiest_city
from unmask.errors import UnmaskError
from unmask.geography import Box
from unmask.location.defences.apply import defended_evidence, unfit_for_fragments
from unmask.location.fragments import Fragments, cut_fragments
from unmask.location.grid import Grid
from unmask.location.profiles import is_attack
from unmask.location.study import accuracy_table, evaluate
from unmask.location.trials import Trial, draw_trials
from unmask.parallel import parallel_map
from unmask.scoring.ranking import Ranks
from unmask.scoring.strongest import strongest

logger = logging.getLogger(__name__)

# Each thread holds a model, so by default large studies use fewer threads: about 1 GB of models.
USER_CELLS_AT_ONCE = 64_000_000
USER_COLUMNS = ["user", "traces", "top_1", "chance_1", "k", "top_k", "chance_k", "attack"]


@dataclass(frozen=True, eq=False)
class Plan:
    """Who is studied, and on what grid."""

    cohort: Fragments
    grid: Grid
    filters: pd.DataFrame
    cautions: list[str]


@dataclass(frozen=True, eq=False)
class FragmentRisk:
    plan: Plan
    top: int
    strongest: str
    accuracy: pd.DataFrame
    users: pd.DataFrame

    def scenario_rows(self) -> pd.DataFrame:
        """For `scenarios.csv`, which holds attacks only."""
        cohort = self.plan.cohort
        attacks = [method for method in self.accuracy["method"].unique() if is_attack(method)]
        rows = pd.MultiIndex.from_product([attacks, sorted({1, 10, self.top})]).to_frame(
            index=False, name=["attack", "k"]
        )
        capped = rows.assign(k=rows["k"].clip(upper=cohort.users))
        found = capped.merge(self.accuracy.rename(columns={"method": "attack"}), how="left")
        return found.assign(
            scenario="fragments",
            points="all",
            timed=False,
            k=rows["k"],
            chance=capped["k"] / cohort.users,
            assessed=len(cohort.points) - cohort.users,
        )


def check_size(users: int, settings: TraceSettings) -> None:
    if users * settings.grid**2 > MAX_USER_CELLS:
        raise UnmaskError(
            f"{users:,} users on a {settings.grid} x {settings.grid} grid pass the limit of "
            f"{MAX_USER_CELLS:,} for users x cells. Choose a coarser grid, or at most "
            f"{MAX_USER_CELLS // settings.grid**2:,} users."
        )


def city_of(rows: pd.DataFrame, box: Box | None) -> tuple[pd.DataFrame, Box]:
    """The rows in the box, which is by default that of the busiest city."""
    box = box or busiest_city(rows)
    inside = rows["latitude"].between(box.south, box.north, "left")
    inside &= rows["longitude"].between(box.west, box.east, "left")
    if not inside.any():
        raise UnmaskError(
            f"None of the {len(rows):,} rows is inside the box. "
            "Give it as south, west, north, east, with a minus for west and south."
        )
    return rows[inside], box


def plan_fragments(city: pd.DataFrame, box: Box, settings: TraceSettings) -> Plan | str:
    """Or the reason why the scenario cannot run."""
    if "pseudonym" in city:
        return "The file has its own pseudonyms, and Murakami's protocol would replace them."
    if reason := unfit_for_fragments(settings.defence):
        return f"The defence {reason}."
    protocol = settings.but(users=settings.users or DEFAULT_MOST_USERS)
    if "time" not in city:
        city = city.assign(time=np.arange(len(city)).astype("datetime64[ms]"))
        protocol = protocol.but(gap_minutes=0)
    try:
        population = cut_fragments(with_integer_users(city), protocol)
    except UnmaskError:
        apart = f" more than {gap:g} minutes apart" if (gap := protocol.gap_minutes) else ""
        return (
            f"Fewer than two people in the {'box' if settings.box else 'busiest city'} have "
            f"{2 * protocol.trace_length} rows{apart}."
        )
    cohort = population.cohort
    grid = Grid.cut(box, settings.grid, settings.cuts, cohort.points)
    cautions = coverage_cautions(cohort, grid, settings)
    if population.others.users and not settings.users:
        cautions.append(
            f"Of {cohort.users + population.others.users:,} eligible users, the {cohort.users:,} "
            "with the most traces were taken. Set the number of users for more."
        )
    inside = {"step": "inside the box", "rows": len(city), "users": city["user"].nunique()}
    return Plan(cohort, grid, pd.concat([pd.DataFrame([inside]), population.filters]), cautions)


def attack_fragments(plan: Plan, settings: TraceSettings, threads: int | None) -> FragmentRisk:
    cohort, grid, methods = plan.cohort, plan.grid, settings.methods
    at_once = max(2, USER_CELLS_AT_ONCE // (cohort.users * grid.regions))
    box = " ".join(f"{edge:.7g}" for edge in grid.box)
    message = "Running %s on fragments of %s users, in the box %s."
    logger.info(message, ", ".join(methods), f"{cohort.users:,}", box)

    def run(task: tuple[Trial, str]) -> Ranks:
        trial, method = task
        return evaluate(method, trial, settings.models, defended_evidence(trial, settings.defence))

    # Trial by trial, so that the bar moves evenly and one method runs while another compiles.
    trials = draw_trials(cohort, grid, settings, settings.seed)
    tasks = [(trial, method) for trial in trials for method in methods]
    done = parallel_map(run, tasks, threads or min(cpu_count(), at_once), "Fragments")
    ranks = {method: done[place :: len(methods)] for place, method in enumerate(methods)}

    top = min(settings.top, cohort.users // 2)
    accuracy = accuracy_table(ranks)
    at = {k: rows["accuracy"].to_numpy() for k, rows in accuracy.groupby("k") if k in (1, top)}
    # In a small cohort several attacks reach 100% at the top K; the first guess then decides.
    shares = pd.DataFrame({"attack": methods, "top": at[top], "first": at[1]})
    (best,) = strongest(shares, measures=["top", "first"], is_attack=is_attack)["attack"]
    return FragmentRisk(plan, top, best, accuracy, _by_user(cohort, ranks[best], top, best))


def _by_user(cohort: Fragments, repeats: Sequence[Ranks], k: int, attack: str) -> pd.DataFrame:
    """The share of each user's test traces that name them first, and among `k`."""
    owner = np.concatenate([ranks.owner for ranks in repeats])

    def share(top: int) -> Floats:
        hits = np.concatenate([ranks.hits(top) for ranks in repeats])
        return np.asarray(np.bincount(owner, hits) / np.bincount(owner)).round(12)

    users = cohort.users
    columns = (
        cohort.ids.astype(str),
        cohort.counts,
        share(1),
        1 / users,
        k,
        share(k),
        k / users,
        attack,
    )
    return pd.DataFrame(dict(zip(USER_COLUMNS, columns, strict=True)))
