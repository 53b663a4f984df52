"""From someone's file to coded columns, each with its part in the audit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from unmask.audit.table.identifiers import Kind, kind_of
from unmask.audit.table.options import TableSettings
from unmask.data.columns import find_column
from unmask.data.formats import Input, opened
from unmask.data.source import Source
from unmask.data.tables import Table, read_table
from unmask.errors import UnmaskError
from unmask.perturbation.linkage.columns import Column, Columns

MIN_ROW_NUMBERS = 20


@dataclass(frozen=True, eq=False)
class Records:
    table: Table
    columns: Columns
    """All but the id and those that are left out."""
    left_out: dict[str, str]
    """Why, by column."""
    id: str | None = None
    label: str | None = None
    known: Sequence[str] | None = None
    foreign: Sequence[str | int] = ()
    """Columns to drop that only the release can have."""

    def __len__(self) -> int:
        return len(self.table.rows)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        dates = self.table.rows.select_dtypes("datetime").columns
        kinds = {name: kind_of(name, each, name in dates) for name, each in self.columns.items()}
        return {n: k for n, k in kinds.items() if k and (n != self.label or k == "identifier")}

    @property
    def unlearnable(self) -> list[str]:
        """Identifiers that mostly differ. Models can use those that repeat, as any category."""
        columns = {name: self.columns[name] for name in self.named("identifier")}
        return [n for n, c in columns.items() if 2 * len(c.labels) > c.counts[1:].sum()]

    def named(self, kind: Kind) -> list[str]:
        return [name for name, found in self.kinds.items() if found == kind]


def read_original(table: Input, label: str | int | None, settings: TableSettings) -> Records:
    with opened(_with_index(table), settings) as source:
        # Among the file's columns: reading takes out the empty ones, which shifts positions.
        def find(wanted: str | int | None, option: str) -> str | None:
            return None if wanted is None else find_column(source.names, wanted, option)

        label, key = find(label, "label"), find(settings.id, "id")
        dropped, foreign = [], []
        for name in settings.drop:
            try:
                dropped.append(find_column(source.names, name, "drop"))
            except UnmaskError:
                if key is None:
                    raise
                foreign.append(name)
        known = [
            find_column(source.names, n, "known_columns") for n in settings.known_columns or ()
        ]
        roles: dict[str, Sequence[str | None]] = {
            "the label": [label],
            "the id": [key],
            "a known column": known,
        }
        for role, names in roles.items():
            if clash := [name for name in names if name in dropped]:
                raise UnmaskError(f"{clash[0]!r} is {role}, so it cannot be dropped. Keep it.")
        if key is not None and key in (label, *known):
            raise UnmaskError(
                f"The id {key!r} only pairs rows for scoring, so it cannot be the label or a known "
                "column. Name another."
            )
        text = [find_column(source.names, name, "text") for name in settings.text]
        read, left_out = _read(source, settings, text, dropped, key, keep=[label, *known])
    if empty := [name for name in (label, key, *known) if name and name not in read.rows]:
        raise UnmaskError(f"Column {empty[0]!r} is empty. Name another.")
    columns = {
        name: _coded(read, name) for name in read.rows.columns if name not in (*left_out, key)
    }
    if not columns.keys() - {label}:
        raise UnmaskError("No column is left that an attacker could know. Keep at least one.")
    return Records(read, columns, left_out, key, label, list(dict.fromkeys(known)) or None, foreign)


def read_release(release: Input, original: Records, settings: TableSettings) -> Records:
    """With the original's options, but for the sheet. What is dropped there is dropped here."""
    settings = settings.but(sheet=None)
    try:
        with opened(_with_index(release), settings) as source:
            key = find_column(source.names, str(original.id), "id")
            text = [name for name in settings.text if name in source.names]
            dropped = [n for n in source.names if original.left_out.get(n) == "dropped on request"]
            dropped += [find_column(source.names, name, "drop") for name in original.foreign]
            read, left_out = _read(source, settings, text, dropped, key, keep=[])
    except UnmaskError as error:
        raise UnmaskError(f"In the release: {error}") from None
    numeric = [name for name, column in original.columns.items() if column.numeric]
    columns = {
        name: _coded(read, name, name in numeric)
        for name in read.rows.columns
        if name not in (*left_out, key)
    }
    if not columns or key not in read.rows:
        raise UnmaskError(f"The release needs the id {key!r} and at least one more column.")
    return Records(read, columns, left_out, key)


def _with_index(table: Input) -> Input:
    """A named index is saved with a frame. It goes last, so that no position shifts."""
    if not isinstance(table, pd.DataFrame):
        return table
    levels = map(table.index.get_level_values, range(table.index.nlevels))
    return table.assign(**{str(it.name): it for it in levels if it.name not in (None, *table)})


def _read(
    source: Source,
    settings: TableSettings,
    text: Sequence[str | int],
    dropped: Sequence[str],
    key: str | None,
    keep: Sequence[str | None],
) -> tuple[Table, dict[str, str]]:
    read = read_table(source, settings.but(text=[*text, *filter(None, [key])]), dropped)
    indexes = [name for name in _saved_indexes(source, read.rows) if name not in keep]
    reasons = dict.fromkeys(indexes, "a row number") | dict.fromkeys(dropped, "dropped on request")
    return read, reasons


def _coded(table: Table, name: str, was_numeric: bool = False) -> Column:
    """The reader leaves a column of very few bands as text, but its original may show better."""
    cells = table.rows[name]
    if name in table.banded or (was_numeric and cells.dtype.kind not in "fM"):
        low, high = table.ends(name)
        if name in table.banded or np.mean(np.isfinite(low) | np.isfinite(high)) > 0.5:
            return Column.of_bands(low, high)
    return Column.of(cells)


def _saved_indexes(source: Source, frame: pd.DataFrame) -> list[str]:
    """The row numbers that pandas and R save with a table, which sorting or filtering scrambles."""
    names = [name for name in frame if re.fullmatch(r"__index_level_\d+__", str(name))]
    if any(source.header) and not source.header[0]:
        names.append(source.names[0])
    return [
        str(name)
        for name, cells in frame.filter(names).select_dtypes("number").items()
        if (cells % 1 == 0).all() and cells.nunique() > max(MIN_ROW_NUMBERS, len(cells) / 2)
    ]
