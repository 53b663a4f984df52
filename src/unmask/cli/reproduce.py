"""`unmask reproduce`: run the workflow outside a checkout."""

import os
import sys
from pathlib import Path

import click

from unmask.cli.project import lay_out


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("arguments", metavar="[SNAKEMAKE ARGUMENTS]...", nargs=-1, type=click.UNPROCESSED)
def reproduce(folder: Path, arguments: tuple[str, ...]) -> None:
    """Run the published studies in a folder of your choice.

    Lays the workflow, notebooks and configs into DIR, keeping every file that you changed,
    and runs Snakemake in it on all cores. Paths among the arguments are relative to DIR. The
    results are in DIR/results/<run>/; open report.html there.

    \b
    Examples:
      unmask reproduce study --configfile config/demo.yaml   small, offline
      unmask reproduce study --configfile config/nyc.yaml    New York City
      unmask reproduce study                                 all of Gowalla
      unmask reproduce study --dry-run                       run nothing
    """
    if differing := lay_out(folder):
        click.echo(
            f"Kept your version of {', '.join(differing)}. "
            "Delete a file to get the installed version of it.",
            err=True,
        )
    if data := os.environ.get("UNMASK_DATA"):
        os.environ["UNMASK_DATA"] = str(Path(data).expanduser().absolute())
    os.chdir(folder)
    # Snakemake takes this process over, and so gets its signals and gives its exit status.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *arguments])
