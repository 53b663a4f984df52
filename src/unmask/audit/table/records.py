"""From someone's table to the records that are studied, with an account of every column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from unmask.arrays import Floats, Ints
from unmask.audit.table.options import MAX_COLUMNS, MAX_LABELS, TableSettings
from unmask.data.columns import find_column
from unmask.data.formats import Input, opened
from unmask.data.source import Source
from unmask.data.tables import read_table
from unmask.errors import UnmaskError
from unmask.perturbation.coding import MAX_CLASSES, CodedTable, code_table
from unmask.perturbation.matrices import varies
from unmask.seeding import stream


@dataclass(frozen=True, eq=False)
class Sample:
    values: Floats
    """(records, used columns)"""
    target: Ints | Floats
    names: list[str]
    columns: pd.DataFrame
    """Columns column, role (label, numeric, nominal or left out), gaps_filled and reason."""
    labelled: int
    """Rows of the whole table that have a label."""
    unlabelled: int

    @property
    def blind_score(self) -> float:
        """The accuracy of always naming the largest class, or the R2 of always naming the mean."""
        if self.target.dtype.kind == "f":
            return 0.0
        return float(np.unique_counts(self.target).counts.max() / len(self.target))


def sample_records(table: Input, label: str | int, settings: TableSettings) -> Sample:
    if isinstance(table, pd.DataFrame):
        table = _durations_in_seconds(table)
    with opened(table, settings) as source:
        # Among the file's columns: reading takes out the empty ones, which shifts positions.
        label = find_column(source.names, label, "label")
        dropped = [find_column(source.names, name, "drop") for name in settings.drop]
        if label in dropped:
            raise UnmaskError(f"{label!r} is the label, so it cannot be dropped. Keep it.")
        frame = read_table(source, settings, dropped).rows
    names = list(frame.columns)
    indexes = [name for name in _saved_indexes(source, frame) if name != label]
    frame = frame.drop(columns=[*dropped, *indexes], errors="ignore")
    if (width := frame.shape[1] - 1) > MAX_COLUMNS:
        raise UnmaskError(
            f"The table has {width:,} columns beside the label, and the limit is {MAX_COLUMNS}. "
            "Drop some (--drop)."
        )
    coded = code_table(frame, label)
    rows = _choose_rows(coded.target, label, settings)
    values, target = coded.values[rows], coded.target[rows]
    varying = varies(values)
    if not varying.any():
        raise UnmaskError("No column varies in the sampled rows. Take a larger sample (--sample).")
    left_out = {
        **dict.fromkeys(indexes, "a row number"),
        **dict.fromkeys(dropped, "dropped on request"),
        **coded.left_out,
        **dict.fromkeys(compress(coded.columns, ~varying), "constant in the sample"),
    }
    # Both in the order of their content, so that the file's order changes no random draw.
    used = [at for at in np.lexsort((values.std(axis=0), values.mean(axis=0))) if varying[at]]
    order = np.lexsort((target, *values[:, used].T))
    return Sample(
        values[np.ix_(order, used)],
        target[order],
        [coded.columns[at] for at in used],
        _account(names, label, coded, left_out),
        len(coded.target),
        coded.unlabelled,
    )


def _durations_in_seconds(frame: pd.DataFrame) -> pd.DataFrame:
    """The reader would make text of them."""
    frame = frame.copy(deep=False)
    for at, (_, cells) in enumerate(frame.items()):
        if cells.dtype.kind == "m":
            frame.isetitem(at, cells.dt.total_seconds().to_numpy())
    return frame


def _saved_indexes(source: Source, frame: pd.DataFrame) -> list[str]:
    """The row numbers that pandas and R save with a table, which sorting or filtering scrambles."""
    names = [name for name in frame if re.fullmatch(r"__index_level_\d+__", str(name))]
    if any(source.header) and not source.header[0]:
        names.append(source.names[0])
    return [
        str(name)
        for name, cells in frame.filter(names).select_dtypes("number").items()
        if (cells % 1 == 0).all() and cells.nunique() > max(MAX_CLASSES, len(cells) / 2)
    ]


def _choose_rows(target: Ints | Floats, label: str, settings: TableSettings) -> Ints:
    """Rows at random, but with enough of each rare class for every fold."""
    classes = target.dtype.kind != "f"
    if classes and target.max() >= MAX_LABELS:
        raise UnmaskError(
            f"The label {label!r} has {target.max() + 1:,} classes, and the limit is {MAX_LABELS}. "
            "Merge some, or choose another label."
        )
    order = stream(settings.seed, "sample").permutation(len(target))
    if classes:
        shuffled = pd.Series(target[order])
        spare = shuffled.groupby(shuffled).cumcount().to_numpy() >= settings.study.folds
        order = order[np.argsort(spare, kind="stable")]
    return order[: settings.sample]


def _account(
    names: Sequence[str], label: str, coded: CodedTable, left_out: dict[str, str]
) -> pd.DataFrame:
    roles = {**dict.fromkeys(coded.nominal, "nominal"), **dict.fromkeys(left_out, "left out")}
    roles[label] = "label"
    return pd.DataFrame(
        {
            "column": names,
            "role": [roles.get(name, "numeric") for name in names],
            "gaps_filled": [coded.filled.get(name, 0) for name in names],
            "reason": [left_out.get(name, "") for name in names],
        }
    )
