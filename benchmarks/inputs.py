"""What the benchmarks run on. All of it is simulated, but for the New York City extract."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from unmask.config import Config
from unmask.data.checkins import read_checkins
from unmask.data.download import fetch
from unmask.data.simulate import simulate_checkins
from unmask.location.fragments import cut_fragments
from unmask.location.grid import Grid
from unmask.location.settings import Models, Protocol
from unmask.location.trials import Trial, draw_trials
from unmask.seeding import stream

ROOT = Path(__file__).parents[1]
NYC = Config.from_file(ROOT / "config/nyc.yaml").city


class City(NamedTuple):
    users: int
    side: int
    real: bool = False

    def __str__(self) -> str:
        name = "nyc" if self.real else "simulated"
        return f"{name}, {self.users:,} users, {self.side}x{self.side}"

    @property
    def models(self) -> Models:
        """With no early stop, so that every implementation does the same work."""
        return Models(tolerance=0)

    def trial(self) -> Trial:
        rows = (
            read_checkins(fetch(NYC.download), NYC.box).rows
            if self.real
            else self.rows().to_pandas()
        )
        protocol = Protocol(users=self.users, repeats=1)
        cohort = cut_fragments(rows, protocol).cohort
        return draw_trials(cohort, Grid.regular(NYC.box, self.side), protocol, seed=7)[0]

    def rows(self) -> pl.DataFrame:
        return simulate_checkins(NYC.box, self.users, 160, stream(7, "benchmark"))

    def with_release(self) -> list[pl.DataFrame]:
        """The release's places have moved by about 500 m."""
        rows = self.rows().select("user", "time", "latitude", "longitude")
        return [rows, _noisy(rows, ["latitude", "longitude"], 0.004)]


def real_data() -> Path | None:
    """The folder of downloads, if it holds the extract. The benchmark itself fetches nothing."""
    folder = Path(os.environ.get("UNMASK_DATA", ROOT / "data/downloads")).resolve()
    return folder if (folder / NYC.download.file).exists() else None


class Table(NamedTuple):
    length: int
    columns: int

    def __str__(self) -> str:
        return f"simulated, {self.length:,} x {self.columns}"

    def rows(self) -> pl.DataFrame:
        """Correlated, skewed columns, a third of them discrete, and three classes in `label`."""
        rng = stream(7, "benchmark table")
        causes = rng.gamma(2, size=(self.length, 6))
        values = causes @ rng.normal(size=(6, self.columns)) + rng.normal(size=self)
        values[:, ::3] = values[:, ::3].round()
        frame = pl.DataFrame(values.round(3), [f"x{column}" for column in range(self.columns)])
        return frame.with_columns(label=np.array(list("abc"))[causes[:, :3].argmax(axis=1)])

    def with_release(self) -> list[pl.DataFrame]:
        rows = self.rows().with_row_index("id")
        return [rows, _noisy(rows, rows.columns[1:-1], 1).sample(fraction=1, shuffle=True, seed=7)]


def _noisy(rows: pl.DataFrame, columns: list[str], sigma: float) -> pl.DataFrame:
    rng = stream(7, "benchmark noise")
    return rows.with_columns(rows[name] + rng.normal(0, sigma, len(rows)) for name in columns)
