"""What every kind of input looks like to the readers: names, and rows in batches."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import polars as pl
from tqdm import tqdm

from unmask.errors import UnmaskError

MAX_COLUMNS = 10_000
# What a byte that the encoding cannot decode turns into.
UNDECODED = "\ufffd"
NO_ROWS = "There are no rows of data. Check that the export is complete."

Read = Callable[[Sequence[int], Collection[int]], Iterator[pl.DataFrame]]


@dataclass(frozen=True)
class Source:
    header: Sequence[str]
    """One entry for each column, empty where it has no name."""
    rows: int
    """An estimate for a large text file."""
    read: Read
    """Yields the columns at some positions; those in the second argument may come as numbers.

    They are named by position, from 0: polars would take a name such as ^a$ for a pattern.
    """
    semicolons: bool = False

    def __post_init__(self) -> None:
        if len(self.header) > MAX_COLUMNS:
            raise UnmaskError(
                f"There are {len(self.header):,} columns, and the limit is {MAX_COLUMNS:,}. "
                "Keep only those that you need."
            )

    @property
    def names(self) -> list[str]:
        """A column that has no name gets its position, counted from 1, as do names used twice."""
        uses = Counter(self.header)
        names = [name or str(at) for at, name in enumerate(self.header, 1)]
        return [
            name if uses[name] == bool(given) else f"{name} ({at})"
            for at, (name, given) in enumerate(zip(names, self.header, strict=True), 1)
        ]

    def sample(self) -> pl.DataFrame:
        """The first rows, with every column."""
        first = next(self.read(range(len(self.header)), ()), None)
        if first is None or first.is_empty():
            raise UnmaskError(NO_ROWS)
        return first

    def batches(
        self, columns: Sequence[int], numbers: Collection[int], limit: int
    ) -> Iterator[pl.DataFrame]:
        """Some columns of at most `limit` rows. Cells are text unless the input has types."""
        done = 0
        with tqdm(None, "Reading", self.rows, False, unit=" rows", delay=3, disable=None) as bar:
            for batch in self.read(columns, numbers):
                done += len(batch)
                # Halved, so that a poor estimate refuses nothing that is within the limit.
                if max(done, self.rows // 2) > limit:
                    raise UnmaskError(
                        f"There are about {max(done, self.rows):,} rows, and the limit is "
                        f"{limit:,}. Give a part of the data."
                    )
                bar.update(len(batch))
                yield batch


@contextmanager
def unless_damaged(kind: str) -> Iterator[None]:
    """Each library has its own errors for bad bytes, and lets many of Python's through."""
    try:
        yield
    except UnmaskError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        raise UnmaskError(f"The {kind} is cut off or damaged. Get a new copy.") from error


def check_decoded(text: pl.Series) -> None:
    """Refuse text that has lost letters, since different values may now look alike."""
    damaged = text.filter(text.str.contains(UNDECODED, literal=True))
    if len(damaged):
        raise UnmaskError(
            f"{damaged[0]!r} has letters that could not be decoded. Save the file as UTF-8, or "
            "set the option `encoding`, for example to cp1252."
        )
