"""Compare people with released rows, without visiting most pairs.

Rows that look alike share a block. The envelope of a block bounds the cost of all its rows, so
few blocks are opened.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel, subroutine
from unmask.perturbation.linkage.channels import NEVER, Channel, Intervals, Lookup
from unmask.perturbation.linkage.classes import classes_of
from unmask.perturbation.linkage.columns import Column

BLOCK = 32
CHUNK = 2048 * BLOCK
TIE = 1e-9
# A link that costs this much more than the best has no weight to speak of.
NEGLIGIBLE = 12.0


class Found(NamedTuple):
    rows: Ints
    """(queries, kept): a row of each of the cheapest classes, the best first."""
    sizes: Ints
    """The size of those classes, or 0 where there were fewer."""
    tied: Ints
    """The rows that cost what the query's own row costs."""
    work: int
    """Cells compared."""


class Index:
    """The distinct released rows, or with `of_people` the distinct people, in blocks."""

    def __init__(self, channels: Sequence[Channel], of_people: bool = False) -> None:
        self.of_people = of_people
        columns = [each.original if of_people else each.released for each in channels]
        self.classes = classes_of(columns)
        self.sizes = np.bincount(self.classes)
        first = np.empty(len(self.sizes), np.int64)
        first[self.classes] = np.arange(len(self.classes))
        self.rows = _alike_together(first, columns, [_information(each) for each in channels])

    def cheapest(
        self, channels: Sequence[Channel], queries: Ints, kept: int, own: Ints | None = None
    ) -> Found:
        """The `kept` cheapest classes for each query.

        To score an attack, give each query's `own` row. Then only cheaper classes are listed, and
        a query is given up once `kept` of them are found. That changes no cost.
        """
        asked, settings, tables = self._pack(channels, queries)
        limits, skipped = np.full(len(queries), np.inf), np.full(len(queries), -1)
        tied = np.zeros(len(queries), np.int64)
        if own is not None:
            limits, skipped = link_costs(channels, queries, own), self.classes[own]
            tied = self.sizes[skipped]
        costs, best = np.full((len(queries), kept), np.inf), np.full((len(queries), kept), -1)
        work = 0
        for rows in np.split(self.rows, range(CHUNK, len(self.rows), CHUNK)):
            blocks = _blocked(np.array([self._cells(c, rows, self.of_people) for c in channels]))
            envelopes = blocks.min(axis=3)
            envelopes[..., 1] = blocks[:, :, 1].max(axis=2)
            envelopes = _blocked(envelopes.transpose(1, 2, 0))
            bounds = np.empty(len(envelopes) * BLOCK)
            members = self.classes[rows]
            work += _scan(
                *(asked, blocks, envelopes, settings, tables, members, self.sizes),
                *(limits, skipped, costs, best, tied, bounds, np.empty(BLOCK)),
            )
        representative = np.empty(len(self.sizes), np.int64)
        representative[self.classes[self.rows]] = self.rows
        return Found(representative[best], np.where(best < 0, 0, self.sizes[best]), tied, work)

    @staticmethod
    def _cells(channel: Channel, rows: Ints, of_people: bool) -> Sequence[Floats]:
        if of_people:
            return channel.people(channel.original.codes[rows])
        return channel.rows(channel.released.codes[rows])

    def _pack(self, channels: Sequence[Channel], queries: Ints) -> tuple[Floats, Floats, Floats]:
        """The queries' cells and least costs, each channel's scale and ceiling, and the tables."""
        asked, settings = np.empty((len(queries), len(channels), 5)), np.zeros((len(channels), 2))
        tables = np.zeros(0)
        for at, channel in enumerate(channels):
            cells = asked[:, at].T
            cells[:4] = self._cells(channel, queries, not self.of_people)
            cells[4] = -NEVER if self.of_people else channel.least(channel.original.codes[queries])
            if isinstance(channel, Lookup):
                table = channel.table.T if self.of_people else channel.table
                if self.of_people:
                    cells[4] = table.min(axis=1)[cells[0].astype(int)]
                cells[0] = len(tables) + cells[0] * table.shape[1]
                tables = np.r_[tables, table.ravel()]
            else:
                settings[at] = channel.scale, channel.ceiling
        return asked, settings, tables


def link_costs(channels: Sequence[Channel], people: Ints, rows: Ints) -> Floats:
    costs = (c.costs(c.original.codes[people], c.released.codes[rows]) for c in channels)
    return np.asarray(sum(costs))


