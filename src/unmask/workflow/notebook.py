"""How a notebook shows its results and saves them into its run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from unmask.figures.theme import mark_simulated, render
from unmask.markdown import as_text
from unmask.workflow.job import Job


class Experiment(Job):
    """A notebook's handle on its run. With no `folder`, results are shown and not saved."""

    def __init__(
        self,
        config: Mapping[str, Any] | str,
        inputs: Mapping[str, Any] | None,
        folder: str | None,
        threads: int = 1,
    ) -> None:
        super().__init__(config, inputs, threads)
        self.folder = folder
        city = vars(self.config).get("city")
        self.simulated = city is not None and city.simulate is not None

    def save_table(self, name: str, table: pd.DataFrame) -> None:
        text = table.to_csv(index=False, float_format="%.6g", lineterminator="\n")
        self._save(f"tables/{name}.csv", text.encode())

    def show_figure(self, name: str, figure: Figure, simulated: bool | None = None) -> None:
        """Show and save a figure. By default it is labelled as simulated if the city is."""
        if self.simulated if simulated is None else simulated:
            mark_simulated(figure)
        image = render(figure, "png")
        _show({"image/png": image, "text/plain": f"Figure: {name}"}, {"figure": name})
        self._save(f"figures/{name}.png", image)
        self._save(f"figures/{name}.pdf", render(figure, "pdf"))

    def say(self, markdown: str) -> None:
        """Show prose whose numbers were computed."""
        if city := vars(self.config).get("city"):
            markdown = markdown.replace(city.name, as_text(city.name))
        _show({"text/markdown": markdown}, {})

    def _save(self, name: str, content: bytes) -> None:
        if self.folder is not None:
            path = Path(self.folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _show(data: dict[str, Any], metadata: dict[str, Any]) -> None:
    display(data, raw=True, metadata=metadata)  # type: ignore[no-untyped-call]
