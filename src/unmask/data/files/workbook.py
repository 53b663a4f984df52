"""A sheet of a spreadsheet."""

import io
import logging
import zipfile
from pathlib import Path
from typing import IO

import fastexcel
import polars as pl

from unmask.data.files.archives import MAX_UNPACKED_BYTES
from unmask.data.files.header import HEAD_ROWS, find_header
from unmask.data.options import FileOptions
from unmask.data.source import unless_damaged
from unmask.errors import UnmaskError

logger = logging.getLogger(__name__)
# It warns of every empty column.
logging.getLogger("fastexcel.types.dtype").setLevel(logging.ERROR)

# The library holds every cell of the rectangle around the filled ones, and aborts if it cannot.
MAX_EMPTY_CELLS = 30_000_000
FILLED_CELL = r'<(?:\w+:)?c [^>]*?r="[A-Z]+\d+"(?:[^>]*[^/])?>'


def read_sheet(source: Path | IO[bytes], options: FileOptions) -> tuple[list[str], pl.DataFrame]:
    """The header and the rows of the sheet that is named, or else of the largest."""
    data = source.read_bytes() if isinstance(source, Path) else source.read()
    with unless_damaged("workbook"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
            raise UnmaskError(
                f"The workbook unpacks to {size:,} bytes, and the limit is "
                f"{MAX_UNPACKED_BYTES:,}. Save the sheet as CSV."
            )
        for name in archive.namelist():
            if "worksheets/" in name:
                _check_extent(archive.read(name).decode(errors="replace"))
        return _read(fastexcel.read_excel(data), options)


def _check_extent(sheet: str) -> None:
    cells = pl.Series([sheet]).str.extract_all(FILLED_CELL).explode(empty_as_null=False)
    if len(cells):
        letters = cells.str.extract(r'r="([A-Z]+)').unique()
        column = max(letters, key=lambda name: (len(name), name))
        row = int(cells.tail(1).str.extract(r'r="[A-Z]+(\d+)')[0])
        width = sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(column)))
        if row * width - len(cells) > MAX_EMPTY_CELLS:
            raise UnmaskError(
                f"A sheet reaches to column {column} and row {row:,}, but is nearly empty. Clear "
                "the stray cells, which may hold only a space, or save the table as CSV."
            )


def _read(book: fastexcel.ExcelReader, options: FileOptions) -> tuple[list[str], pl.DataFrame]:
    if options.sheet not in (None, *book.sheet_names):
        raise UnmaskError(
            f"No sheet is named {options.sheet!r}. Set `sheet` to one of {book.sheet_names}."
        )
    names = [options.sheet] if options.sheet else book.sheet_names
    name, head = max((_head(book, name) for name in names), key=lambda sheet: sheet[0])[1:]
    if len(names) > 1:
        logger.warning("Reading %r, the largest sheet. The option `sheet` picks another.", name)
    if not any(cell and cell.strip() for row in head for cell in row):
        raise UnmaskError(f"The sheet {name!r} is empty. Check that the export is complete.")
    header, first = find_header(head, options.header)
    # Read again with the cells' own types: as text, numbers lose digits.
    rows = book.load_sheet(name, header_row=None, skip_rows=first, schema_sample_rows=None)
    return header, rows.to_polars()


def _head(book: fastexcel.ExcelReader, name: str) -> tuple[int, str, list[tuple[str | None, ...]]]:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=HEAD_ROWS, dtypes="string")
    return sheet.total_height * sheet.width, name, sheet.to_polars().rows()
