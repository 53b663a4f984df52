"""The rows and columns that the what-if studies, with an account of every column."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from unmask.arrays import Floats, Ints
from unmask.audit.table.options import MAX_COLUMNS, MAX_LABELS, TableSettings
from unmask.audit.table.reading import Records
from unmask.errors import UnmaskError
from unmask.perturbation.coding import CodedTable, code_table
from unmask.perturbation.linkage.columns import squarable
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


def sample_records(records: Records, settings: TableSettings) -> Sample:
    label = str(records.label)
    identifiers = [name for name in records.unlearnable if name != label]
    unused = records.left_out | dict.fromkeys(identifiers, "an identifier")
    frame = records.table.rows.drop(columns=list(unused), errors="ignore")
    if (width := frame.shape[1] - 1) > MAX_COLUMNS:
        raise UnmaskError(
            f"The table has {width:,} columns beside the label, and the limit is {MAX_COLUMNS}. "
            "Drop some (--drop)."
        )
    coded = code_table(frame, label, by_count=True)
    rows = choose_rows(coded.target, label, settings)
    values, target = squarable(coded.values[rows]), coded.target[rows]
    varying = varies(values)
    if not varying.any():
        raise UnmaskError("No column varies in the sampled rows. Take a larger sample (--sample).")
    left_out = {
        **unused,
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
        _account(list(records.table.rows.columns), label, coded, left_out),
        len(coded.target),
        coded.unlabelled,
    )


def blind_score(target: Ints | Floats) -> float:
    """The accuracy of always naming the largest class, or the R2 of always naming the mean."""
    if target.dtype.kind == "f":
        return 0.0
    return float(np.unique_counts(target).counts.max() / len(target))


def choose_rows(target: Ints | Floats, label: str, settings: TableSettings) -> Ints:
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
