"""The tables and sentences of the notebook."""

from collections.abc import Callable, Iterator, Mapping

import pandas as pd

from unmask.claims.claim import Absent, Finding
from unmask.experiments.defences import claims
from unmask.experiments.defences.frontier import CONTROL, GROUPS, UNCHANGED, highest
from unmask.experiments.defences.tables import chance_of, risks
from unmask.location.defences import COSTS
from unmask.location.defences.settings import Defence, describe
from unmask.markdown import markdown_table

SHOWN = {"density": "Density", "hours": "Hours", "flows": "Flows", "radius": "Radius"}


def frontier_table(frontier: pd.DataFrame) -> str:
    found = frontier.pivot(index="defences", columns="scenario", values="accuracy")
    table = highest(frontier).join(found, on="defences").sort_values("overall")
    shares = table.reindex(columns=["sightings", "history", "overall", *SHOWN])
    cells = shares.map(lambda share: "" if pd.isna(share) else f"{share:.0%}")
    cells.insert(0, "name", [describe(Defence.parse(code)) for code in table["defences"]])
    header = ["Defence", "Found by sightings", "Found by history", "Mean cost", *SHOWN.values()]
    return (
        f"Each risk is measured on up to {frontier['assessed'].max():,} people or traces, against "
        "all candidates. The last four columns are some of the costs.\n\n"
        + markdown_table(header, cells.to_numpy().tolist())
    )


def frontier_findings(frontier: pd.DataFrame) -> str:
    unchanged = frontier.loc[frontier["kind"] == UNCHANGED, "accuracy"].max()
    questions = {
        f"Is a usual defence costing up to {claims.CHEAP:.0%} enough?": claims.no_cheap_defence,
        "What does the shuffle show?": claims.density_is_no_measure,
        "What do groups achieve?": claims.groups_are_cheapest,
    }
    lead = f"With no defence, the strongest attack finds {unchanged:.1%} of people.\n"
    return "\n".join([lead, *_answers(questions, frontier), *_groups_beside_shuffle(frontier)])


def _groups_beside_shuffle(frontier: pd.DataFrame) -> Iterator[str]:
    cheapest = frontier.sort_values("overall").drop_duplicates("kind").set_index("kind")
    if {GROUPS, CONTROL} <= set(cheapest.index):
        costs = cheapest.loc[[GROUPS, CONTROL], ["trip_lengths", "next_place", "flows", "overall"]]
        each = "; ".join(
            f"{COSTS[str(name)]}, {cost[GROUPS]:.0%} against {cost[CONTROL]:.0%}"
            for name, cost in costs.items()
        )
        yield f"- **Do groups lose less than the shuffle's false traces?** Their losses: {each}."


def protocol_table(table: pd.DataFrame) -> str:
    risk, k = risks(table), table["k"].iloc[0]
    rows = [
        [
            str(Defence(name=row["defence"], strength=row["strength"])),
            row["target"],
            f"{row['displacement_km']:.1f} km",
            *row[["density_error", "value", "located"]].map("{:.0%}".format),
        ]
        for _, row in risk[risk["defence"] != "none"].iterrows()
    ]
    header = "Defence", "Applied to", "Moved by", "Map error", f"User in top {k}", "True cell found"
    return (
        f"With no defence, {risk.loc[risk['defence'] == 'none', 'value'].max():.0%} of the traces "
        f"of {table['users'].iloc[0]} users have their user in the top {k}; chance is "
        f"{chance_of(table):.0%}. Only {table['repeats'].max()} repeats are used, "
        f"so this may differ from the headline figure.\n\n{markdown_table(header, rows)}"
    )


def protocol_findings(gains: pd.DataFrame) -> str:
    questions = {
        "Does noise on the training traces help?": claims.noise_protects_training,
        "Does it matter that the attacker knows the defence?": claims.awareness_matters,
    }
    return "\n".join(_answers(questions, gains)) or "This run's config leaves that defence out."


def _answers(
    questions: Mapping[str, Callable[[pd.DataFrame], Finding]], table: pd.DataFrame
) -> Iterator[str]:
    for question, rule in questions.items():
        try:
            yield f"- **{question}** {rule(table).measured}"
        except Absent:
            continue
