"""Find valley folds through all layers that leave a given crease pattern."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.origami.facet import Facet
from foldpress.origami.line import FoldLine
from foldpress.origami.moves import Fold
from foldpress.origami.state import FoldedSheet

SLACK = 1e-3
"""The share of the sheet's longer side by which rounded coordinates may be off."""
PARALLEL = 0.9
"""The cosine above which two edges are compared at all. Their offsets then decide."""
MOST_SPLITS = 60_000
"""The search gives up after cutting this many facets, which takes a few seconds."""


@dataclass(frozen=True, eq=False)
class Order:
    lines: tuple[FoldLine, ...]
    unmade: Ints
    """The edges that these folds leave flat. None is left if the search succeeded."""
    exhausted: bool = True
    """Whether every order was tried."""


def find_order(size: tuple[float, float], edges: Floats, senses: Floats, most: int) -> Order:
    """`edges` is E x 2 x 2. A sense is +1 for a valley, -1 for a mountain and 0 for either.

    Without a solution, gives the order of at most `most` folds that makes the most edges.
    """
    search = _Search(size, edges, senses, most)
    best = Order((), np.arange(len(edges)))
    for pattern in search.walk(FoldedSheet.flat(*size)):
        if len(unmade := search.unmade(pattern)) < len(best.unmade):
            best = Order(pattern.lines, unmade)
        if not len(unmade):
            break
    return Order(best.lines, best.unmade, search.work < MOST_SPLITS)


class _Search:
    def __init__(self, size: tuple[float, float], edges: Floats, senses: Floats, most: int) -> None:
        self._edges, self._senses, self._most = edges, senses, most
        self._slack, self.work = SLACK * max(size), 0
        self._seen: set[frozenset[tuple[object, ...]]] = set()
        self._lines: list[Floats] = []  # the two ends of all the edges on each straight line
        left = edges[np.argsort(-np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1), kind="stable")]
        while len(left):
            line = FoldLine.through(*left[0])
            on_line = np.abs(line.offset(left)).max(axis=1) < self._slack
            points = left[on_line].reshape(-1, 2)
            self._lines.append(points[np.argsort(line.station(points))[[0, -1]]])
            left = left[~on_line]

    def walk(self, pattern: FoldedSheet) -> Iterator[FoldedSheet]:
        """Depth first, every pile whose creases all belong to the wanted pattern."""
        state = frozenset((*f.flat.mean(axis=0).round(4), f.face_up) for f in pattern.facets)
        if state in self._seen:
            return
        self._seen.add(state)
        yield pattern
        for line in self._candidates(pattern) if len(pattern.lines) < self._most else ():
            if self.work >= MOST_SPLITS:
                return
            self.work += len(pattern.facets)
            folded = Fold(line).apply(pattern)
            fresh = folded.creases[len(pattern.creases) :]
            if fresh and all(self._wanted(c.ends, valley=c.valley) for c in fresh):
                yield from self.walk(folded)

    def unmade(self, pattern: FoldedSheet) -> Ints:
        made = np.array([crease.ends for crease in pattern.creases]).reshape(-1, 2, 2)
        self.work += len(self._edges) // 2
        return np.flatnonzero([not self._covered(edge, made) for edge in self._edges])

    def _candidates(self, pattern: FoldedSheet) -> list[FoldLine]:
        """Both ways to fold along each wanted crease that crosses a facet. Small flaps first."""
        corners = np.vstack([facet.table for facet in pattern.facets])
        found: list[FoldLine] = []
        for facet in pattern.facets:
            unmoved = FoldedSheet(pattern.size, (Facet(facet.flat, facet.flat),))
            for ends in self._lines if self.work < MOST_SPLITS else ():
                self.work += 1
                for cut in unmoved.cuts(FoldLine.through(*ends)):
                    long = np.linalg.norm(cut[1] - cut[0]) > 2 * self._slack
                    if long and self._wanted(cut, valley=facet.face_up):
                        points = self._snapped(facet.on_table(cut), corners)
                        if all(np.abs(f.offset(points)).max() > self._slack for f in found):
                            found += [FoldLine.through(*points), FoldLine.through(*points[::-1])]
        # Of two equal halves, the one further from the origin moves.
        return sorted(found, key=lambda f: (round(pattern.depths(f)[1], 4), -f.outward.sum()))

    def _snapped(self, points: Floats, corners: Floats) -> Floats:
        distances = np.linalg.norm(points[:, None] - corners, axis=2)
        close = distances.min(axis=1, keepdims=True) < self._slack
        return np.where(close, corners[distances.argmin(axis=1)], points)

    def _wanted(self, ends: Floats, *, valley: bool) -> bool:
        if np.linalg.norm(ends[1] - ends[0]) < 2 * self._slack:
            return True
        return self._covered(ends, self._edges[self._senses != (-1 if valley else 1)])

    def _covered(self, ends: Floats, others: Floats) -> bool:
        """Whether a segment lies along some others, with no gap."""
        length, reached = float(np.linalg.norm(ends[1] - ends[0])), 0.0
        spans = others[:, 1] - others[:, 0]
        line = FoldLine.through(*ends)
        stations = line.station(others)
        # Compare only where the two overlap, since a short segment gives a poor direction.
        rise = np.where(np.abs(spans @ line.along) > 1e-12, spans @ line.along, 1e-12)
        beside = (stations.clip(0, length) - stations[:, :1]) / rise[:, None]
        offsets = line.offset(others[:, :1]) + beside * (spans @ line.outward)[:, None]
        parallel = np.abs(rise) > PARALLEL * np.linalg.norm(spans, axis=1)
        along = np.sort(stations[parallel & (np.abs(offsets).max(axis=1) < 2 * self._slack)])
        for start, end in along[np.argsort(along[:, 0])]:
            if start <= reached + 2 * self._slack:
                reached = max(reached, end)
        return reached >= max(length - 2 * self._slack, length / 2)
