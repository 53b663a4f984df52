"""Columns that single out nearly every row by themselves."""

import re
from typing import Literal

import numpy as np

from unmask.arrays import Ints
from unmask.data.columns import words
from unmask.perturbation.linkage.columns import Column

type Kind = Literal["identifier", "measurement", "repeated id", ""]
"""An identifier names a person. A measurement is a quantity that is as good as unique."""

NEARLY_ALL = 0.9
# Fewer filled cells may well all differ by chance.
MIN_CELLS = 10
PERSONAL = re.compile(
    r"(^|\b(first|last|given|family|middle|maiden|full|sur|fore|user|patient|customer) ?)name$|"
    r"\b(e ?mail|\w*phone|mobile|ssn|social security|passport|iban|mrn|nhs)"
    r"( (address|no|nr|num|number))?$"
)
# An e-mail address, or a Social Security number.
PERSONAL_CELL = re.compile(r"\S+@\S+\.\w+|\d{3}-\d\d-\d{4}")
NAMING = re.compile(r"\b(\w*name|e ?mail|\w*phone|mobile|address|ssn|passport|mrn|uuid|id)$|^id\b")
NUMBERING = re.compile(r"\b(key|no|nr|num|number|code|serial|account|card)$|^(index|unnamed|row)\b")


def kind_of(name: str, column: Column, is_date: bool) -> Kind:
    filled, values, name = int(column.counts[1:].sum()), len(column.labels), words(name)
    if values < 2:
        return ""
    whole = column.whole and not is_date
    many, nameable = values > 2 * MIN_CELLS, whole or not column.numeric
    if nameable and (many or 2 * values > filled > 2) and _personal(name, column):
        return "identifier"
    if filled < min(MIN_CELLS, len(column.codes)):
        return ""
    if nameable and NAMING.search(name) and not (column.numeric and _like_amounts(column)):
        if values > filled / 2:
            return "identifier"
        if many and name.endswith("id"):
            return "repeated id"
    # The commonest value may stand for a gap, as 0 or "not given" does.
    others = filled - int(column.counts[1:].max()) * many
    if values >= NEARLY_ALL * others and (
        not column.numeric or (whole and (NUMBERING.search(name) or _like_codes(column)))
    ):
        return "identifier"
    return "measurement" if values >= NEARLY_ALL * filled else ""


def _personal(name: str, column: Column) -> bool:
    """Whether it names people, even if its values repeat."""
    if column.numeric:
        # Under `phone`, small numbers are minutes or bills.
        return bool(PERSONAL.search(name) and np.median(column.middles) >= 1e5)
    cells = column.labels[:: 1 + len(column.labels) // 100].astype(str)
    return bool(PERSONAL.search(name) or cells.str.fullmatch(PERSONAL_CELL).mean() > 0.5)


def _like_codes(column: Column) -> bool:
    """Numbers that count up, or long ones that mostly have the same number of digits."""
    numbers = column.middles
    if len(numbers) > 2 * MIN_CELLS and np.ptp(numbers) < 2 * len(numbers):
        return True
    digits = _digits(column)
    usual = np.median(digits)
    if usual >= 6 and np.ptp(digits) == 0 and len(numbers) > 2 * MIN_CELLS:
        return bool(usual >= 8 or column.counts[1:].max() == 1)
    return bool(usual >= 8 and np.mean(digits == usual) >= 0.8)


def _like_amounts(column: Column) -> bool:
    """Short numbers of several lengths that lie far apart, and repeat only now and then."""
    digits, values = _digits(column), len(column.labels)
    scattered = digits.min() < digits.max() < 6 and not _like_codes(column)
    return bool(scattered and NEARLY_ALL <= values / column.counts[1:].sum() < 1)


def _digits(column: Column) -> Ints:
    return np.asarray(np.log10(np.maximum(np.abs(column.middles), 1)).astype(np.int64) + 1)
