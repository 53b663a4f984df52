"""Columns that single out nearly every row by themselves."""

import re
from typing import Literal

import numpy as np

from unmask.data.columns import words
from unmask.perturbation.linkage.columns import Column

type Kind = Literal["identifier", "measurement", "repeated id", ""]
"""An identifier names a person. A measurement is a quantity that is as good as unique."""

NEARLY_ALL = 0.9
# Fewer filled cells may well all differ by chance.
MIN_CELLS = 10
PERSONAL = re.compile(
    r"\b(\w*name|e ?mail|\w*phone|mobile|address|ssn|passport|iban|mrn|uuid|id)$|^id\b"
)
NUMBERING = re.compile(r"\b(key|no|nr|num|number|code|serial|account|card)$|^(index|unnamed|row)\b")


def kind_of(name: str, column: Column, is_date: bool) -> Kind:
    filled, values = int(column.counts[1:].sum()), len(column.labels)
    if filled < min(MIN_CELLS, len(column.codes)) or values < 2:
        return ""
    whole = column.numeric and not (is_date or column.banded or (column.middles % 1).any())
    if PERSONAL.search(words(name)) and (whole or not column.numeric):
        if values > filled / 2:
            return "identifier"
        if values > 2 * MIN_CELLS and words(name).endswith("id"):
            return "repeated id"
    if values < NEARLY_ALL * filled:
        return ""
    if not column.numeric or (whole and (NUMBERING.search(words(name)) or _like_codes(column))):
        return "identifier"
    return "measurement"


def _like_codes(column: Column) -> bool:
    """Numbers that count up, or long ones that mostly have the same number of digits."""
    numbers = column.middles
    if len(numbers) > 2 * MIN_CELLS and np.ptp(numbers) < 2 * len(numbers):
        return True
    digits = np.log10(np.abs(numbers) + 1).astype(int) + 1
    return bool(np.median(digits) >= 8 and np.mean(digits == np.median(digits)) >= 0.8)
