"""Learn how a release was made: by EM from the attacker's own guesses, or from known pairs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from unmask.arrays import Floats, Ints
from unmask.perturbation.linkage.channels import Axis, Channel, Intervals, Lookup
from unmask.perturbation.linkage.columns import FAR, Codes, Column
from unmask.perturbation.linkage.readings import MAX_TABLE, by_moments, intervals
from unmask.perturbation.linkage.scan import Index, link_costs

FIRST_ROWS = 80
SAMPLE_ROWS = 300
SAMPLE_CELLS = 2_000_000_000
CANDIDATES = 24
ROUNDS = 2
STEPS = 4
QUANTILE_GROUPS = 64
# In nats a row: what a reading must gain over a more literal one.
MARGIN = 0.03


class Pairs(NamedTuple):
    """People whose released rows the attacker is told."""

    people: Ints
    rows: Ints


class Links(NamedTuple):
    people: Ints
    """(rows, candidates)"""
    rows: Ints
    """(rows, 1)"""
    sizes: Ints
    """How many people are just like each candidate."""

    def weigh(self, channels: Sequence[Channel]) -> tuple[Floats, float]:
        """The chance of each link, and the mean log likelihood of a row."""
        odds = np.log(np.maximum(self.sizes, 1e-300)) - link_costs(channels, self.people, self.rows)
        totals = logsumexp(odds, axis=1, keepdims=True)
        return np.exp(odds - totals), float(totals.mean())

    def codes(self, channel: Channel) -> tuple[Codes, Codes]:
        return channel.original.codes[self.people], channel.released.codes[self.rows]


def learn(options: Sequence[Sequence[Channel]], rng: np.random.Generator) -> list[Channel]:
    """For each column, the best of its readings, with its noise fitted.

    Every released row is somebody's, so the rows are a mixture with one component for each person.
    """
    first = [each[0] for each in options]
    index, rows = Index(first, of_people=True), len(first[0].released.codes)
    affordable = max(FIRST_ROWS, SAMPLE_CELLS // (len(index.rows) * len(first)))
    sample = rng.choice(rows, min(rows, SAMPLE_ROWS, affordable), replace=False)

    def improve(channels: list[Channel], sample: Ints) -> tuple[float, list[Channel]]:
        found = index.cheapest(channels, sample, CANDIDATES)
        links = Links(found.rows, sample[:, None], found.sizes)
        for _ in range(STEPS):
            weights, _ = links.weigh(channels)
            channels = [each.fit(*links.codes(each), weights) for each in channels]
        weights, likelihood = links.weigh(channels)
        chosen = [
            _best([now, *others], *links.codes(now), weights)[1] if len(others) > 1 else now
            for now, others in zip(channels, options, strict=True)
        ]
        return likelihood, chosen

    starts = range(max(map(len, options)))
    # While the noise is still taken for wide, few blocks can be passed over.
    few = sample[:FIRST_ROWS]
    tried = (improve([each[min(at, len(each) - 1)] for each in options], few) for at in starts)
    _, channels = max(tried, key=lambda each: each[0])
    for _ in range(ROUNDS):
        _, channels = improve(channels, sample)
    return channels


def learn_from_pairs(options: Sequence[Channel], pairs: Pairs) -> Channel | None:
    """The best of the readings, or of the recodings that the pairs show. None if all are idle."""
    original, released = options[0].original, options[0].released
    people, rows = original.codes[pairs.people], released.codes[pairs.rows]
    weights, options = np.ones(len(people)), list(options)
    if original.numeric and released.numeric:
        scaled = by_moments(Axis(original, original.middles), released)
        options.append(scaled.aligned(people, rows, weights))
    best = _best([*options, *_commonest(original, released, people, rows)], people, rows, weights)
    if (table := _counted(options[0], people, rows)) and table[0] > best[0] + MARGIN:
        best = table
    return best[1] if best[0] > 3 / len(people) else None


def association(original: Column, released: Column, pairs: Pairs) -> float:
    """From about 0 to 1: correlation of ranks, or how often equal values are released alike."""
    x, y = original.codes[pairs.people], released.codes[pairs.rows]
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return 0.0
    ordered, shares = y[np.argsort(x, kind="stable")], np.unique_counts(y).counts / len(y)
    alike = (np.mean(ordered[1:] == ordered[:-1]) - shares @ shares) / (1 - shares @ shares)
    first, second = (
        np.sort(v).searchsorted(v) + np.sort(v).searchsorted(v, "right") for v in (x, y)
    )
    return max(float(alike), abs(float(np.corrcoef(first, second)[0, 1])))


def _best(
    options: Sequence[Channel], people: Codes, rows: Codes, weights: Floats
) -> tuple[float, Channel]:
    """The reading that explains the links best once fitted, with its gain in nats a row."""
    best = -np.inf, options[0]
    for channel in options:
        if isinstance(channel, Intervals) and channel.noisy and weights.ndim == 1:
            # Known pairs are never false, so even a wide miss is noise.
            channel = replace(channel, sigma=max(channel.sigma, channel.axis.spread))
        for _ in range(STEPS):
            channel = channel.fit(people, rows, weights)
        gain = -float(np.average(channel.costs(people, rows), weights=weights))
        if gain > best[0] + MARGIN:
            best = gain, channel
    return best


def _commonest(original: Column, released: Column, people: Codes, rows: Codes) -> list[Channel]:
    """Each value is released as it was in at least two pairs. Serves any number of values."""
    seen = pd.DataFrame({"x": people, "y": rows}).value_counts().reset_index()
    seen = seen[(seen["count"] > 1) & (seen["x"] > 0) & (seen["y"] > 0)].drop_duplicates("x")
    if seen.empty:
        return []
    places = np.full(len(original.labels), -1.0)
    places[seen["x"].to_numpy() - 1] = seen["y"].to_numpy()
    codes = np.arange(len(released.labels)) + 1.0
    # A released value that no pair explains belongs to the original ones that none shows.
    codes = np.where(np.isin(codes, places), codes, -1)
    return [intervals(Axis(original, places), released, codes, codes, False)]


def _counted(literal: Channel, people: Codes, rows: Codes) -> tuple[float, Lookup] | None:
    """The table of what was released for what, with its gain on pairs left out one by one."""
    original, released = literal.original, literal.released
    groups = np.arange(len(original.counts))
    if original.numeric and len(groups) > 4 * QUANTILE_GROUPS:
        groups = np.r_[0, 1 + (original.shares.cumsum() * (QUANTILE_GROUPS - 1)).astype(int)]
    if (groups[-1] + 1) * len(released.counts) > MAX_TABLE:
        return None
    counts = np.zeros((groups[-1] + 1, len(released.counts)))
    np.add.at(counts, (groups[people], rows), 1)
    shares, totals = released.counts / len(released.codes) + 1 / FAR, counts.sum(axis=1)
    left_out = (counts[groups[people], rows] - 1) / shares[rows]
    gain, prior = max(
        (float(np.log((left_out + prior) / (totals[groups[people]] - 1 + prior)).mean()), prior)
        for prior in (0.01, 0.1, 1.0, 10.0)
    )
    table = -np.log((counts / shares + prior) / (totals[:, None] + prior))
    return gain, Lookup(original, released, groups, table)
