"""Write several files into a user's folder: whole, and over nothing that they want to keep."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from unmask.errors import UnmaskError


def check_folder(folder: Path, names: Iterable[str], overwrite: bool = False) -> None:
    """Refuse now what `write_files` would refuse after the work is done."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise UnmaskError(f"{nearest} is not a folder that you can write to. Name another folder.")
    taken = [name for name in names if os.path.lexists(folder / name)]
    if folders := [name for name in taken if (folder / name).is_dir()]:
        raise UnmaskError(f"{folder / folders[0]} is a folder. Move it, or name another folder.")
    if taken and not overwrite:
        raise UnmaskError(
            f"{folder} already holds {', '.join(taken)}. "
            "Name another folder, or ask to overwrite (--overwrite)."
        )


def write_files(folder: Path, files: Mapping[str, bytes], overwrite: bool = False) -> None:
    """No file takes its name until all are written, so a full disk leaves the old ones intact."""
    if not files:
        return
    check_folder(folder, files, overwrite)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unmask-", dir=folder) as staging:
        drafts = {name: Path(staging, str(number)) for number, name in enumerate(files)}
        for name, draft in drafts.items():
            draft.write_bytes(files[name])
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, draft in drafts.items():
            draft.replace(folder / name)
