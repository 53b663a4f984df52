"""Where a run's results came from: code, config, data, software and time. No local paths."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from unmask.config import Config
from unmask.data.city import Download
from unmask.data.transfer import sha256
from unmask.workflow.report.notebooks import Notebook


class DataFile(BaseModel):
    file: str
    sha256: str
    url: str | None = None


class Execution(BaseModel):
    source_sha256: str
    seconds: float


class Provenance(BaseModel):
    finished: datetime
    commit: str | None
    """None outside a git checkout."""
    uncommitted_changes: bool
    machine: str
    versions: dict[str, str]
    config: dict[str, Any]
    """With every default filled in, and own files by their names alone."""
    data: list[DataFile]
    notebooks: dict[str, Execution]
    tables: dict[str, str]
    """SHA-256 by name."""

    @classmethod
    def read(cls, path: Path) -> Provenance:
        return cls.model_validate_json(path.read_bytes())

    def config_changes(self, other: Mapping[str, Any]) -> list[str]:
        """The keys in which another config differs. The run's name decides no result."""
        ours, theirs = dict(_leaves(self.config)), dict(_leaves(other))
        return [key for key in ours | theirs if key != "run" and ours.get(key) != theirs.get(key)]


def record(
    config: Config, receipts: Iterable[Path], notebooks: Iterable[Path], tables: Iterable[Path]
) -> Provenance:
    """Describe the run that has just finished in the current folder."""
    values = config.model_dump()
    downloads = (Download.model_validate_json(receipt.read_bytes()) for receipt in receipts)
    own_files = (value for _, value in _leaves(values) if isinstance(value, Path))
    return Provenance(
        finished=datetime.now(UTC).replace(microsecond=0),
        commit=_git("rev-parse", "--verify", "HEAD") or None,
        uncommitted_changes=bool(_git("status", "--porcelain", "--", ":!results")),
        machine=f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores",
        versions=_versions(),
        config=to_jsonable_python(_without_folders(values)),
        data=[
            *(DataFile(**dict(download)) for download in downloads),
            *(DataFile(file=path.name, sha256=sha256(path)) for path in own_files),
        ],
        notebooks={
            each.name: Execution(source_sha256=each.source_checksum, seconds=round(each.seconds, 1))
            for each in map(Notebook.read, notebooks)
        },
        tables={table.stem: sha256(table) for table in tables},
    )


def _leaves(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _without_folders(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_folders(each) for key, each in value.items()}
    return value.name if isinstance(value, Path) else value


def _git(*arguments: str) -> str:
    # Without this check, a folder inside somebody's other repository would take its commit.
    if not Path(".git").exists():
        return ""
    command = ["git", "--no-optional-locks", *arguments]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:  # Compute nodes may have no git.
        return ""


def _versions() -> dict[str, str]:
    needed = (line for line in requires("unmask") or [] if ";" not in line)
    names = ["unmask", *(re.split(r"[^\w.-]", line)[0] for line in needed)]
    return {"python": platform.python_version(), **{name: version(name) for name in names}}
