"""From a data frame with numbers, categories and gaps to a matrix of numbers."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from unmask.arrays import Floats, Ints
from unmask.errors import UnmaskError
from unmask.perturbation.matrices import varies

# A numeric label with more values than this is a quantity to regress on.
MAX_CLASSES = 20
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid)$|^id[\W_]|^unnamed|^index$)|[a-z]I[dD]$")


@dataclass(frozen=True)
class CodedTable:
    values: Floats
    """(records, columns), in the columns' own units."""
    columns: list[str]
    target: Ints | Floats
    """Class numbers, or floats if the label is a quantity."""
    nominal: list[str]
    """Columns whose categories were numbered."""
    filled: dict[str, int]
    """Gaps that were given the median, by column."""
    left_out: dict[str, str]
    """Why, by column."""
    unlabelled: int
    """Rows dropped for want of a label."""


def code_table(frame: pd.DataFrame, label: str, *, by_count: bool = False) -> CodedTable:
    """Number the categories, fill gaps with the median, and drop ids and constant columns.

    Categories go in sorted order, as in the published study, or `by_count`, so that their names
    change nothing.
    """
    frame, label = frame.rename(columns=str), str(label)
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise UnmaskError(f"Two columns are named {name!r}. Rename one of them.")
    if label not in frame:
        raise UnmaskError(f"There is no column {label!r}. Choose from: {', '.join(frame.columns)}.")
    frame = frame.reset_index(drop=True)
    labels = _typed(frame[label])
    labelled = labels.notna().to_numpy()
    target = _target(labels[labelled])
    # Categories of equal count go by the numbers in their rows: the label must not order them.
    numbers = frame.drop(columns=label)[labelled].select_dtypes("number")
    sizes = ((numbers - numbers.mean()) / (numbers.max() - numbers.min())).sum(axis=1)
    kept, nominal, filled, left_out = {}, [], {}, {}
    for name in frame.columns.drop(label):
        column = _typed(frame[name][labelled])
        if reason := _reason_to_leave_out(name, column.dropna()):
            left_out[name] = reason
            continue
        if not _is_numeric(column):
            nominal.append(name)
            order = pd.Index(column.dropna().unique()).sort_values()
            if by_count:
                groups = sizes.groupby(column).agg(["size", "mean"]).round(9)
                order = groups.sort_values(["size", "mean"], ascending=False).index
            column = pd.Series(order.get_indexer(pd.Index(column))).where(lambda code: code >= 0)
        if gaps := int(column.isna().sum()):
            filled[name] = gaps
        # The lower median is a value that occurs, which the mean of two categories is not.
        kept[name] = column.fillna(column.quantile(0.5, interpolation="lower")).to_numpy(float)
    if not kept:
        reasons = "".join(f" {name}: {reason}." for name, reason in left_out.items())
        raise UnmaskError(f"No column beside the label can be used.{reasons} Add some that vary.")
    values = np.column_stack(list(kept.values()))
    return CodedTable(values, list(kept), target, nominal, filled, left_out, int(sum(~labelled)))


def _is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(column)


def _typed(column: pd.Series) -> pd.Series:
    """Floats if every value is a number or a time, and otherwise text; gaps are NaN."""
    if pd.api.types.is_datetime64_any_dtype(column):
        column = column - column.min()
    if pd.api.types.is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    if not pd.api.types.is_numeric_dtype(column):
        # Each distinct cell is trimmed and parsed only once.
        codes, cells = pd.factorize(column.astype("string"), use_na_sentinel=False)
        text = pd.Series(cells, name=column.name).str.strip()
        text = text.mask(text.fillna("") == "")
        numbers = pd.to_numeric(text, errors="coerce")
        if numbers.count() < text.count():
            return text.take(codes).set_axis(column.index)
        column = numbers.take(codes).set_axis(column.index)
    column = column.astype(float)
    if np.isinf(column).any():
        raise UnmaskError(f"Column {column.name!r} holds infinite values. Blank or correct them.")
    return column


def _reason_to_leave_out(name: str, present: pd.Series) -> str | None:
    distinct = present.drop_duplicates()
    if distinct.empty:
        return "empty"
    if len(distinct) == 1 or (_is_numeric(present) and not varies(distinct.to_numpy())):
        return "constant"
    many = len(distinct) > max(MAX_CLASSES, len(present) / 2)
    if _is_numeric(present):
        if many and ID_NAME.search(name) and present.is_unique and (distinct % 1 == 0).all():
            return "an identifier"
        # Rows without a label are gone, so a row number steps as the positions do.
        counts_rows = (np.diff(present) == np.diff(present.index)).all()
        return "a row number" if many and (counts_rows or (np.diff(present) == 1).all()) else None
    # Numbering such values in the order of their spelling would scramble a quantity.
    if len(distinct) > 10 and pd.to_numeric(distinct, errors="coerce").notna().mean() > 0.75:
        return "numbers mixed with text; blank the text to include it"
    return "an identifier or free text" if many else None


def _target(labels: pd.Series) -> Ints | Floats:
    classes = labels.nunique()
    if classes < 2:
        raise UnmaskError(f"The label {labels.name!r} has fewer than 2 values. Choose another.")
    if _is_numeric(labels) and classes > MAX_CLASSES:
        return labels.to_numpy(float)
    if classes > max(MAX_CLASSES, len(labels) / 2):
        raise UnmaskError(
            f"The label {labels.name!r} has {classes} values in {len(labels)} rows, like an "
            "identifier. Choose a column of classes or of numbers."
        )
    return pd.factorize(labels, sort=True)[0].astype(np.int64)
