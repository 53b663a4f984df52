"""A simulated city whose users have homes, habits and groups, in Gowalla's format."""

import gzip
from pathlib import Path

import numpy as np
import polars as pl

from unmask.arrays import Floats, Ints
from unmask.geography import Box

DISTRICTS = 24
VENUES_PER_DISTRICT = 150
GROUPS = 8
FAVOURITES = 8
# How the next venue is chosen: stay, follow the routine, a favourite, the group's, anywhere.
MOVES = (0.12, 0.2, 0.33, 0.23, 0.12)
# The chance per check-in that a favourite is replaced, so that habits drift.
DRIFT = 0.04
START = np.datetime64("2009-06-01T00:00:00", "ms")


def simulate_checkins(
    box: Box, users: int, checkins: int, rng: np.random.Generator
) -> pl.DataFrame:
    """Simulated rows of user, time, latitude, longitude and venue; each user's newest first."""
    venues = _venues(box, rng)
    counts = rng.integers(checkins // 2, checkins * 3 // 2 + 1, users)
    visited = _walk(users, int(counts.max()), rng)
    # One check-in in six follows the last within minutes, as on the real service.
    mean_gap = np.where(rng.random(visited.shape) < 1 / 6, 300, 86_400)
    seconds = np.cumsum(1 + rng.exponential(mean_gap).astype(np.int64), axis=1)
    user, step = np.nonzero(np.arange(visited.shape[1]) < counts[:, None])
    step = counts[user] - 1 - step
    venue = visited[user, step]
    return pl.DataFrame(
        {
            "user": user,
            "time": START + seconds[user, step].astype("timedelta64[s]"),
            "latitude": venues[venue, 0],
            "longitude": venues[venue, 1],
            "venue": venue,
        }
    )


def write_gowalla(rows: pl.DataFrame, path: Path) -> None:
    """Write rows as Gowalla publishes them: gzipped, tab-separated, with no header."""
    text = rows.write_csv(
        separator="\t",
        include_header=False,
        datetime_format="%Y-%m-%dT%H:%M:%SZ",
        float_precision=8,
    )
    path.write_bytes(gzip.compress(text.encode(), compresslevel=1, mtime=0))


def _venues(box: Box, rng: np.random.Generator) -> Floats:
    """(venues, 2) coordinates, district by district; the first districts are downtown."""
    spread = np.linspace(0.04, 0.24, DISTRICTS)[:, None]
    centres = (0.5 + spread * rng.normal(size=(DISTRICTS, 2))).clip(0.1, 0.9)
    shares = np.repeat(centres, VENUES_PER_DISTRICT, axis=0)
    shares += rng.normal(0, 0.035, shares.shape)
    corner = np.array([box.south, box.west])
    return np.asarray(corner + shares * (np.array([box.north, box.east]) - corner))


def _zipf(size: int) -> Floats:
    weights = 1 / np.arange(1, size + 1)
    return np.asarray(weights / weights.sum())


def _walk(users: int, steps: int, rng: np.random.Generator) -> Ints:
    """(users, steps) venues."""
    everyone = np.arange(users)
    haunts = rng.choice(DISTRICTS, (GROUPS, 3), p=_zipf(DISTRICTS))[rng.integers(0, GROUPS, users)]

    def venue_in(districts: Ints) -> Ints:
        within = rng.choice(VENUES_PER_DISTRICT, users, p=_zipf(VENUES_PER_DISTRICT))
        return districts * VENUES_PER_DISTRICT + within

    def group_venue() -> Ints:
        return venue_in(haunts[everyone, rng.integers(0, haunts.shape[1], users)])

    home = venue_in(rng.integers(0, DISTRICTS, users))
    favourites = np.column_stack([home, *(group_venue() for _ in range(FAVOURITES - 1))])
    habit = np.zeros(users, np.int64)
    visited = np.empty((users, steps), np.int64)
    here = home
    for step in range(steps):
        move = rng.choice(len(MOVES), users, p=MOVES)
        habit = np.where(move == 1, (habit + 1) % 3, habit)
        favourite = rng.choice(FAVOURITES, users, p=_zipf(FAVOURITES))
        options = [
            here,
            favourites[everyone, habit],
            favourites[everyone, favourite],
            group_venue(),
            venue_in(rng.choice(DISTRICTS, users, p=_zipf(DISTRICTS))),
        ]
        visited[:, step] = here = np.choose(move, options)
        drifts = rng.random(users) < DRIFT
        favourites[drifts, rng.integers(1, FAVOURITES, drifts.sum())] = group_venue()[drifts]
    return visited
