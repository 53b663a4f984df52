"""Small runs on disk, made without Snakemake."""

import nbformat
import pandas as pd
import pytest

from unmask.claims.claim import Claim, Finding, rows, verdict_of
from unmask.config import Config
from unmask.workflow.judge import claims_csv, judge
from unmask.workflow.report.provenance import record

CITY = {"name": "Town", "box": [0, 0, 1, 1], "simulate": {"users": 10}}


def sampler_leads(scores):
    """Holds if the sampler is ahead."""
    sampler, counts = (rows(scores, method=m)["accuracy"].mean() for m in ("sampler", "counts"))
    return Finding(f"{sampler:.3f} against {counts:.3f}.", verdict_of([sampler > counts]))


@pytest.fixture
def claim():
    return Claim("leads", "ours", "The sampler leads.", ("scores",), "scores", sampler_leads)


@pytest.fixture
def scores():
    return pd.DataFrame(
        {
            "method": ["counts"] * 4 + ["sampler"] * 4,
            "k": [1, 2, 3, 4] * 2,
            "accuracy": [0.2, 0.4, 0.6, 1.0, 0.21, 0.4, 0.6, 1.0],
        }
    )


@pytest.fixture
def make_run(tmp_path, claim, scores):
    def make(name, tables=None, source="1 + 1", printed="2", seconds=1.0, **config):
        folder = tmp_path / name
        (folder / "tables").mkdir(parents=True)
        files = []
        for stem, table in ({"scores": scores} if tables is None else tables).items():
            files.append(folder / f"tables/{stem}.csv")
            table.to_csv(files[-1], index=False)
        (folder / "tables/claims.csv").write_text(claims_csv(judge([claim], files)))

        timing = {"papermill": {"duration": seconds, "output_path": str(folder)}}
        output = nbformat.v4.new_output("stream", text=printed)
        cell = nbformat.v4.new_code_cell(source, outputs=[output], metadata=timing)
        nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=timing), folder / "a.ipynb")
        settings = Config.checked({"run": name, "city": CITY, **config})
        provenance = record(settings, [], [folder / "a.ipynb"], files)
        (folder / "provenance.json").write_text(provenance.model_dump_json())
        return folder

    return make
