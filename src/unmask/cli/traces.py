"""`unmask traces`: the risk of a file of locations, or of a release made from it."""

from pathlib import Path
from typing import Any, get_args

import click

import unmask
from unmask.audit.traces.options import (
    DEFAULT_MOST_USERS,
    MAX_USER_CELLS,
    TRACE_FILES,
    TraceSettings,
)
from unmask.cli.options import (
    INPUT_FILE,
    check_outputs,
    comma_separated,
    file_and_folder,
    given,
    json_and_threshold,
    location_columns,
    reading_and_running,
)
from unmask.cli.terminal import finish, long_work
from unmask.location.defences import DEFENCES
from unmask.location.profiles import METHODS
from unmask.location.settings import MAX_GRID, MAX_USERS, Cuts, Target

DEFAULTS = TraceSettings()


@click.command(
    epilog=f"Limits of fragments: {MAX_GRID} cells a side, {MAX_USERS:,} users, "
    f"and {MAX_USER_CELLS:,} for users x cells."
)
@file_and_folder
@click.option(
    "--release", type=INPUT_FILE, metavar="FILE2", help="What would be published, in place of FILE."
)
@click.option(
    "--key",
    type=INPUT_FILE,
    metavar="KEY",
    help="Whose each released trace is: the columns trace and user.",
)
@click.option(
    "--known",
    type=INPUT_FILE,
    metavar="PAST",
    help="The attacker's points from another period, under the same user ids.",
)
@json_and_threshold
@click.option(
    "--defence",
    "defences",
    metavar="NAME",
    multiple=True,
    help=f"Any of {', '.join(DEFENCES)}. May be repeated; they apply in that order. "
    "round:500,drop-times is short for two with their strengths.",
)
@click.option(
    "--strength",
    "strengths",
    type=float,
    metavar="X",
    multiple=True,
    help="One for each defence that takes one. "
    + " ".join(f"For {name}: {it.strength}." for name, it in DEFENCES.items() if it.strength),
)
@click.option(
    "--defend",
    type=click.Choice(get_args(Target)),
    default="release",
    help="Apply the defences to the release, or to what the attacker knows.",
)
@location_columns
@click.option(
    "--box",
    nargs=4,
    type=float,
    metavar="S W N E",
    show_default="the busiest city",
    help="Fragments: the area, in degrees.",
)
@click.option("--grid", default=DEFAULTS.grid, metavar="N", help="Fragments: cells a side.")
@click.option(
    "--cuts",
    type=click.Choice(get_args(Cuts)),
    default=DEFAULTS.cuts,
    help="Fragments: cells of one size, or smaller where the data is dense.",
)
@click.option(
    "--users",
    type=int,
    metavar="N",
    show_default=f"everyone eligible, up to {DEFAULT_MOST_USERS:,}",
    help="Fragments: study the N users with the most traces.",
)
@click.option(
    "--methods",
    metavar="A,B",
    callback=comma_separated,
    default=",".join(DEFAULTS.methods),
    help=f"Fragments: any of {', '.join(METHODS)}, or the path of a .py file of your own.",
)
@click.option(
    "--repeats", default=DEFAULTS.repeats, metavar="N", help="Fragments: draws of the known trace."
)
@click.option(
    "--deletion",
    default=DEFAULTS.deletion,
    metavar="P",
    help="Fragments: the chance that a location of the attacker's known trace is deleted.",
)
@click.option(
    "--trace-length",
    default=DEFAULTS.trace_length,
    metavar="N",
    help="Fragments: locations in a trace.",
)
@click.option(
    "--gap-minutes",
    default=float(DEFAULTS.gap_minutes),
    metavar="M",
    help="Fragments: keep a check-in if it comes more than this after the last one kept.",
)
@click.option(
    "--top",
    default=DEFAULTS.top,
    metavar="K",
    help="Fragments: guesses allowed in the verdict and in top_k; at most half the users.",
)
@reading_and_running
def traces(
    file: Path,
    out: Path,
    overwrite: bool,
    as_json: bool,
    fail_above: float | None,
    threads: int | None,
    **options: Any,
) -> None:
    """Measure how often the people in location traces can be found, once their names are gone.

    FILE has a user and a place in each row, and may have a time. By default it is assessed as it
    stands, with pseudonyms for its ids. The attacker knows a few of a person's rows (sightings),
    or rows from another period (history). The scenario fragments is Murakami's protocol, on the
    busiest city. DIR gets report.html, scenarios.csv, and each person's risk in users.csv.

    \b
    Examples:
      unmask traces checkins.csv --out risk
      unmask traces checkins.csv --out noisy --defence laplace --strength 0.5
      unmask traces checkins.csv --release public.csv --key key.csv --out check
    """
    others = {name: options.pop(name) for name in ("release", "key", "known")}
    steps = _defences(*(options.pop(name) for name in ("defences", "strengths", "defend")))
    options = given({**options, "defence": steps})
    TraceSettings.checked(options)
    check_outputs(file, out, TRACE_FILES, overwrite, *others.values())
    with long_work():
        risk = unmask.trace_risk(file, threads=threads, **others, **options)
    finish(risk, out, overwrite, as_json, fail_above)


def _defences(texts: list[str], strengths: list[float], target: str) -> list[dict[str, Any]]:
    """The strengths go, in order, to those defences that need one and have none."""
    pairs = (step.strip().split(":", 1) for text in texts for step in text.split(","))
    steps: list[dict[str, Any]] = [
        dict(zip(("name", "strength"), pair, strict=False), target=target) for pair in pairs
    ]
    if any(step["name"] not in DEFENCES for step in steps):
        return steps
    waiting = [it for it in steps if DEFENCES[it["name"]].strength and "strength" not in it]
    if len(waiting) != len(strengths) or (target != "release" and not steps):
        plain = " and ".join(name for name, it in DEFENCES.items() if not it.strength)
        raise click.UsageError(
            f"A defence needs both --defence and --strength, once each; {plain} take no strength."
        )
    for step, strength in zip(waiting, strengths, strict=True):
        step["strength"] = strength
    return steps
