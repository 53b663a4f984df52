"""Find or download a public file. No file that is already there is replaced or deleted."""

import logging
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from unmask.data.city import Download
from unmask.data.transfer import TransferError, sha256, transfer
from unmask.errors import UnmaskError

logger = logging.getLogger(__name__)

DEFAULT_FOLDER = Path("data/downloads")


def fetch(download: Download) -> Path:
    """A copy with the right checksum, from `UNMASK_DATA` or `data/downloads`, or fetched now."""
    places = [folder / download.file for folder in _folders()]
    for path in filter(os.path.isfile, places):
        if _is_copy(path, download):
            return path
        logger.warning("%s is unreadable or has the wrong checksum; it is left as it is.", path)
    for path in places:
        if not os.path.lexists(path) and _writable(path.parent):
            _download(download, path)
            return path
    raise UnmaskError(
        f"There is nowhere to keep {download.file}: {' and '.join(map(str, places))} cannot be "
        "written, or holds a file with the wrong checksum. Move that file away, or set "
        "UNMASK_DATA to a folder that you can write to."
    )


def still_missing(downloads: Iterable[Download]) -> str:
    """What to fetch by hand, if anything."""
    missing = [
        f"  {each.file}  {each.url}\n"
        for each in downloads
        if not any(_is_copy(folder / each.file, each) for folder in _folders())
    ]
    if not missing:
        return ""
    return (
        f"This run still lacks {len(missing)} file(s):\n{''.join(missing)}"
        f"Put them, under these names, in {' or '.join(map(str, _folders()))}, and run again."
    )


def _is_copy(path: Path, download: Download) -> bool:
    return os.access(path, os.R_OK) and path.is_file() and sha256(path) == download.sha256


def _folders() -> list[Path]:
    given = os.environ.get("UNMASK_DATA")
    folders = [Path(given).expanduser(), DEFAULT_FOLDER] if given else [DEFAULT_FOLDER]
    return list(dict.fromkeys(folder.resolve() for folder in folders))


def _writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _download(download: Download, path: Path) -> None:
    logger.info("Downloading %s to %s", download.url, path)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        partial = Path(scratch, "file")
        try:
            transfer(download, partial)
        except TransferError as error:
            raise _failure(download, path, str(error)) from None
        if not path.exists():
            partial.rename(path)


def _failure(download: Download, path: Path, cause: str) -> UnmaskError:
    return UnmaskError(
        f"Could not download {download.file}: {cause}.\n"
        f"Try again, or get it from {download.url}\n"
        f"and put it in {path.parent}, or in the folder that UNMASK_DATA names.\n"
        "`make demo` needs no download."
    )
