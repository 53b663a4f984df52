"""A sheet of a spreadsheet."""

import logging
import zipfile
from pathlib import Path

import fastexcel
import polars as pl

from unmask.data.header import HEAD_ROWS, find_header
from unmask.data.options import FileOptions
from unmask.errors import UnmaskError

logger = logging.getLogger(__name__)
# It warns of every empty column.
logging.getLogger("fastexcel.types.dtype").setLevel(logging.ERROR)

MAX_UNPACKED_BYTES = 2 * 10**9


def read_sheet(path: Path, options: FileOptions) -> tuple[list[str], pl.DataFrame]:
    """The header and the rows of the sheet that is named, or else of the largest."""
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise UnmaskError(
                f"The workbook unpacks to {unpacked:,} bytes, and the limit is "
                f"{MAX_UNPACKED_BYTES:,}. Save the sheet as CSV."
            )
        return _read(fastexcel.read_excel(path.read_bytes()), options)
    except zipfile.BadZipFile, fastexcel.FastExcelError:
        raise UnmaskError(
            "This is a damaged workbook or another kind of zip file. Unpack it, or save it again "
            "as xlsx or CSV."
        ) from None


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
