"""What every audit's result does: give a verdict, and save its files. Light to import."""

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

REPORT = "report.html"
# A report ends with the name and checksum of each file saved with it. That tells a later audit
# which files are ours and unedited.
RECEIPT = "\n<!-- unmask wrote {} {:08x} -->"
RECEIPTS = re.compile(rb"^<!-- unmask wrote (\w[\w.-]*) ([0-9a-f]{8}) -->$", re.MULTILINE)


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
        stale = [
            path.name
            for path in _saved_earlier(folder)
            if path.name not in files and not _is_among(path, self.inputs)
        ]
        receipts = (RECEIPT.format(it, zlib.crc32(files[it])) for it in files if it != REPORT)
        files = {**files, REPORT: files[REPORT] + "".join(receipts).encode()}
        write_files(folder, files, overwrite, private=self.PRIVATE, remove=stale)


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


def _saved_earlier(folder: Path) -> list[Path]:
    report = folder / REPORT
    receipts = RECEIPTS.findall(report.read_bytes()) if report.is_file() else []
    checksums = {folder / name.decode(): int(checksum, 16) for name, checksum in receipts}
    return [
        path
        for path, checksum in checksums.items()
        if path.is_file() and zlib.crc32(path.read_bytes()) == checksum
    ]
