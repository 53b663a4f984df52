"""`unmask traces`: the de-anonymization study on a file of check-ins."""

from pathlib import Path
from typing import Any, get_args

import click

import unmask
from unmask.audit.traces.options import (
    LEADING_METHODS,
    MAX_USER_CELLS,
    TRACE_FILES,
    USER_CELLS_FOR_EVERY_METHOD,
    TraceSettings,
)
from unmask.cli.options import (
    check_outputs,
    comma_separated,
    file_and_folder,
    given,
    reading_and_running,
)
from unmask.cli.terminal import long_work
from unmask.location.defences import DEFENCES
from unmask.location.profiles import METHODS
from unmask.location.settings import MAX_GRID, MAX_USERS, Cuts, Target

DEFAULTS = TraceSettings()


@click.command(
    epilog=f"Limits: {MAX_GRID} cells a side, {MAX_USERS:,} users, "
    f"and {MAX_USER_CELLS:,} for users x cells."
)
@file_and_folder
@click.option(
    "--box",
    nargs=4,
    type=float,
    metavar="S W N E",
    show_default="the bulk of the data",
    help="The area to study, in degrees.",
)
@click.option("--grid", default=DEFAULTS.grid, metavar="N", help="Cells a side.")
@click.option(
    "--cuts",
    type=click.Choice(get_args(Cuts)),
    default=DEFAULTS.cuts,
    help="Cells of one size, or smaller where the data is dense.",
)
@click.option(
    "--users",
    type=int,
    metavar="N",
    show_default="everyone eligible",
    help="Study the N users with the most traces.",
)
@click.option(
    "--methods",
    metavar="A,B",
    callback=comma_separated,
    help=f"Any of {', '.join(METHODS)}. By default all, or {', '.join(LEADING_METHODS)} when "
    f"users x cells is above {USER_CELLS_FOR_EVERY_METHOD:,}.",
)
@click.option(
    "--repeats", default=DEFAULTS.repeats, metavar="N", help="Draws of what the attacker knows."
)
@click.option(
    "--deletion",
    default=DEFAULTS.deletion,
    metavar="P",
    help="Chance that a location of the attacker's known trace is deleted.",
)
@click.option(
    "--trace-length", default=DEFAULTS.trace_length, metavar="N", help="Locations in a trace."
)
@click.option(
    "--gap-minutes",
    default=float(DEFAULTS.gap_minutes),
    metavar="M",
    help="Keep a check-in if it comes more than this after the last one kept.",
)
@click.option(
    "--top",
    default=DEFAULTS.top,
    metavar="K",
    help="Guesses allowed in the verdict and in each user's risk; at most half the users.",
)
@click.option("--defence", type=click.Choice(list(DEFENCES)), help="Needs --strength.")
@click.option(
    "--strength",
    type=float,
    metavar="X",
    help=" ".join(f"For {name}: {entry.strength}." for name, entry in DEFENCES.items()),
)
@click.option(
    "--defend",
    type=click.Choice(get_args(Target)),
    show_default="release",
    help="The traces that the defence is applied to.",
)
@click.option("--user", metavar="COLUMN", help="Name of the column, or its position from 1.")
@click.option("--time", metavar="COLUMN", help="Likewise.")
@click.option("--latitude", metavar="COLUMN", help="Likewise.")
@click.option("--longitude", metavar="COLUMN", help="Likewise.")
@reading_and_running
def traces(file: Path, out: Path, overwrite: bool, threads: int | None, **options: Any) -> None:
    """Measure how often anonymised location traces can be linked to their users.

    FILE holds a user, a time, a latitude and a longitude in each row: CSV, TSV, gzip, Parquet or
    xlsx, or a Gowalla, Brightkite or Foursquare file as published. A user is eligible with two
    traces, which by default takes 20 check-ins. DIR gets report.html, deanonymization.csv and
    .png, and each user's risk in users.csv.

    \b
    Examples:
      unmask traces checkins.csv --out risk
      unmask traces checkins.csv --out noisy --defence laplace --strength 0.5
    """
    keys = {"defence": "name", "strength": "strength", "defend": "target"}
    defence = given({key: options.pop(option) for option, key in keys.items()})
    if defence and not {"name", "strength"} <= set(defence):
        raise click.UsageError("A defence needs both --defence and --strength.")
    options = given({**options, "defence": defence or None})
    TraceSettings.checked(options)
    check_outputs(file, out, TRACE_FILES, overwrite)
    with long_work():
        risk = unmask.trace_risk(file, threads=threads, **options)
    risk.save(out, overwrite)
    click.echo(f"{risk.verdict}\nReport: {out / TRACE_FILES[0]}")
