"""Find valley folds through all layers that leave a given crease pattern."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import shapely

from foldpress.arrays import Floats, Ints
from foldpress.origami.facet import Facet
from foldpress.origami.line import TOLERANCE, FoldLine
from foldpress.origami.moves import Fold
from foldpress.origami.state import FoldedSheet

SLACK = 1e-3
"""The share of the sheet's longer side by which rounded coordinates may be off."""
MOST_WORK = 4000
"""The search gives up after cutting about this many facets, which takes a fraction of a
second. It counts and does not time them, so that every machine finds the same order."""
NEARLY = 0.95
"""Creases of this share of the wanted length may be all of them, given rounded coordinates."""


@dataclass(frozen=True, eq=False)
class Order:
    lines: tuple[FoldLine, ...]
    unmade: Ints
    """The edges that these folds leave flat. None is left if the search succeeded."""
    exhausted: bool = True
    """Whether every order was tried."""


def find_order(size: tuple[float, float], edges: Floats, senses: Floats, most: int) -> Order:
    """`edges` is E x 2 x 2. A sense is +1 for a valley, -1 for a mountain and 0 for either.

    Without a solution, gives the order of at most `most` folds that makes the most of them.
    """
    search = _Search(size, edges, senses, most)
    best, longest = FoldedSheet.flat(*size), 0.0
    for pattern in search.walks(best):
        length = sum(math.dist(*crease.ends) for crease in pattern.creases)
        if length > NEARLY * search.length and not len(search.unmade(pattern)):
            return Order(pattern.lines, np.empty(0, dtype=np.int64))
        if length > longest:
            best, longest = pattern, length
    return Order(best.lines, search.unmade(best), search.exhausted)


