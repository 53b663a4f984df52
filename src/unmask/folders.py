"""Write several files into a user's folder: whole, and over nothing that they want to keep."""

import os
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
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


def write_files(
    folder: Path,
    files: Mapping[str, bytes],
    overwrite: bool = False,
    *,
    private: Collection[str] = (),
    remove: Iterable[str] = (),
    keep: Mapping[str, Path] | None = None,
) -> None:
    """Write all `files` and delete those in `remove` or, on any fault or Ctrl-C, change nothing.

    The files named in `private` are readable by their owner only, from their creation. Those
    in `keep` move to the path given, where they would be replaced or deleted.
    """
    if not files:
        return
    check_folder(folder, files, overwrite)
    with _naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        staging = tempfile.TemporaryDirectory(prefix=".unmask-", dir=folder)
    with staging as drafts:
        old = [folder / name for name in (*files, *remove) if os.path.lexists(folder / name)]
        moves = [
            (path, (keep or {}).get(path.name, Path(drafts, f"old-{number}")))
            for number, path in enumerate(old)
        ]
        for number, (name, content) in enumerate(files.items()):
            draft = Path(drafts, str(number))
            with _naming(folder / name):
                draft.touch(0o600 if name in private else 0o666)
                draft.write_bytes(content)
            moves.append((draft, folder / name))
        _move_all(moves, folder)


def _move_all(moves: list[tuple[Path, Path]], folder: Path) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            with _naming(folder):
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not os.path.lexists(source):
                target.rename(source)
        raise


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """The system names no path for a full disk, and a draft's path would tell the user nothing."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
