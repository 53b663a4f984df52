"""What speaks for and against a pair of traces from different periods being one person's."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.special import log_softmax

from unmask.arrays import Floats, Ints
from unmask.location.linkage.index import Product, count_cells, over_mean
from unmask.location.linkage.mixture import fit_mixture, gather, quantile, with_others
from unmask.location.linkage.nearness import WIDTH, add_logs, ratios
from unmask.location.linkage.outcomes import keep_ties
from unmask.location.linkage.puzzles import Task
from unmask.location.linkage.sites import SCALES, Singles, Sites
from unmask.location.linkage.visits import Visits
from unmask.location.traces import Traces

LISTED = 24
PILOT = 400
MANY_VALUES = 50
"""A column with more takes part in the search."""
SEARCHED = (0, 4, 6, 8, 10, 13)
"""The scales at which candidates are sought: 1 m, 40 m, 240 m, 1.5 km, 10 km and 150 km."""
BANDS = ((0, 1), (1, 5), (5, 7), (7, 9), (9, 11), (11, 15))


@dataclass(frozen=True, eq=False)
class Comparison:
    """How to compare traces, given how far this release has moved its places."""

    sites: Sites
    scales: Floats
    """The weight of each in the mixture that predicts a person's places from their others."""
    finest: int
    """The finest scale that is still worth comparing; 0 if places match exactly."""
    released: Ints
    """The sites of the release."""
    listed: int
    """How many candidates each query is compared with."""

    @property
    def pooling(self) -> Singles:
        """(scales, mixtures) the ways in which ratios are pooled before taking logs."""
        odds = self.scales / (1 - self.scales.sum())
        scale = np.arange(WIDTH)
        bands = [(scale >= max(low, self.finest)) & (scale < high) for low, high in BANDS]
        bands = [a * band / band.sum() for band in bands if band.any() for a in (0.05, 2)]
        plain = np.column_stack([odds, odds / 10, odds * 10, *bands, 100 * (scale == self.finest)])
        return plain.astype(np.float32)

    def as_released(self, traces: Traces, rng: np.random.Generator) -> Traces:
        """Known points, moved about as far as the released ones seem to have been."""
        if not self.finest:
            return traces
        near = self.scales[: quantile(self.scales, 0.5) + 1]
        metres = rng.choice(SCALES[: len(near)], (len(traces.trace), 1), p=near / near.sum())
        moved = self.sites.xyz[traces.places] + rng.normal(0, metres / 2.5, (len(metres), 3))
        nearest = KDTree(self.sites.xyz[self.released], balanced_tree=False).query(moved, eps=1)[1]
        return replace(traces, places=self.released[nearest])


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each query's listed candidates, and a last option: that none of them is right."""

    candidates: Ints
    features: Singles
    """(queries, listed + 1, features)"""
    prior: Floats
    """Weights of the features for want of any puzzle: the mixture alone."""
    columns: list[str]
    """The first features are of these columns, and the next is the mismatch of lengths."""

    def logs(self, weights: Floats) -> Floats:
        """The log chance of each option."""
        scores = self.features @ weights.astype(np.float32)
        return np.asarray(log_softmax(keep_ties(scores.astype(float)), axis=1))

    def position_of(self, owner: Ints) -> Ints:
        right = self.candidates == owner[:, None]
        return np.asarray(np.where(right.any(axis=1), right.argmax(axis=1), right.shape[1]))


