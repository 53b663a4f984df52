"""Read an executed notebook."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

INJECTED = "injected-parameters"


@dataclass(frozen=True)
class Notebook:
    name: str
    content: Any

    @classmethod
    def read(cls, path: Path) -> Notebook:
        return cls(path.stem, nbformat.read(path, as_version=4))  # type: ignore[no-untyped-call]

    @property
    def title(self) -> str:
        first = self.content.cells[0].source.partition("\n")[0]
        return first.removeprefix("# ") if first.startswith("# ") else self.name

    @property
    def seconds(self) -> float:
        return float(self.content.metadata.papermill.duration)

    @property
    def figures(self) -> list[str]:
        """Names of the figures that it shows."""
        outputs = (output for cell in self.content.cells for output in cell.get("outputs", []))
        return [name for output in outputs if (name := output.get("metadata", {}).get("figure"))]

    @property
    def source_checksum(self) -> str:
        """Of the text and code alone: the same before and after execution."""
        cells = [(cell.cell_type, cell.source) for cell in self.cells_without(INJECTED)]
        return hashlib.sha256(json.dumps(cells).encode()).hexdigest()

    def cells_without(self, *tags: str) -> list[Any]:
        cells = self.content.cells
        return [cell for cell in cells if set(tags).isdisjoint(cell.metadata.get("tags", []))]

    def timeless(self) -> str:
        """The file without what differs between two equal runs: times, paths and random ids."""
        copy = nbformat.from_dict(self.content)  # type: ignore[no-untyped-call]
        copy.metadata.pop("papermill", None)
        for number, cell in enumerate(copy.cells):
            cell.id = f"cell-{number}"
            cell.metadata = {"tags": tags} if (tags := cell.metadata.get("tags")) else {}
        return f"{nbformat.writes(copy)}\n"  # type: ignore[no-untyped-call]
