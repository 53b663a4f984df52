"""`unmask protect`: make a release of a file of locations that meets a target."""

import sys
from pathlib import Path
from typing import Any

import click

import unmask
from unmask.audit.protect.options import PROTECT_FILES, ProtectSettings
from unmask.cli.options import (
    INPUT_FILE,
    check_outputs,
    file_and_folder,
    given,
    location_columns,
    reading_and_running,
)
from unmask.cli.terminal import TOO_RISKY, finish, long_work
from unmask.location.defences import COSTS

DEFAULTS = ProtectSettings()


@click.command()
@file_and_folder
@click.option(
    "--max-risk",
    default=DEFAULTS.max_risk,
    metavar="SHARE",
    help="The share of people that any scenario may re-identify, as 0.1 for 10%.",
)
@click.option(
    "--cost",
    type=click.Choice(list(COSTS)),
    default=DEFAULTS.cost,
    help="What the release should lose least of.",
)
@click.option(
    "--known",
    type=INPUT_FILE,
    metavar="PAST",
    help="The attacker's own points, under the same user ids.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@location_columns
@reading_and_running
def protect(
    file: Path,
    out: Path,
    overwrite: bool,
    known: Path | None,
    as_json: bool,
    threads: int | None,
    **options: Any,
) -> None:
    """Make the most useful release of FILE that keeps re-identification under a target.

    FILE is as for `unmask traces`. DIR gets release.csv, which is the file to publish, key.csv,
    which must stay secret, frontier.csv and report.html. If nothing useful meets the target, there
    is no release and the exit status is 3. The release is drawn anew each time, whatever the seed.

    \b
    Examples:
      unmask protect checkins.csv --max-risk 0.1 --out protected
      unmask protect checkins.csv --max-risk 0.05 --cost flows --out protected
    """
    options = given(options)
    ProtectSettings.checked(options)
    check_outputs(file, out, PROTECT_FILES, overwrite, known)
    with long_work():
        result = unmask.protect(file, known=known, threads=threads, **options)
    finish(result, out, overwrite, as_json)
    if result.release is None:
        sys.exit(TOO_RISKY)
