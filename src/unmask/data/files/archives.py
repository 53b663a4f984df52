"""The bytes of a file that may be compressed, or alone in a zip archive."""

import bz2
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from isal import igzip

from unmask.data.columns import listed
from unmask.data.source import unless_damaged
from unmask.errors import UnmaskError

# For formats that must be unpacked whole.
MAX_UNPACKED_BYTES = 2 * 10**9
COMPRESSED: dict[bytes, tuple[str, Callable[..., Any]]] = {
    b"\x1f\x8b": ("gzip file", igzip.open),
    b"BZh": ("bzip2 file", bz2.open),
    b"\xfd7zXZ": ("xz file", lzma.open),
    b"\x28\xb5\x2f\xfd": ("Zstandard file", zstd.open),
}


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The content, and the file itself, whose position tells how far reading has come."""
    with path.open("rb") as raw, ExitStack() as stack:
        start = raw.peek()
        content: IO[bytes] = raw
        for magic, (kind, unpack) in COMPRESSED.items():
            if start.startswith(magic):
                stack.enter_context(unless_damaged(kind))
                content = stack.enter_context(unpack(raw))
        if start.startswith(b"PK\x03\x04"):
            stack.enter_context(unless_damaged("workbook or zip file"))
            archive = zipfile.ZipFile(raw)
            if member := _only_member(archive):
                content = stack.enter_context(archive.open(member))
            else:
                raw.seek(0)
        yield content, raw


def whole(path: Path) -> Path | IO[bytes]:
    """For a library that seeks in its input: the path, or else the unpacked bytes."""
    with unpacked(path) as (content, raw):
        if content is raw:
            return path
        data = content.read(MAX_UNPACKED_BYTES)
    if len(data) == MAX_UNPACKED_BYTES:
        raise UnmaskError(f"It unpacks to over the limit of {len(data):,} bytes. Unpack it first.")
    return io.BytesIO(data)


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo | None:
    """None for a workbook. What macOS adds and a README do not count."""
    if "[Content_Types].xml" in archive.namelist():
        return None
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir()
        if not PurePosixPath(member.filename).name.lower().startswith((".", "readme", "licen"))
    ]
    if len(members) != 1:
        raise UnmaskError(
            f"The zip file holds {len(members)} files: {listed([it.filename for it in members])}. "
            "Unpack it, and give one of them."
        )
    if members[0].flag_bits & 1:
        raise UnmaskError("The zip file has a password. Unpack it first.")
    return members[0]