def _blocked(cells: Floats) -> Floats:
    """From (channels, 4, any) to (blocks, channels, 4, BLOCK). The last one fills its block."""
    padded = np.pad(cells, [(0, 0), (0, 0), (0, -cells.shape[2] % BLOCK)], "edge")
    return np.ascontiguousarray(padded.reshape(len(cells), 4, -1, BLOCK).transpose(2, 0, 1, 3))


def _information(channel: Channel) -> float:
    """Roughly, the bits that the column gives away."""
    shares = channel.released.shares
    bits = -float(np.log2(shares @ shares))
    if isinstance(channel, Intervals) and channel.noisy > channel.kept:
        return min(bits, float(np.log2(1 + channel.axis.spread / channel.sigma)))
    return bits


def _alike_together(rows: Ints, columns: Sequence[Column], bits: list[float]) -> Ints:
    """As in a k-d tree, each part is halved by the column that has the most left to tell."""
    for level in reversed(range((len(rows) // BLOCK).bit_length())):
        at = int(np.argmax(bits))
        bits[at] -= 1
        parts = np.arange(len(rows)) // (2 * BLOCK << level)
        rows = rows[np.argsort(parts << 32 | columns[at].codes[rows], kind="stable")]
    return rows


@subroutine
def _costs(
    total: Floats,
    queries: Floats,
    query: int,
    cells: Floats,
    block: int,
    settings: Floats,
    tables: Floats,
) -> None:
    """The costs of a block of rows, or of envelopes. Views would cost more than the arithmetic."""
    for row in range(BLOCK):
        total[row] = 0.0
    for at in range(len(settings)):
        low, high = queries[query, at, 0], queries[query, at, 1]
        inside, outside = queries[query, at, 2], queries[query, at, 3]
        least, scale, ceiling = queries[query, at, 4], settings[at, 0], settings[at, 1]
        if scale == 0:
            for row in range(BLOCK):
                code = cells[block, at, 0, row]
                total[row] += tables[int(low + code)] if code == cells[block, at, 1, row] else least
            continue
        for row in range(BLOCK):
            gap = max(max(cells[block, at, 0, row] - high, low - cells[block, at, 1, row]), 0.0)
            miss, within = min(gap * scale, NEVER), inside + cells[block, at, 2, row]
            beside = outside + cells[block, at, 3, row] + miss * miss
            total[row] += max(min(min(NEVER if gap > 0 else within, beside), ceiling), least)


@kernel
def _scan(
    queries: Floats,
    blocks: Floats,
    envelopes: Floats,
    settings: Floats,
    tables: Floats,
    members: Ints,
    sizes: Ints,
    limits: Floats,
    skipped: Ints,
    costs: Floats,
    best: Ints,
    tied: Ints,
    bounds: Floats,
    total: Floats,
) -> int:
    columns, last, work = len(settings), costs.shape[1] - 1, 0
    for query in range(len(queries)):
        own, scoring = limits[query], skipped[query] >= 0
        if scoring and best[query, last] >= 0:
            continue
        for group in range(len(envelopes)):
            _costs(total, queries, query, envelopes, group, settings, tables)
            for row in range(BLOCK):
                bounds[group * BLOCK + row] = total[row]
        work += len(blocks) * columns
        start = 0
        for block in range(len(blocks)):
            start = block if bounds[block] < bounds[start] else start
        for step in range(len(blocks)):
            block = start + step - (len(blocks) if start + step >= len(blocks) else 0)
            limit = own if scoring else min(costs[query, last], costs[query, 0] + NEGLIGIBLE)
            if bounds[block] > limit + TIE:
                continue
            _costs(total, queries, query, blocks, block, settings, tables)
            work += BLOCK * columns
            for row in range(min(BLOCK, len(members) - block * BLOCK)):
                cost, member = total[row], members[block * BLOCK + row]
                if cost > limit + TIE or member == skipped[query]:
                    continue
                if cost >= own - TIE:
                    tied[query] += sizes[member]
                elif cost < costs[query, last]:
                    place = last
                    while place > 0 and costs[query, place - 1] > cost:
                        costs[query, place] = costs[query, place - 1]
                        best[query, place] = best[query, place - 1]
                        place -= 1
                    costs[query, place], best[query, place] = cost, member
            if scoring and best[query, last] >= 0:
                break
    return work
