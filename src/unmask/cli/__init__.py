"""The `unmask` command. Each command imports its numerical libraries only when it runs."""

import click

from unmask.cli.protect import protect
from unmask.cli.reproduce import reproduce
from unmask.cli.table import table
from unmask.cli.terminal import Commands
from unmask.cli.traces import traces


@click.group(
    cls=Commands,
    commands=[traces, protect, table, reproduce],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="unmask")
def main() -> None:
    """Measure how much anonymised location traces and perturbed tables give away."""
