"""Each person's highest risk, and its reason."""

from dataclasses import replace

import numpy as np
import pandas as pd

from unmask.arrays import Bools, Floats
from unmask.audit.traces.fragments import USER_COLUMNS, FragmentRisk
from unmask.audit.traces.ladder import knows
from unmask.audit.traces.releases import SCENARIO_KEY, first_guesses
from unmask.data.checkins import with_integer_users
from unmask.location.linkage import Assessment, Dataset, worst_case
from unmask.location.linkage.cells import HOUR, cells, combine
from unmask.location.traces import Traces
from unmask.scoring.ranking import NOBODY

SIGHTING_METRES = 100
WORST_CASES = {
    "worst_case_1": "their rarest place",
    "worst_case_2": "their rarest pair of places",
    "worst_case_timed_1": "their rarest place and hour",
    "worst_case_timed_2": "their rarest pair of places and hours",
}
NOT_SAMPLED = "not in the sample that was attacked"


def worst_cases(data: Dataset) -> pd.DataFrame:
    """For each person, over all their released points, and knowing these as they are released."""
    owner, people = data.key.owner, data.key.people
    # Released people who are not in the original are part of the crowd.
    person = np.where(owner == NOBODY, people + np.arange(len(owner)), owner)
    traces = data.release
    if not np.array_equal(person, np.arange(people)):
        traces, _ = traces.regroup(person[traces.trace], max(people, person.max() + 1))
    risks: list[Floats] = [worst_case(traces, points) for points in (1, 2)]
    if traces.times is not None:
        risks += [worst_case(_by_place_and_hour(traces), points) for points in (1, 2)]
    table = pd.DataFrame(dict(zip(WORST_CASES, risks, strict=False)))
    return table.head(people).reindex(columns=list(WORST_CASES))


def risk_by_person(
    data: Dataset,
    found: Assessment,
    fragments: FragmentRisk | None,
    identifiers: dict[str, Bools],
    rows: pd.Series,
    exact: bool,
) -> pd.DataFrame:
    """Everyone, highest risk first. `rows` counts their rows in the original.

    If the release is `exact`, true sightings match it, so the worst cases count as risks.
    """
    worst = worst_cases(data)
    # Each scenario has one attacker: the best attack for each person would need the key.
    chosen = first_guesses(found.table)[[*SCENARIO_KEY, "attack"]]
    chosen["reason"] = [
        f"{row.scenario}: {knows(row, data.known is not None)}" for row in chosen.itertuples()
    ]
    risks = [chosen.merge(found.risks)[["person", "risk", "reason"]]]
    attacked = np.isin(
        np.arange(len(worst)), found.risks.query("scenario == 'sightings'")["person"]
    )
    for name, reason in WORST_CASES.items() if exact else ():
        cases = {"person": worst.index, "risk": worst[name], "reason": f"sightings: {reason}"}
        risks.append(pd.DataFrame(cases))
    for name, named in identifiers.items():
        person = pd.DataFrame({"person": np.flatnonzero(named)})
        risks.insert(0, person.assign(risk=1.0, reason=f"identifier: their {name!r}"))
    old = pd.DataFrame(columns=USER_COLUMNS, dtype=float).astype({"user": str, "attack": str})
    if fragments:
        old = fragments.users
        cases = {"person": data.users.get_indexer(pd.Index(old["user"])), "risk": old["top_1"]}
        risks.append(pd.DataFrame(cases).assign(reason="fragments: a few grid cells of a person"))
    every = pd.concat(risks, ignore_index=True).dropna().round(12)
    highest = every.loc[every.groupby("person")["risk"].idxmax()].set_index("person")
    table = pd.DataFrame({"user": data.users}).join([highest, worst])
    table.insert(3, "rows", table["user"].map(rows))
    table.loc[table["risk"] == 0, "reason"] = "not found in these draws"
    # For someone who was not attacked, a low figure would be an all-clear that nothing measured.
    unmeasured = ~attacked & ~(table["risk"] == 1)
    timed = exact and data.release.times is not None
    table.loc[unmeasured, "reason"] = f"at least this; {NOT_SAMPLED}" if timed else NOT_SAMPLED
    table.loc[unmeasured & (not timed), "risk"] = np.nan
    table = with_integer_users(table.merge(old, how="left")).astype(
        {"traces": "Int64", "k": "Int64"}
    )
    order = ["risk", "top_1", "top_k", "user"]
    return table.sort_values(order, ascending=[False, False, False, True], ignore_index=True)


def _by_place_and_hour(traces: Traces) -> Traces:
    place = traces.places
    if traces.coordinates is not None:
        place = cells(traces.coordinates, SIGHTING_METRES)
    assert place is not None
    assert traces.times is not None
    return replace(traces, coordinates=None, places=combine(place, traces.times // HOUR))
