"""Replace the published results with those of a run."""

import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from unmask.errors import UnmaskError
from unmask.folders import write_files
from unmask.workflow.report.notebooks import Notebook

MAX_BYTES = 15_000_000
USUAL_ROOTS = ("/home", "/Users", "/root", "/tmp", "/var", "/mnt", "/opt", "/usr", "/scratch")


def publish_files(folder: Path, files: Iterable[Path], target: Path) -> int:
    """Make `target` hold just these files of the run in `folder`. Returns their size in bytes."""
    contents = {file.relative_to(folder).as_posix(): _content(file) for file in files}
    for name, content in contents.items():
        if not name.endswith(".png") and (path := local_path(content.decode())):
            raise UnmaskError(
                f"Nothing was published: {folder / name} holds the local path {path}. "
                "Remove what prints it."
            )
    size = sum(map(len, contents.values()))
    if size > MAX_BYTES:
        raise UnmaskError(
            f"Nothing was published: the results take {size / 1e6:.1f} MB, and the limit is "
            f"{MAX_BYTES / 1e6:g} MB. The largest file is "
            f"{max(contents, key=lambda name: len(contents[name]))}; make the large ones smaller."
        )
    try:
        _replace(target, contents)
    except OSError as error:
        raise UnmaskError(f"Nothing was published: {error}. Mend that and try again.") from None
    return size


def local_path(text: str) -> str | None:
    """The first absolute path of this machine, or of a usual one, in a text."""
    here = (str(path) for path in (Path.cwd(), Path.home(), Path(sys.prefix)) if path.name)
    roots = "|".join(map(re.escape, {*here, *USUAL_ROOTS}))
    # Not after a character of an address or of base64, unless that ends JSON's escaped newline.
    found = re.search(rf"(?:(?<![\w+/.])|(?<=\\n)|(?<=file://))(?:{roots})\b[\w./-]*", text)
    return found[0] if found else None


def _content(file: Path) -> bytes:
    if file.suffix != ".ipynb":
        return file.read_bytes()
    # A published notebook lies two folders deeper than its source.
    return Notebook.read(file).timeless().replace("](../docs/", "](../../../docs/").encode()


def _replace(target: Path, contents: Mapping[str, bytes]) -> None:
    with tempfile.TemporaryDirectory(prefix=".publish-", dir=target.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        write_files(new, contents)
        try:
            if target.exists():
                target.rename(old)
            new.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
