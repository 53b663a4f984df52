"""Find where a table starts among the first rows of a text file or a sheet."""

import re
from collections.abc import Sequence
from itertools import pairwise

from unmask.data.values.numbers import GAPS, NUMERIC_GAPS

HEAD_ROWS = 200
# A number, or a date in figures.
FIGURES = re.compile(r"\W*\d[\d\WTZeE]*")

Row = list[str]


def find_header(head: Sequence[Sequence[str | None]], header: bool | None) -> tuple[Row, int]:
    """The names, which are all empty if there is no header, and the first row of data.

    A header is the fullest row above the first record; titles and notes fill few columns.
    """
    width = max(map(len, head))
    rows = [[(cell or "").strip() for cell in row] + [""] * (width - len(row)) for row in head]
    filled = [sum(map(bool, row)) for row in rows]
    usual = sorted(filter(None, filled))[sum(map(bool, filled)) // 2]
    full = [number for number, count in enumerate(filled) if 2 * count > usual]
    body = [rows[number] for number in full[len(full) // 2 :]]
    numeric = [at for at in range(width) if 2 * sum(_is_figures(r[at]) for r in body) > len(body)]
    above: list[int] = []
    for number in full:
        if _is_record(rows[number], numeric, [rows[later] for later in full if later > number]):
            break
        # An empty row ends a title, however many commas that has.
        above = [*above, number] if filled[number - 1] else [number]
    if header or (above and header is None):
        found = max(above or full[:1], key=lambda number: filled[number])
        return rows[found][: len(head[found])], found + 1
    sparse = (n for n in range(full[0]) if any(_is_figures(rows[n][c]) for c in numeric))
    return [""] * max(len(head[number]) for number in full), next(sparse, full[0])


def _is_figures(cell: str) -> bool:
    return FIGURES.fullmatch(cell) is not None


def _is_record(row: Row, numeric: list[int], below: list[Row]) -> bool:
    if not numeric:
        repeated = [
            any(later[at] == cell for later in below) for at, cell in enumerate(row) if cell
        ]
        return 2 * sum(repeated) > len(repeated)
    cells = [row[column] for column in numeric if row[column].lower() not in GAPS + NUMERIC_GAPS]
    figures = list(filter(_is_figures, cells))
    return 2 * len(figures) > len(cells) and not _are_labels(figures)


def _are_labels(figures: Row) -> bool:
    """Rising years, and the 0, 1, 2 of an unnamed data frame, are names."""
    if all(re.fullmatch(r"(19|20)\d\d", cell) for cell in figures):
        return len(figures) > 1 and all(left < right for left, right in pairwise(figures))
    return len(figures) > 2 and figures == list(map(str, range(len(figures))))
