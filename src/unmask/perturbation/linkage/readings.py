"""The ways in which an attacker may read a released column, from the two columns alone."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from unmask.perturbation.linkage.channels import GAP, Axis, Channel, Intervals, Lookup
from unmask.perturbation.linkage.columns import FAR, Column, moments

ANYTHING = (GAP, FAR)
MAX_TABLE = 1_000_000
MASK = r"[*#•]|(?<=[\d*#xX-])[xX](?=[xX\d-]|$)|^[xX](?=[xX])"
SUPPRESSED = r"[*#•xX. -]+|(?i:any|suppressed|redacted|masked)"
SEPARATORS = r"\s*(?:[,;|~/]| or )\s*"
NEARLY_ALL = 0.98


def readings(original: Column, released: Column) -> list[Channel]:
    """The most literal first. A column that was evidently kept, or banded, has only that one."""
    if original.numeric and released.numeric:
        return _of_numbers(original, released)
    words, shown = _words(original), _words(released)
    places = _places(words, shown)
    literal: list[Channel] = [_same_words(original, released, places)]
    if (places < 0).any():
        literal += _masks(original, released, words, shown) + _sets(original, released, words)
    best = max(literal, key=lambda each: round(each.coverage, 9))
    if best.coverage > 0.5:
        return [best]
    guesses = [
        _by_frequency(original, released),
        by_rank(Axis(original, original.middles), released),
    ]
    return [each for each in (best, *guesses) if each and each.coverage] or [best]


def intervals(
    axis: Axis, released: Column, low: ArrayLike, high: ArrayLike, noisy: bool
) -> Intervals:
    """A gap stands for a gap, or for anything if the release has more gaps than the original."""
    rows, before = len(released.codes), axis.column.counts[0] / len(axis.column.codes)
    gap = (
        ANYTHING if released.counts[0] > rows * before + 2 * np.sqrt(rows * before) else (GAP, GAP)
    )
    channel = Intervals(axis, released, np.r_[gap[0], low], np.r_[gap[1], high])
    if not (noisy and axis.spread):
        return channel
    return replace(channel, kept=0.3, noisy=0.69, sigma=0.3 * axis.spread)


def distance(channel: Intervals) -> float:
    """How far the shares of people and of rows below any value differ: Kolmogorov's statistic."""
    filled = 1 - channel.axis.below[1]
    below = channel.axis.mass(np.array(-FAR), channel.high[1:]) / filled
    order = np.argsort(channel.high[1:], kind="stable")
    return float(np.abs(below[order] - channel.released.shares[order].cumsum()).max())


def by_rank(axis: Axis, released: Column) -> Intervals:
    """Undoes any rising map: logarithms, numbered bands, rounding down, a cap."""
    upper, released_upper = axis.column.shares.cumsum(), released.shares.cumsum()
    slack = 0.25 / max(len(axis.column.codes), len(released.codes))
    low, high = (
        axis.places[1:][np.searchsorted(upper, ranks).clip(max=len(upper) - 1)]
        for ranks in (released_upper - released.shares + slack, released_upper - slack)
    )
    return intervals(axis, released, np.minimum(low, high), high, axis.column.numeric)


def by_moments(axis: Axis, released: Column) -> Intervals:
    """Undoes a change of unit or origin."""
    mean, spread = moments(released.middles, released.shares)
    points = (released.middles - mean) * (axis.spread / (spread or 1)) + axis.mean
    return replace(intervals(axis, released, points, points, True), rescaled=True)


def _of_numbers(original: Column, released: Column) -> list[Channel]:
    if original.banded and (places := original.labels.get_indexer(released.labels)).min() >= 0:
        return [_same_words(original, released, places)]
    axis = Axis(original, original.middles)
    literal = intervals(axis, released, *released.ends, noisy=True)
    if released.banded:
        literal = _without_shared_ends(literal)
    sampling = 2 / np.sqrt(released.counts[1:].sum())
    if literal.coverage >= NEARLY_ALL and (released.banded or distance(literal) <= sampling / 2):
        return [replace(literal, kept=0.9, noisy=0.09 * bool(literal.noisy))]
    mean, spread = moments(released.middles, released.shares)
    # Noise adds its variance to the column's.
    excess = spread * np.sqrt(1 - (axis.spread / spread) ** 2) if spread > axis.spread else 0
    literal = replace(literal, sigma=max(literal.sigma, float(excess)))
    scaled, ranked = by_moments(axis, released), by_rank(axis, released)
    guesses: list[Channel] = [scaled, ranked]
    if len(released.labels) < len(original.labels) and _misfit(ranked) < 1e-9:
        # The counts fit exactly if neighbouring values were merged.
        return [replace(ranked, kept=0.9, noisy=0.09), scaled, literal]
    same_units = abs(mean - axis.mean) <= axis.spread and 0.2 * axis.spread <= spread
    return [literal, *guesses] if same_units or literal.coverage >= NEARLY_ALL else guesses


