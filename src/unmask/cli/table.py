"""`unmask table`: the perturbation study on a file of records."""

from pathlib import Path
from typing import Any

import click

import unmask
from unmask.audit.table.options import (
    MAX_COLUMNS,
    MAX_LABELS,
    MAX_SAMPLE,
    MAX_SIGMAS,
    TABLE_FILES,
    TableSettings,
)
from unmask.cli.options import (
    check_outputs,
    comma_separated,
    file_and_folder,
    given,
    reading_and_running,
)
from unmask.cli.terminal import long_work
from unmask.perturbation.protocol import ROTATIONS

DEFAULTS = TableSettings()


@click.command(
    epilog=f"Limits: {MAX_COLUMNS} columns beside the label, {MAX_LABELS} classes, "
    f"{MAX_SIGMAS} sigmas, and a sample of {MAX_SAMPLE:,} rows."
)
@click.option(
    "--label",
    metavar="COLUMN",
    required=True,
    help="The classes or numbers that models predict: a name, or a position from 1.",
)
@file_and_folder
@click.option(
    "--drop", metavar="COLUMN", multiple=True, help="A column to leave out; may be repeated."
)
@click.option(
    "--sigmas",
    metavar="A,B",
    default=",".join(f"{sigma:g}" for sigma in DEFAULTS.sigmas),
    callback=comma_separated,
    help="Levels of noise, in standard deviations of a column.",
)
@click.option(
    "--sigma", default=DEFAULTS.sigma, metavar="X", help="The level that the verdict is about."
)
@click.option(
    "--rotation",
    type=click.Choice(ROTATIONS),
    default=DEFAULTS.rotation,
    help="How the rotation is chosen.",
)
@click.option("--repeats", default=DEFAULTS.repeats, metavar="N", help="Releases at each level.")
@click.option(
    "--sample", default=DEFAULTS.sample, metavar="N", help="Study at most this many random rows."
)
@reading_and_running
def table(
    file: Path, label: str, out: Path, overwrite: bool, threads: int | None, **options: Any
) -> None:
    """Measure what a rotated and noisy table gives away, and what it is still good for.

    FILE holds one record in each row, with numeric or nominal columns that may have gaps: CSV,
    TSV, gzip, Parquet or xlsx. DIR gets report.html, with its tables and figures. It gets no
    perturbed data, since the attacks in the report can break such data.

    \b
    Examples:
      unmask table patients.csv --label diagnosis --out risk
      unmask table houses.xlsx --label price --drop address --sigma 0.3 --out risk
    """
    options = given(options)
    TableSettings.checked(options)
    check_outputs(file, out, TABLE_FILES, overwrite)
    with long_work():
        risk = unmask.table_risk(file, label, threads=threads, **options)
    risk.save(out, overwrite)
    click.echo(f"{risk.verdict}\nReport: {out / TABLE_FILES[0]}")
