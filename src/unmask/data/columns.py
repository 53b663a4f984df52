"""Find the column that an option names."""

import re
from collections.abc import Sequence

from unmask.errors import UnmaskError


def find_column(names: Sequence[str], wanted: str | int, option: str) -> str:
    """By its name, else by the same in another case or spelling, else by its position from 1."""
    text = str(wanted).strip()
    for plain in (str.strip, str.casefold, words):
        if len(alike := [name for name in names if plain(name) == plain(text) != ""]) == 1:
            return alike[0]
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return names[int(text) - 1]
    raise UnmaskError(
        f"There is no column {text!r}. Set `{option}` to a position from 1, or to one of "
        f"{listed(names)}."
    )


def words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20]) + (", ..." if len(names) > 20 else "")
