"""What the audits' commands share: the file, the folder, the verdict and how to read."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

import click

from unmask.audit.output import check_destination, files_among
from unmask.data.options import TimeUnit

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def file_and_folder[Command: Callable[..., None]](command: Command) -> Command:
    return _with(
        command,
        click.argument("file", type=INPUT_FILE),
        click.option(
            "--out",
            metavar="DIR",
            required=True,
            type=click.Path(file_okay=False, readable=False, path_type=Path),
            help="Folder for the report, tables and figures.",
        ),
        click.option("--overwrite", is_flag=True, help="Replace earlier results in DIR."),
    )


def json_and_threshold[Command: Callable[..., None]](command: Command) -> Command:
    return _with(
        command,
        click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON."),
        click.option(
            "--fail-above",
            type=float,
            metavar="SHARE",
            callback=_share,
            help="Exit with status 3 if the risk is above this share, as in 0.1.",
        ),
    )


def location_columns[Command: Callable[..., None]](command: Command) -> Command:
    """The options of `CheckInOptions` that say what each column holds."""
    roles = {
        "user": "Whose a row is. Each COLUMN is a name, or a position from 1.",
        "pseudonym": "What ties the released rows into traces; by default the user.",
        "time": "When.",
        "latitude": "In degrees.",
        "longitude": "In degrees.",
        "place": "Place ids, beside coordinates or in their stead.",
    }
    roles |= {f"end-{role}": "Of a trip's end." for role in list(roles)[2:]}
    return _with(
        command,
        *(click.option(f"--{role}", metavar="COLUMN", help=text) for role, text in roles.items()),
        click.option(
            "--time-unit",
            type=click.Choice(get_args(TimeUnit.__value__)),
            help="Of times that are plain numbers.",
        ),
        click.option(
            "--drop", metavar="A,B", callback=comma_separated, help="Columns to leave out."
        ),
    )


def reading_and_running[Command: Callable[..., None]](command: Command) -> Command:
    return _with(
        command,
        click.option(
            "--dates",
            type=click.Choice(["day-first", "month-first"]),
            help="How to read 01/02/2024, if the file leaves it in doubt.",
        ),
        click.option(
            "--decimal",
            type=click.Choice(["point", "comma"]),
            help="The decimal mark, if the file leaves it in doubt.",
        ),
        click.option(
            "--header/--no-header",
            default=None,
            help="Whether the columns have names, if in doubt.",
        ),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
        click.option(
            "--encoding", metavar="NAME", show_default="utf-8", help="Of a text file, as in cp1252."
        ),
        click.option(
            "--gaps",
            metavar="A,B",
            callback=comma_separated,
            help="All that marks a missing value, in place of the usual markers.",
        ),
        click.option("--seed", default=0, metavar="N", help="Decides every random draw."),
        click.option(
            "--threads",
            metavar="N",
            type=click.IntRange(1),
            show_default="all cores",
            help="Changes no result.",
        ),
    )


def comma_separated(ctx: click.Context, param: click.Parameter, text: str | None) -> Any:
    return None if text is None else [item.strip() for item in text.split(",") if item.strip()]


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def check_outputs(
    file: Path, out: Path, names: Iterable[str], overwrite: bool, *other_inputs: Path | None
) -> None:
    check_destination(out, names, overwrite, files_among(file, *other_inputs))


def _share(ctx: click.Context, param: click.Parameter, share: float | None) -> float | None:
    if share is not None and not 0 <= share <= 1:
        raise click.BadParameter(f"give a share from 0 to 1, such as 0.1 for 10%, not {share:g}")
    return share


def _with[Command: Callable[..., None]](
    command: Command, *parameters: Callable[[Command], Command]
) -> Command:
    for parameter in reversed(parameters):
        command = parameter(command)
    return command