def _without_shared_ends(bands: Intervals) -> Intervals:
    """Whether 30 is in 20-30 or in 30-40 shows in the number of rows that each band has."""
    low, high = bands.low, bands.high
    wide = (low < high) & (low > GAP)
    raised = np.where(wide & np.isin(low, high[wide]), np.nextafter(low, np.inf), low)
    lowered = np.where(wide & np.isin(high, low[wide]), np.nextafter(high, -np.inf), high)
    best = min(replace(bands, high=lowered), replace(bands, low=raised), key=_misfit)
    # Bands that overlap in other ways were cut class by class, and both their ends count.
    return best if _misfit(best) < 0.2 else bands


def _misfit(bands: Intervals) -> float:
    """How far each band's share of the rows is from its share of the people, in all."""
    people = bands.axis.mass(bands.low[1:], bands.high[1:]) / (1 - bands.axis.below[1])
    return float(np.abs(people - bands.released.shares).sum())


def _words(column: Column) -> pd.Index[str]:
    return pd.Index(column.text(), dtype=str).str.casefold()


def _places(words: pd.Index[str], shown: pd.Index[str]) -> np.ndarray:
    """Where each shown word stands among the original ones, or -1."""
    first = np.flatnonzero(~words.duplicated())
    return np.append(first, -1)[words[first].get_indexer(shown)]


def _same_words(original: Column, released: Column, places: np.ndarray) -> Intervals:
    """A word that the original lacks may stand for anything."""
    exact = original.labels.get_indexer(released.labels)
    places = np.where(exact >= 0, exact, places)
    low, high = (np.where(places < 0, end, places) for end in ANYTHING)
    return intervals(Axis(original, np.arange(len(original.labels))), released, low, high, False)


def _masks(
    original: Column, released: Column, words: pd.Index[str], shown: pd.Index[str]
) -> list[Channel]:
    """Words that were cut short, as 130** or SW1, or masked in the same places, as ***-1234."""
    starred = shown.str.replace(MASK, "*", regex=True)
    if original.numeric:
        words = words.str.zfill(Counter(map(len, starred)).most_common(1)[0][0])
    ordered = np.array(sorted(words), object)
    stems = starred.str.rstrip("* ").to_numpy(object)
    low, high = ordered.searchsorted(stems) + 0.0, ordered.searchsorted(stems + "\U0010ffff") - 1.0
    unread = (high < low) | shown.str.fullmatch(SUPPRESSED)
    low[unread], high[unread] = ANYTHING
    axis = Axis(original, ordered.searchsorted(words.to_numpy(object)))
    found: list[Channel] = [intervals(axis, released, low, high, False)]
    shapes = starred[starred.str.contains("*", regex=False)].str.replace(r"[^*]", "?", regex=True)
    if len(shapes):
        shape = Counter(shapes).most_common(1)[0][0]
        hidden = [
            "".join("*" if s == "*" else c for s, c in zip(shape, word, strict=False))
            for word in words
        ]
        places, distinct = pd.factorize(pd.Index(hidden))
        at = distinct.get_indexer(starred)
        low, high = (np.where(at < 0, end, at) for end in ANYTHING)
        found.append(intervals(Axis(original, places), released, low, high, False))
    return found


def _sets(original: Column, released: Column, words: pd.Index[str]) -> list[Channel]:
    """Lists of values, as {single, widowed}."""
    if len(words) * len(released.labels) > MAX_TABLE:
        return []
    fits = np.ones((len(original.counts), len(released.counts)), bool)
    for code, word in enumerate(_words(released), 1):
        members = words.isin(
            [word, *re.split(SEPARATORS, re.sub(r"^[\[{(]|[]})]$|['\"]", "", word))]
        )
        if members.any():
            fits[:, code] = np.r_[False, members]
    mass = original.counts @ fits / len(original.codes)
    table = -np.log(fits / mass + 1e-6)
    coverage = float(released.shares @ ~fits[0, 1:])
    return [Lookup(original, released, np.arange(len(fits)), table, coverage)]


def _by_frequency(original: Column, released: Column) -> Intervals | None:
    """Values that were given other names keep their counts."""
    if len(original.labels) != len(released.labels):
        return None
    before, after = (np.argsort(np.argsort(c.shares, kind="stable")) for c in (original, released))
    return intervals(Axis(original, before), released, after, after, False)
