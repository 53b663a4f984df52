"""Delimited text, plain or gzipped, read a block at a time so that memory stays small."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, repeat, tee
from pathlib import Path
from typing import IO

import polars as pl

from unmask.data.files.archives import unpacked
from unmask.data.files.header import HEAD_ROWS, find_header
from unmask.data.options import FileOptions
from unmask.data.source import Source
from unmask.errors import UnmaskError

# In order of preference: where two fit, the later one is likely to be part of the values.
SEPARATORS = "\t;|, "
# Larger blocks are slower: their memory goes back to the system each time.
BLOCK = 1 << 17
# Each call to polars has a fixed cost, which a batch of blocks spreads.
BLOCKS_IN_BATCH = 64
# The first batch is read twice, as it serves as the sample.
BLOCKS_IN_SAMPLE = 8
MAX_LINE = 1 << 20
MAX_CONTROL_CHARACTERS = 5


def open_delimited(path: Path, options: FileOptions) -> Source:
    with _decoded(path, options.encoding) as (text, raw):
        start = _block(text, MAX_LINE)
        rows = start.count("\n") * path.stat().st_size // max(raw.tell(), 1)
    if len(re.findall(r"[\0-\x08]", start[:2000])) > MAX_CONTROL_CHARACTERS:
        raise UnmaskError(
            "This is no UTF-8 text, Parquet, xlsx, Stata, SPSS or ARFF. Save it as one of those, "
            "or for Windows' Unicode text set the option `encoding` to utf-16."
        )
    if not re.search(r"\w", start):
        raise UnmaskError("The file is empty. Check that the export is complete.")
    if start.lstrip().startswith(("{", "[{", "[\n", "<?", "<!")):
        raise UnmaskError("This looks like JSON, XML or HTML. Save it as CSV, Parquet or xlsx.")
    separator = max(SEPARATORS, key=lambda separator: _fit(start, separator))
    if separator == "\t" and _is_aligned(start):
        separator = " "
    head, ends = _head(start, separator)
    header, first = find_header(head, options.header)
    layout = _Layout(path, options.encoding, separator, ends[first], len(header))
    return Source(header, rows, layout.read, semicolons=separator == ";")


@contextmanager
def _decoded(path: Path, encoding: str) -> Iterator[tuple[IO[str], IO[bytes]]]:
    # Plain UTF-8 would leave a byte-order mark in the first cell.
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    with unpacked(path) as (content, raw):
        try:
            # Bad bytes matter only in the columns that are used; see `check_decoded`.
            with io.TextIOWrapper(content, codec, "replace") as text:
                yield text, raw
        except UnicodeError:
            raise UnmaskError(f"This is not {encoding}. Correct the option `encoding`.") from None


def _block(text: IO[str], size: int) -> str:
    block, rest = text.read(size), text.readline(MAX_LINE)
    if len(rest) == MAX_LINE:
        raise UnmaskError(
            f"A line is longer than the limit of {MAX_LINE:,} characters. Give one record a line."
        )
    return block + rest


def _head(start: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the number of lines above each and below the last."""
    start = start.replace("\t", " ") if separator == " " else start
    reader = csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True)
    rows, ends = [], [0]
    with suppress(csv.Error):  # Reading the rows in earnest reports it.
        for row in islice(reader, HEAD_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    if not any(cell.strip() for row in rows for cell in row):
        raise UnmaskError(f"No table starts in the first {HEAD_ROWS} lines. Remove what is above.")
    return rows, ends


def _fit(start: str, separator: str) -> float:
    """How many of the first rows `separator` cuts into the same number of fields."""
    lines = islice(io.StringIO(start[:MAX_LINE]), HEAD_ROWS)
    unquoted = (re.sub(r'"[^"]*"', "x", line).strip(" \n") for line in lines if line[0] != "#")
    cuts = Counter(re.sub(" +", " ", line).count(separator) for line in unquoted)
    alike = max((rows for count, rows in cuts.items() if count), default=0)
    # Spaces are in times, names and titles, so they separate only where nothing else does.
    return alike / 4 if separator == " " else alike


def _is_aligned(start: str) -> bool:
    """Whether spaces part numbers in most lines, so that a tab is just more space."""
    lines = list(islice(io.StringIO(start), HEAD_ROWS))
    numbers = re.compile(r"(^|\t) *([-\d.?]+ {2,}[-\d.?]+|([-\d]*\.\d+ +){2}[-\d.]+)\s")
    return 2 * sum(bool(numbers.search(line)) for line in lines) > len(lines)


@dataclass(frozen=True)
class _Layout:
    path: Path
    encoding: str
    separator: str
    skipped_lines: int
    width: int

    def read(self, columns: Sequence[int], numbers: Collection[int]) -> Iterator[pl.DataFrame]:
        blocks, line = self._blocks(), self.skipped_lines + 1
        sizes = chain([BLOCKS_IN_SAMPLE], repeat(BLOCKS_IN_BATCH))
        while some := list(islice(blocks, next(sizes))):
            batch = self._parse(some, columns, numbers)
            self._check_surplus(batch[str(self.width)], line)
            line += len(batch)
            yield batch.select(map(str, columns))

    def _blocks(self) -> Iterator[bytes]:
        """Whole rows in strict CSV and UTF-8."""
        with _decoded(self.path, self.encoding) as (text, _):
            for _ in range(self.skipped_lines):
                text.readline()
            while block := _block(text, BLOCK):
                if self.separator == " " or ('"' in block and not self._well_quoted(block)):
                    block = self._requoted(io.StringIO(block).readlines(), text)
                yield block.encode()

    def _well_quoted(self, block: str) -> bool:
        """Whether quotes only enclose whole fields, which polars takes for granted."""
        cut = rf"\x{ord(self.separator):02x}\n"
        field = rf'("([^"]|"")*"|[^"{cut}]*)'
        return bool(pl.Series([block]).str.contains(rf"\A({field}[{cut}])*{field}\z").item())

    def _requoted(self, lines: list[str], following: Iterable[str]) -> str:
        """The lines in strict CSV, with those that complete a quoted field at their end."""
        every: Iterable[str] = chain(lines, following)
        if self.separator == " ":
            every = (line.replace("\t", " ").rstrip() for line in every)
        every, again = tee(every)
        rows = partial(csv.reader, delimiter=self.separator, skipinitialspace=True)
        reader, result = rows(every), io.StringIO()
        writer = csv.writer(result, delimiter=self.separator, lineterminator="\n")
        while (done := reader.line_num) < len(lines):
            try:
                writer.writerow(next(reader))
                # Stray quotes do no harm within a line, but one left open would swallow rows.
                if len(spanned := list(islice(again, reader.line_num - done))) > 1:
                    next(rows(spanned, strict=True))
            except csv.Error:
                raise UnmaskError(
                    f"A quote in the line {lines[done][:80].rstrip()!r} is not closed at the end "
                    "of its field. Close it, or remove it."
                ) from None
        return result.getvalue()

    def _parse(
        self, blocks: list[bytes], columns: Sequence[int], numbers: Collection[int]
    ) -> pl.DataFrame:
        # One column more than the table has catches the rows that are too long.
        schema = {
            str(at): pl.Float64 if at in numbers else pl.String for at in range(self.width + 1)
        }
        header = f"{self.separator.join(schema)}\n".encode()
        try:
            return pl.read_csv(
                b"".join([header, *blocks]),
                separator=self.separator,
                quote_char='"' if any(b'"' in block for block in blocks) else None,
                schema=schema,
                columns=sorted({*columns, self.width}),
                truncate_ragged_lines=True,
            )
        except pl.exceptions.ComputeError:
            if not numbers:
                raise
            return self._parse(blocks, columns, ())

    def _check_surplus(self, surplus: pl.Series, line: int) -> None:
        if surplus.null_count() < len(surplus):
            long = (surplus.str.strip_chars() != "").arg_true()
            if len(long):
                raise UnmaskError(
                    f"A row near line {line + long[0]:,} has more than the table's {self.width} "
                    f"fields. Put quotes around values that hold {self.separator!r}, and give "
                    "every column a name."
                )
