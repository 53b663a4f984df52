"""The report of a run: `report.html`, and a page for each notebook."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
import yaml

from unmask.pages.render import render_page
from unmask.workflow.judge import LEFT_OUT
from unmask.workflow.report.comparison import Comparison
from unmask.workflow.report.markup import markdown
from unmask.workflow.report.notebooks import INJECTED, Notebook
from unmask.workflow.report.provenance import Provenance

# The claims that open the report, each with its figure.
FINDINGS = (
    "talk-emtf-best",
    "grid-hides-risk",
    "defence-none-cheap",
    "marginals",
    "linkage-plain-misses-rotation",
)
SOURCES = {
    "talk": "Murakami's claims about EMTF",
    "lecture": "Xiong's claims about perturbation",
    "ours": "Our own findings",
}


def report_pages(
    folder: Path,
    outputs: Iterable[Iterable[Path]],
    captions: Mapping[str, str],
    bibliography: str,
    claims: pd.DataFrame,
    provenance: Provenance,
    comparison: Comparison,
) -> dict[str, str]:
    """HTML by path within the run's `folder`. `outputs` holds the files of each experiment."""
    experiments = []
    for files in map(list, outputs):
        notebook = Notebook.read(next(file for file in files if file.suffix == ".ipynb"))
        experiments.append((notebook, [file.relative_to(folder) for file in files]))
    notebooks = [notebook for notebook, _ in experiments]
    figures = {
        file.stem: f"pages/{notebook.name}.html#figure-{file.stem}"
        if file.stem in notebook.figures
        else file.as_posix()
        for notebook, files in experiments
        for file in files
        if file.suffix == ".png"
    }
    records = claims.to_dict("records")
    render = partial(
        render_page,
        config=provenance.config,
        captions=captions,
        markdown=partial(markdown, notebooks=[notebook.name for notebook in notebooks]),
    )
    pages = {
        f"pages/{notebook.name}.html": render(
            "notebook.html",
            __package__,
            notebook=notebook,
            cells=notebook.cells_without("parameters", INJECTED),
        )
        for notebook in notebooks
    }
    pages["pages/bibliography.html"] = render("bibliography.html", __package__, text=bibliography)
    pages["report.html"] = render(
        "run.html",
        __package__,
        experiments=experiments,
        figures=figures,
        findings=[
            (claim, (folder / "figures" / f"{claim['figure']}.png").read_bytes())
            for name in FINDINGS
            for claim in records
            if claim["id"] == name and claim["verdict"] != LEFT_OUT and claim["figure"] in figures
        ],
        sources=SOURCES,
        claims=records,
        provenance=provenance,
        config_text=yaml.safe_dump(provenance.config, sort_keys=False, default_flow_style=None),
        comparison=comparison,
    )
    return pages
