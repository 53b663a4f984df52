"""A simulated stand-in for the full Gowalla file: the whole world, a dense study area, and dirt."""

from pathlib import Path

import numpy as np
import polars as pl

from unmask.data.simulate import START, simulate_checkins, write_gowalla
from unmask.geography import Box
from unmask.seeding import stream

GOWALLA_ROWS = 6_442_890
PAPER_BOX = Box(39.8, -75.4, 41.3, -72.9)
# Each city's box, and its share of the rows.
CITIES = {Box(40.5, -74.25, 40.9, -73.7): 0.03, Box(39.87, -75.28, 40.13, -74.96): 0.01}
CHECKINS_PER_USER = 130
ROWS_PER_FAULT = 2000


def write_big_file(path: Path, rows: int = GOWALLA_ROWS, seed: int = 0) -> dict[str, int]:
    """Write `rows` rows (10,000 or more) in Gowalla's format, and say how many are of each kind.

    The kinds are `inside` (clean, and in `PAPER_BOX`), `outside`, `blank`, `out of range`,
    `zero` and `duplicate`.
    """
    rng = stream(seed, "big file")
    inside = _cities(rows, rng)
    sample = inside.sample(rows // ROWS_PER_FAULT, seed=seed)
    kinds = {
        "inside": inside,
        "blank": sample.with_columns(time=pl.lit(None, inside["time"].dtype)),
        "out of range": sample.with_columns(latitude=pl.col("latitude") + 365),
        "zero": sample.with_columns(latitude=0.0, longitude=0.0),
        "duplicate": sample,
    }
    rest = rows - sum(map(len, kinds.values()))
    kinds["outside"] = _elsewhere(rest, inside["user"].n_unique(), rng)
    everything = pl.concat(kinds.values())
    write_gowalla(
        everything.sort("user", "time", descending=[False, True], maintain_order=True), path
    )
    return {kind: len(part) for kind, part in kinds.items()}


def _cities(rows: int, rng: np.random.Generator) -> pl.DataFrame:
    parts, first_user = [], 0
    for box, share in CITIES.items():
        users = max(2, round(rows * share / CHECKINS_PER_USER))
        part = simulate_checkins(box, users, CHECKINS_PER_USER, rng)
        parts.append(part.with_columns(pl.col("user") + first_user))
        first_user += users
    return pl.concat(parts).with_columns(
        pl.col("latitude").clip(PAPER_BOX.south, PAPER_BOX.north - 1e-6),
        pl.col("longitude").clip(PAPER_BOX.west, PAPER_BOX.east - 1e-6),
    )


def _elsewhere(rows: int, first_user: int, rng: np.random.Generator) -> pl.DataFrame:
    """Users of 60 rows on average, who return to a few venues in one of 300 towns."""
    towns = rng.uniform((-45, -180), (65, 170), (300, 2))
    # Keeps every town, with its outskirts, clear of the study area's longitudes.
    towns[:, 1] += np.where(towns[:, 1] > PAPER_BOX.west - 2, 8, 2 * (towns[:, 1] < -178))
    venues_per_town = max(50, rows // 1500)
    venues = np.repeat(towns, venues_per_town, axis=0)
    venues += rng.normal(0, 0.1, venues.shape).clip(-1, 1)

    user = rng.integers(0, rows // 60, rows)
    town = rng.zipf(1.3, rows // 60)[user] % len(towns)
    venue = town * venues_per_town + (user * 7919 + rng.zipf(1.3, rows)) % venues_per_town
    return pl.DataFrame(
        {
            "user": first_user + user,
            "time": START + rng.integers(0, 500 * 86_400, rows).astype("timedelta64[s]"),
            "latitude": venues[venue, 0],
            "longitude": venues[venue, 1],
            "venue": venue,
        }
    )
