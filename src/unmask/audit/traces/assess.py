"""The audit of a file of locations, from its inputs to its result."""

import logging
from typing import Any

import pandas as pd

from unmask.audit.output import files_among
from unmask.audit.traces.fragments import (
    Plan,
    attack_fragments,
    check_size,
    city_of,
    plan_fragments,
)
from unmask.audit.traces.identifiers import find_identifiers
from unmask.audit.traces.inputs import read_inputs
from unmask.audit.traces.ladder import ladder_rows
from unmask.audit.traces.options import TraceSettings
from unmask.audit.traces.people import risk_by_person
from unmask.audit.traces.releases import Release, compare
from unmask.audit.traces.result import TraceRisk
from unmask.audit.traces.wording import Story
from unmask.data.formats import Input
from unmask.errors import UnmaskError
from unmask.location.grid import Grid
from unmask.location.linkage import SCENARIOS
from unmask.parallel import check_threads

logger = logging.getLogger(__name__)


def trace_risk(
    checkins: Input,
    *,
    release: Input | None = None,
    key: Input | None = None,
    known: Input | None = None,
    threads: int | None = None,
    **options: Any,
) -> TraceRisk:
    """How often an attacker finds the people of `checkins` in what would be published.

    That is `checkins` with pseudonyms for its ids, or else `release`, whose traces the `key`
    (trace, user) or its user column gives to people. `known` holds the attacker's points from
    another period. Each is a data frame or a file. The `options` are the fields of
    `TraceSettings`, such as `pseudonym`, `place` and `defence`. `threads` changes no result.
    """
    settings = TraceSettings.checked({name: it for name, it in options.items() if it is not None})
    check_threads(threads)
    check_size(settings.users or 0, settings)
    inputs = read_inputs(checkins, settings, release, key, known)
    rows, seed = inputs.original.rows, settings.seed
    plan, grid = _plan(rows, settings, release is not None)

    logger.info("Running sightings and history on %s people.", f"{len(inputs.given.users):,}")
    audited = Release(inputs.given).defended(settings.defence, seed, grid)
    found = audited.attack(seed, threads)
    if found.table.empty:
        raise UnmaskError(f"No scenario can run. {next(iter(found.skipped.values()))}")
    changed, comparison = release is not None or bool(settings.defence), None
    if changed:
        logger.info("Comparing with the unchanged file and a shuffled control.")
        shown = {(it.scenario, it.points, it.timed) for it in ladder_rows(found.table).itertuples()}
        # The unchanged file's highest risk may lie in a scenario that cannot run on the release.
        shown |= {("sightings", "4", True), ("sightings", "4", False)}
        wanted = [it for it in SCENARIOS if (it.scenario, str(it.points), it.timed) in shown]
        comparison = compare(audited, found, Release(inputs.unchanged), wanted, seed, threads)

    fragments = attack_fragments(plan, settings, threads) if isinstance(plan, Plan) else None
    tables = [found.table, *([fragments.scenario_rows()] if fragments else [])]
    filters = [inputs.original.filters, *([fragments.plan.filters] if fragments else [])]
    exact = not changed and "pseudonym" not in rows
    named, counts = find_identifiers(audited.data), rows["user"].value_counts()
    users = risk_by_person(audited.data, found, fragments, named, counts, exact)
    if inputs.doubts:
        users.loc[users["risk"] < 1, "reason"] = "at least this; see the verdict's doubts"
    scenarios = pd.concat(tables, ignore_index=True)
    story = Story(inputs, audited.data, settings, found, plan, fragments, comparison)
    if fragments:
        cohort = fragments.plan.cohort
        settings = settings.but(box=fragments.plan.grid.box, top=fragments.top, users=cohort.users)
    return TraceRisk(
        inputs=files_among(checkins, release, key, known),
        settings=settings,
        scenarios=scenarios,
        users=users,
        comparison=comparison,
        filters=pd.concat(filters, ignore_index=True),
        fragments=fragments,
        summary=story.verdict(scenarios, named),
        drivers=story.drivers(scenarios, users),
        advice=story.advice(scenarios),
    )


def _plan(
    rows: pd.DataFrame, settings: TraceSettings, released: bool
) -> tuple[Plan | str, Grid | None]:
    """The plan of `fragments` or why there is none, and the grid whose cells `merge` joins."""
    if "latitude" not in rows:
        return "There are no coordinates to lay a grid over.", None
    city, box = city_of(rows, settings.box)
    plan: Plan | str = "Murakami's protocol makes a release of its own, so it cannot judge yours."
    if not released:
        plan = plan_fragments(city, box, settings)
    if isinstance(plan, Plan):
        return plan, plan.grid
    points = city[["latitude", "longitude"]].to_numpy()
    return plan, Grid.cut(box, settings.grid, settings.cuts, points)
