"""What every audit's result does: give a verdict, and save its files. Light to import."""

import itertools
import logging
import os
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from unmask.audit.verdict import Verdict
from unmask.errors import UnmaskError
from unmask.folders import check_folder, write_files

logger = logging.getLogger(__name__)

REPORT = "report.html"
# A report ends with the name and checksum of each file saved with it. That tells a later audit
# which files are ours and unedited.
RECEIPT = "\n<!-- unmask wrote {} {:08x} -->"
RECEIPTS = re.compile(rb"^<!-- unmask wrote (\w[\w.-]*) ([0-9a-f]{8}) -->$", re.MULTILINE)
# Release 0.2.0 left no receipts. The title of its report tells what it wrote.
UNRECEIPTED = {
    b"<title>Risk in location traces<": ("deanonymization.csv", "deanonymization.png", "users.csv"),
    b"<title>Risk in a perturbed table<": (
        *("summary.csv", "privacy.csv", "utility.csv", "columns.csv"),
        *("summary.png", "privacy.png", "utility.png"),
    ),
}
SAVED_TOGETHER_SECONDS = 10
# What `unmask protect` draws anew each time, and the table that it writes even with no release.
IRREPLACEABLE, FRONTIER = ("release.csv", "key.csv"), "frontier.csv"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit(ABC):
    PRIVATE: ClassVar[Sequence[str]] = ()
    """The files that hold ids or rows, and are readable by their owner only."""

    inputs: Sequence[Path] = ()
    """The files that were read, from `files_among`. Saving never replaces or removes them."""

    @property
    @abstractmethod
    def conclusion(self) -> Verdict: ...

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """The content of each file, by name. One of them is `REPORT`."""

    @property
    def verdict(self) -> str:
        return str(self.conclusion)

    def __repr__(self) -> str:
        return self.verdict

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the report, tables and figures. `overwrite` also removes an earlier audit's."""
        self.write(Path(folder), self.files(), overwrite)

    def write(self, folder: Path, files: Mapping[str, bytes], overwrite: bool) -> None:
        check_destination(folder, files, overwrite, self.inputs)
        earlier = _saved_earlier(folder)
        keep = {}
        if overwrite and (FRONTIER in files or not earlier.keys().isdisjoint(IRREPLACEABLE)):
            keep = _set_aside(folder, self.inputs)
        stale = [
            name
            for name in dict.fromkeys([*keep, *filter(earlier.get, earlier)])
            if name not in files and not _is_among(folder / name, self.inputs)
        ]
        receipts = (RECEIPT.format(it, zlib.crc32(files[it])) for it in files if it != REPORT)
        files = {**files, REPORT: files[REPORT] + "".join(receipts).encode()}
        write_files(folder, files, overwrite, private=self.PRIVATE, remove=stale, keep=keep)
        if keep:
            logger.warning(
                "A release cannot be made again, so its %s moved to %s.",
                ", ".join(keep),
                next(iter(keep.values())).parent,
            )


def files_among(*sources: object) -> list[Path]:
    """Those of an audit's inputs that are paths, and not data frames or None."""
    paths = (Path(it) for it in sources if isinstance(it, str | os.PathLike))
    return [path.expanduser().absolute() for path in paths]


def check_destination(
    folder: Path, names: Iterable[str], overwrite: bool, inputs: Sequence[Path]
) -> None:
    for name in (names := list(names)):
        if _is_among(folder / name, inputs):
            raise UnmaskError(
                f"The results would replace the input {folder / name}. Name another folder."
            )
    check_folder(folder, names, overwrite)


def _is_among(path: Path, inputs: Sequence[Path]) -> bool:
    return path.exists() and any(it.exists() and it.samefile(path) for it in inputs)


def _saved_earlier(folder: Path) -> dict[str, bool]:
    """The files that were saved with the folder's report, and whether each is unedited."""
    report = folder / REPORT
    page = report.read_bytes() if report.is_file() else b""
    if receipts := RECEIPTS.findall(page):
        return {
            path.name: zlib.crc32(path.read_bytes()) == int(checksum, 16)
            for name, checksum in receipts
            if (path := folder / name.decode()).is_file()
        }
    return {
        name: abs(path.stat().st_mtime - report.stat().st_mtime) < SAVED_TOGETHER_SECONDS
        for title, names in UNRECEIPTED.items()
        for name in names
        if title in page and (path := folder / name).is_file()
    }


def _set_aside(folder: Path, inputs: Sequence[Path]) -> dict[str, Path]:
    """A new place for the folder's release and key, and for the record of how they were made."""
    if not any((folder / name).is_file() for name in IRREPLACEABLE):
        return {}
    places = (folder / f"earlier-{number}" for number in itertools.count(1))
    place = next(it for it in places if not os.path.lexists(it))
    return {
        name: place / name
        for name in (*IRREPLACEABLE, FRONTIER, REPORT)
        if (folder / name).is_file() and not _is_among(folder / name, inputs)
    }
