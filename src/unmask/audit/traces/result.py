"""What `trace_risk` found: tables, a verdict, a figure and a report."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from unmask.audit.spreadsheet import to_csv
from unmask.audit.traces.coverage import cell_km
from unmask.audit.traces.options import TRACE_FILES, TraceSettings
from unmask.figures.accuracy import accuracy_against_k
from unmask.figures.theme import render
from unmask.folders import write_files
from unmask.location.grid import Grid
from unmask.location.profiles import CHANCE, is_attack
from unmask.pages.render import render_page

USERS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class TraceRisk:
    settings: TraceSettings
    """As they were used: with the box, the methods, the users and `top` filled in."""
    strongest: str
    """The attack with the best accuracy at `settings.top`; never a yardstick."""
    accuracy: pd.DataFrame
    """Columns method, k, accuracy, low and high."""
    users: pd.DataFrame
    """Columns user, traces, top_1, chance_1, k, top_k, chance_k and attack."""
    filters: pd.DataFrame
    """Columns step, rows and users: what is left after each filter."""
    cautions: list[str]

    @property
    def verdict(self) -> str:
        cautions = (f"Caution: {caution}" for caution in self.cautions)
        return "\n".join([*self._rows_left(), *self._setting(), *self._finding(), *cautions])

    def __repr__(self) -> str:
        return self.verdict

    def figure(self) -> Figure:
        """Accuracy against K, with chance."""
        k = np.arange(1, len(self.users) + 1)
        shares = dict.fromkeys(("accuracy", "low", "high"), k / len(k))
        chance = pd.DataFrame({"method": CHANCE, "k": k, **shares})
        others = self.accuracy[self.accuracy["method"] != CHANCE]
        return accuracy_against_k(pd.concat([chance, others]))

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the report, the two tables and the figure."""
        image = render(self.figure(), "png")
        page = render_page(
            "traces.html",
            __package__,
            risk=self,
            setting=self._setting(),
            finding=self._finding(),
            image=image,
            methods=self._by_method(),
            exposed=self._most_exposed(),
            filters=self._dropped(),
        )
        contents = page.encode(), to_csv(self.accuracy), image, to_csv(self.users)
        write_files(Path(folder), dict(zip(TRACE_FILES, contents, strict=True)), overwrite)

    def _ks(self) -> list[int]:
        return sorted({1, self.settings.top})

    def _estimate(self, method: str, k: int) -> str:
        row = self.accuracy[self.accuracy["method"] == method].iloc[k - 1]
        return f"{_percent(row['accuracy'])} ({_percent(row['low'])} to {_percent(row['high'])})"

    def _rows_left(self) -> list[str]:
        (first, _, total, _), *steps = self._dropped().itertuples(index=False)
        cuts = [f"  {left:,} {step} ({lost:,} dropped)" for step, lost, left, _ in steps if lost]
        return [f"{total:,} rows {first}", *cuts]

    def _setting(self) -> list[str]:
        settings = self.settings
        assert settings.box is not None
        height, width = map(_three_digits, cell_km(Grid.regular(settings.box, settings.grid)))
        lines = [
            f"{len(self.users):,} users in the box {' '.join(f'{e:.7g}' for e in settings.box)}, "
            f"on {settings.grid} x {settings.grid} cells of about {height} x {width} km.",
            f"The attacker knows one trace of {settings.trace_length} locations per user, "
            f"with {settings.deletion * 100:g}% of them deleted.",
        ]
        if defence := settings.defence:
            traces = "released" if defence.target == "release" else "known"
            lines.append(f"Defence, known to the attacker: {defence}, on the {traces} traces.")
        return lines

    def _finding(self) -> list[str]:
        lines = [f"Strongest attack: {self.strongest}. Share of traces, with its 95% interval:"]
        for k in self._ks():
            place = "is its first guess" if k == 1 else f"is in its top {k}"
            lines.append(
                f"  the user {place}: {self._estimate(self.strongest, k)}, "
                f"against {_percent(k / len(self.users))} by chance"
            )
        rows = self.accuracy[self.accuracy["k"] == 1]
        firsts: dict[str, float] = dict(zip(rows["method"], rows["accuracy"], strict=True))
        best = max(filter(is_attack, firsts), key=firsts.__getitem__)
        if round(firsts[best], 3) > round(firsts[self.strongest], 3):
            lines.append(f"  {best} is better at the first guess: {self._estimate(best, 1)}")
        return lines

    def _by_method(self) -> pd.DataFrame:
        rows = [
            {
                "Method": method,
                "Kind": "attack" if is_attack(method) else "yardstick",
                **{f"Top {k}": self._estimate(method, k) for k in self._ks()},
            }
            for method in self.accuracy["method"].unique()
        ]
        return pd.DataFrame(rows)

    def _most_exposed(self) -> pd.DataFrame:
        users = self.users.head(USERS_SHOWN)
        return pd.DataFrame(
            {
                "User": users["user"].astype(str),
                "Traces": users["traces"],
                "Top 1": users["top_1"].map(_percent),
                f"Top {self.settings.top}": users["top_k"].map(_percent),
            }
        )

    def _dropped(self) -> pd.DataFrame:
        rows = self.filters["rows"]
        return pd.DataFrame(
            {
                "Step": self.filters["step"],
                "Rows dropped": (rows.shift(fill_value=rows.iloc[0]) - rows),
                "Rows left": rows,
                "Users left": self.filters["users"],
            }
        )


def _three_digits(number: float) -> str:
    return np.format_float_positional(number, 3, fractional=False, trim="-")


def _percent(share: float) -> str:
    """With one decimal, or with as many as a small share needs."""
    return f"{share:.1%}" if share >= 0.001 or share == 0 else f"{share * 100:.1g}%"