class _Search:
    def __init__(self, size: tuple[float, float], edges: Floats, senses: Floats, most: int) -> None:
        self._edges, self._most = edges, most
        self._slack, self.work = SLACK * max(size), 0
        self._seen: set[frozenset[tuple[object, ...]]] = set()
        self._lines: list[FoldLine] = []  # each through the two ends of all the edges on it
        order = np.argsort(-np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1), kind="stable")
        left, senses = edges[order], senses[order]
        runs: dict[bool, list[Floats]] = {True: [], False: []}  # of what may be a valley, or not
        self._sign, self._budget, self.length = 1, MOST_WORK, 0.0
        """The length is that of all the wanted creases. Where edges overlap, it counts once."""
        self._cuts: dict[tuple[object, ...], list[Floats]] = {}
        while len(left):
            line = FoldLine.through(*left[0])
            on_line = np.abs(line.offset(left)).max(axis=1) < self._slack
            points = left[on_line].reshape(-1, 2)
            self._lines.append(FoldLine.through(*points[np.argsort(line.station(points))[[0, -1]]]))
            starts, ends = np.sort(np.sort(line.station(left[on_line]), axis=1), axis=0).T
            self.length += (ends - np.maximum(starts, [-np.inf, *ends[:-1]])).sum()
            for valley, other in ((True, -1), (False, 1)):
                joined = shapely.line_merge(
                    shapely.MultiLineString(list(left[on_line & (senses != other)]))
                )
                runs[valley] += [
                    shapely.get_coordinates(run)[[0, -1]] for run in shapely.get_parts(joined)
                ]
            left, senses = left[~on_line], senses[~on_line]
        self._allowed = {valley: self._around(np.array(found)) for valley, found in runs.items()}
        self._axes = np.array([(line.origin, line.outward) for line in self._lines])

    def walks(self, flat: FoldedSheet) -> Iterator[FoldedSheet]:
        """Small flaps first, as people fold. If that runs out, large ones, as a fan needs."""
        for self._sign, budget in ((1, MOST_WORK), (-1, MOST_WORK // 2)):
            self.work, self._budget, self._seen = 0, budget, set()
            yield from self.walk(flat)
            if self.exhausted:
                return

    @property
    def exhausted(self) -> bool:
        return self.work < self._budget

    def walk(self, pattern: FoldedSheet) -> Iterator[FoldedSheet]:
        """Depth first, every pile whose creases all belong to the wanted pattern."""
        state = frozenset((*f.flat.mean(axis=0).round(4), f.face_up) for f in pattern.facets)
        if state in self._seen:
            return
        self._seen.add(state)
        yield pattern
        for line in self._candidates(pattern) if len(pattern.lines) < self._most else ():
            if self.work >= self._budget:
                return
            self.work += len(pattern.facets)
            folded = Fold(line).apply(pattern)
            fresh = folded.creases[len(pattern.creases) :]
            if fresh and all(self._wanted(c.ends, valley=c.valley) for c in fresh):
                yield from self.walk(folded)

    def unmade(self, pattern: FoldedSheet) -> Ints:
        made = self._around(np.array([crease.ends for crease in pattern.creases]))
        self.work += len(pattern.creases) // 4
        return np.flatnonzero(~shapely.covers(made, shapely.linestrings(self._edges)))

    def _candidates(self, pattern: FoldedSheet) -> list[FoldLine]:
        """Both ways to fold along each wanted crease that crosses a facet."""
        corners = np.vstack([facet.table for facet in pattern.facets])
        found: list[FoldLine] = []
        known = np.empty((0, 2, 2))  # the origin and the normal of each line that is found
        for facet in pattern.facets:
            if not (cuts := self._wanted_cuts(facet)):
                continue
            self.work += 1 + len(cuts) // 2
            for points in facet.on_table(np.vstack(cuts)).reshape(-1, 2, 2):
                offsets = ((points - known[:, :1]) * known[:, 1:]).sum(axis=2)
                if (np.abs(offsets).max(axis=1) > self._slack).all():
                    ends = self._snapped(points, corners)
                    found += [FoldLine.through(*ends), FoldLine.through(*ends[::-1])]
                    known = np.vstack([known, [[found[-1].origin, found[-1].outward]]])
                    self.work += 1
        # Of two equal halves, the one further from the origin moves.
        return sorted(
            found, key=lambda f: (self._sign * round(f.offset(corners).max(), 4), -f.outward.sum())
        )

    def _wanted_cuts(self, facet: Facet) -> list[Floats]:
        """The wanted creases that run right across a facet, and would be valleys as it lies."""
        key = (facet.face_up, *np.sort(facet.flat.round(6), axis=0).flat)
        if key not in self._cuts and self.work < self._budget:
            unmoved, lines = Facet(facet.flat, facet.flat), self._lines
            offsets = ((facet.flat - self._axes[:, :1]) * self._axes[:, 1:]).sum(axis=2)
            across = (offsets.min(axis=1) < -TOLERANCE) & (offsets.max(axis=1) > TOLERANCE)
            cuts = [unmoved.split(line)[2][:, :2] for line in compress(lines, across)]
            self.work += 1 + len(cuts)
            self._cuts[key] = [
                cut
                for cut in cuts
                if len(cut) == 2
                and math.dist(*cut) > 2 * self._slack
                and self._wanted(cut, valley=facet.face_up)
            ]
        return self._cuts.get(key, [])

    def _snapped(self, points: Floats, corners: Floats) -> Floats:
        distances = np.linalg.norm(points[:, None] - corners, axis=2)
        close = distances.min(axis=1, keepdims=True) < self._slack
        return np.where(close, corners[distances.argmin(axis=1)], points)

    def _wanted(self, ends: Floats, *, valley: bool) -> bool:
        short = math.dist(*ends) < 2 * self._slack
        return short or bool(self._allowed[valley].covers(shapely.linestrings(ends)))

    def _around(self, segments: Floats) -> shapely.Geometry:
        """All that is near enough to some segments to count as on them."""
        area = (
            shapely.multilinestrings(segments).buffer(2 * self._slack, quad_segs=2)
            if len(segments)
            else shapely.Polygon()
        )
        shapely.prepare(area)
        return area
