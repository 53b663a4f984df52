"""`unmask table`: the risk of a file of records, or of its release."""

from pathlib import Path
from typing import Any

import click

import unmask
from unmask.audit.table.options import (
    FILES,
    MAX_COLUMNS,
    MAX_KNOWN,
    MAX_LABELS,
    MAX_SAMPLE,
    MAX_SIGMAS,
    WHAT_IF_FILES,
    TableSettings,
)
from unmask.cli.options import (
    INPUT_FILE,
    check_outputs,
    comma_separated,
    file_and_folder,
    given,
    json_and_threshold,
    reading_and_running,
)
from unmask.cli.terminal import finish, long_work
from unmask.perturbation.protocol import ROTATIONS

DEFAULTS = TableSettings()


@click.command(
    epilog=f"Limits: {MAX_KNOWN} known columns against a release. For the what-if, {MAX_COLUMNS} "
    f"columns beside the label, {MAX_LABELS} classes, {MAX_SIGMAS} sigmas, and a sample of "
    f"{MAX_SAMPLE:,} rows."
)
@file_and_folder
@click.option(
    "--known-columns",
    metavar="A,B",
    callback=comma_separated,
    help="What the attacker knows of a person. Without it, the most telling sets are searched "
    "for; against a release, every column but the label is known.",
)
@click.option("--release", metavar="FILE2", type=INPUT_FILE, help="What would be published.")
@click.option("--id", metavar="COLUMN", help="Pairs the rows of FILE and FILE2. No attack sees it.")
@click.option(
    "--paired-rows",
    default=DEFAULTS.paired_rows,
    metavar="N",
    help="People whose released rows the best-informed attacker already knows.",
)
@click.option(
    "--label",
    metavar="COLUMN",
    help="The sensitive column, which models predict: a name, or a position from 1. Without "
    "--release, it adds the what-if.",
)
@click.option(
    "--drop", metavar="COLUMN", multiple=True, help="A column to leave out; may be repeated."
)
@click.option(
    "--text",
    metavar="A,B",
    callback=comma_separated,
    help="Columns to keep as text, whatever they look like.",
)
@json_and_threshold
@click.option(
    "--sample", default=DEFAULTS.sample, metavar="N", help="Rows for the models and the what-if."
)
@click.option(
    "--sigmas",
    metavar="A,B",
    default=",".join(f"{sigma:g}" for sigma in DEFAULTS.sigmas),
    callback=comma_separated,
    help="What-if: levels of noise, in standard deviations of a column.",
)
@click.option(
    "--sigma", default=DEFAULTS.sigma, metavar="X", help="What-if: the level of its verdict."
)
@click.option(
    "--rotation",
    type=click.Choice(ROTATIONS),
    default=DEFAULTS.rotation,
    help="What-if: how the rotation is chosen.",
)
@click.option(
    "--repeats", default=DEFAULTS.repeats, metavar="N", help="What-if: releases at each level."
)
@reading_and_running
def table(
    file: Path,
    out: Path,
    overwrite: bool,
    release: Path | None,
    label: str | None,
    as_json: bool,
    fail_above: float | None,
    threads: int | None,
    **options: Any,
) -> None:
    """Measure how many people of a table can be found in it, or in its release.

    FILE holds one person in each row: CSV, TSV, Parquet, xlsx and more. DIR gets report.html,
    which holds no row, its tables and figures, and riskiest.csv, which is for you only. The what-if
    shows what a rotated and noisy version would give away.

    \b
    Examples:
      unmask table patients.csv --out risk
      unmask table patients.csv --known-columns age,sex,zip --label diagnosis --out risk
      unmask table patients.csv --release public.csv --id patient --out risk --fail-above 0.1
    """
    options = given(options)
    TableSettings.checked(options)
    with_label = ("utility.csv",) if release else WHAT_IF_FILES
    check_outputs(file, out, FILES + with_label * (label is not None), overwrite, release)
    with long_work():
        risk = unmask.table_risk(file, label, release=release, threads=threads, **options)
    finish(risk, out, overwrite, as_json, fail_above)