def learn_comparison(sites: Sites, task: Task, rng: np.random.Generator) -> Comparison:
    """Fit the mixture by EM on the task itself, scoring the poorer side under the richer."""
    by_trace = bool(1.5 * task.earlier.lengths.mean() >= task.later.lengths.mean())
    lengths = (task.later if by_trace else task.earlier).lengths
    pilot = np.argsort(-lengths.clip(max=8) - rng.random(len(lengths)))[:PILOT]
    queries, candidates = replace(task, chosen=pilot, by_trace=by_trace, points=16).sides(rng)
    found = with_others(
        search(sites, queries, candidates, 0).shortlist(LISTED), len(candidates.traces), rng
    )
    values, lengths = gather(
        ratios(sites, queries.untimed, candidates.untimed, candidates.mass, found.pairs)
    )
    scales = fit_mixture(values[:, :-1], lengths, found.scores)
    exact = np.isin(task.later.place, task.earlier.place).mean() > 0.1
    finest = 0 if exact else max(quantile(scales, 0.1) - 1, 2)
    # More candidates call for a longer list, until it costs too much.
    fewest, most = sorted((len(task.earlier), len(task.later)))
    listed = int(np.clip(min(fewest // 30, 100_000 // most), LISTED, 2 * LISTED))
    return Comparison(sites, np.r_[scales, 0], finest, np.unique(task.later.place), listed)


def search(sites: Sites, queries: Visits, candidates: Visits, finest: int) -> Product:
    """Scores that are cheap enough for every candidate: log ratios in cells of a few sizes."""
    parts = []
    weights = np.sqrt(queries.counts)
    for scale in sorted({max(scale, finest) for scale in SEARCHED}):
        asked, index = sites.index(
            queries.traces, weights, candidates.traces, candidates.mass, scale
        )
        parts.append((asked, (0.5 * index).log1p()))
    mine, theirs = queries.rows, candidates.rows
    for name, codes in theirs.columns.items():
        if codes.max() > MANY_VALUES:
            valued = (mine.columns[name] >= 0).astype(float)
            mass = 1 / theirs.lengths[theirs.trace].astype(float)
            asked, index = count_cells(mine, mine.columns[name], theirs, codes, valued, mass)
            parts.append((asked.sqrt(), (0.5 * over_mean(index)).log1p()))
    return Product.of(parts, np.zeros(len(candidates.traces)))


def compare(comparison: Comparison, queries: Visits, candidates: Visits) -> Pairs:
    found = search(comparison.sites, queries, candidates, comparison.finest).shortlist(
        comparison.listed
    )
    asked, held = pairs = found.pairs
    mine, theirs = np.log(queries.rows.lengths)[asked], np.log(candidates.rows.lengths)[held]
    # Halves of one trace are equally long. This term soaks that up in training, and is dropped.
    mismatch = (mine - theirs - np.mean(mine - theirs)) ** 2 * queries.whole
    names = list(queries.rows.columns)
    before = [*(_column(queries.rows, candidates.rows, name, pairs) for name in names), mismatch]
    after = [theirs, theirs * np.exp(mine / 2) / 4]
    pooling, forth = comparison.pooling, _weights(queries)
    back = _weights(candidates) if queries.whole else forth[:0]
    middle = len(before) + len(forth) * (pooling.shape[1] + 2)
    width = middle + len(after) + len(back) * (pooling.shape[1] + 2) + 2
    features = np.zeros((len(found.scores), found.scores.shape[1] + 1, width), np.float32)
    for first, parts in (0, before), (middle, after):
        values = np.stack(parts, axis=1).reshape(*found.scores.shape, -1)
        features[:, :-1, first : first + len(parts)] = values
    # Sums over one side's sites of log ratios under the other side.
    starts = (np.arange(len(asked)) + asked) * width
    for points, profiles, ends, weights, first in [
        (queries, candidates, pairs, forth, len(before)),
        (candidates, queries, (held, asked), back, middle + len(after)),
    ][: 1 + queries.whole]:
        sides = comparison.sites, points.untimed, profiles.traces, profiles.mass
        add_logs(*sides, ends, pooling, weights, features, starts + first)
    features[:, -1, -2], features[:, -1, -1] = 1, np.log(queries.rows.lengths)
    prior = np.zeros(features.shape[2])
    prior[: len(names)], prior[len(names) + 1] = 0.5, 1
    return Pairs(found.candidates, features, prior, names)


def _weights(points: Visits) -> Singles:
    """(kinds, sites) the ways in which a trace's sites are weighed."""
    weights = np.array([np.sqrt(points.counts), np.log(points.counts), points.nearness])
    weights, trace = weights[: 3 if points.nearness.any() else 2], points.traces.trace
    # Sites are not independent, so the evidence grows as the root of their number.
    return np.asarray(weights / np.sqrt(np.bincount(trace, weights[0]))[trace], np.float32)


def _column(queries: Traces, candidates: Traces, name: str, pairs: tuple[Ints, Ints]) -> Floats:
    """The log ratios of the queries' values in a column under the candidates' values."""
    size = 2 + max(side.columns[name].max() for side in (queries, candidates))
    mine, theirs = (
        sparse.csr_array(
            (side.columns[name] >= 0, (side.trace, side.columns[name].clip(0))),
            (len(side), size),
            float,
        )
        for side in (queries, candidates)
    )
    mine.eliminate_zeros()
    totals = mine.sum(axis=0) + theirs.sum(axis=0) + 1
    theirs.data /= (totals / totals.sum())[theirs.indices]
    theirs = (sparse.diags_array(1 / (candidates.lengths + 20.0)) @ theirs).log1p()
    mine = mine.sqrt()
    found = np.empty(len(pairs[0]))
    for first in range(0, len(found), 20_000):
        part = slice(first, first + 20_000)
        found[part] = mine[pairs[0][part]].multiply(theirs[pairs[1][part]]).sum(axis=1)
    total = mine.sum(axis=1)[pairs[0]]
    expected = (theirs @ (totals / totals.sum()))[pairs[1]]
    return np.asarray((found - total * expected) / np.sqrt(total + 1))
