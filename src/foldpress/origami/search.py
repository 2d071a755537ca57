"""Find an order of folds that leaves a given crease pattern."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, takewhile

import numpy as np
import shapely

from foldpress.arrays import Bools, Floats, Ints
from foldpress.errors import SettingsError
from foldpress.origami.facet import Facet
from foldpress.origami.line import TOLERANCE, FoldLine
from foldpress.origami.moves import Fold, TurnOver
from foldpress.origami.state import FoldedSheet

SLACK = 1e-3
"""The share of the sheet's longer side by which rounded coordinates may be off."""
MOST_WORK = 4000
"""The search gives up after cutting about this many facets, which takes a fraction of a
second. It counts and does not time them, so that every machine finds the same order."""
MOST_RANKED = 64
"""The lines, from the longest, that are worth ranking in that time."""
NEARLY = 0.95
"""Creases of this share of the wanted length may be all of them, given rounded coordinates."""


Path = tuple[tuple[Fold, bool], ...]
"""Folds as seen from the front, each with whether it is a mountain."""


@dataclass(frozen=True, eq=False)
class Order:
    folds: Path
    state: FoldedSheet
    unmade: Ints
    """The edges that these folds leave flat. None is left if the search succeeded."""
    exhausted: bool = True
    """Whether every order was tried."""


def find_order(
    flat: FoldedSheet,
    edges: Floats,
    senses: Floats,
    late: Bools,
    most: int,
    accept: Callable[[Order], bool],
    *,
    simple: bool,
) -> Order:
    """`edges` is E x 2 x 2. A sense is +1 for a valley, -1 for a mountain and 0 for either.

    The `late` edges are tried last.
    A `simple` search tries only valley folds through all layers. Without a solution, this gives
    the order of at most `most` folds that makes the most of the edges.
    """
    search = _Search(flat.size, edges, senses, most, simple)
    if not simple:
        search.rank_lines(senses, late)
    best: tuple[Path, FoldedSheet] = (), flat
    longest = 0.0
    for path, pattern in search.walks(flat):
        length = sum(math.dist(*crease.ends) for crease in pattern.creases)
        if length > NEARLY * search.length and not len(search.unmade(pattern)):
            search.work += len(pattern.facets) * len(path)
            if accept(order := Order(path, pattern, np.empty(0, dtype=np.int64))):
                return order
        if length > longest:
            best, longest = (path, pattern), length
    return Order(*best, search.unmade(best[1]), search.exhausted)


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A line on the table, and the facets that want a valley along it."""

    ends: Floats
    rank: float
    facets: set[int]


class _Search:
    def __init__(
        self, size: tuple[float, float], edges: Floats, senses: Floats, most: int, simple: bool
    ) -> None:
        self._edges, self._most, self._simple = edges, most, simple
        self._slack, self.work = SLACK * max(size), 0
        self._seen: set[frozenset[tuple[object, ...]]] = set()
        self._lines: list[FoldLine] = []  # each through the two ends of all the edges on it
        order = np.argsort(-np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1), kind="stable")
        left, senses = edges[order], senses[order]
        runs: dict[bool, list[Floats]] = {True: [], False: []}  # of what may be a valley, or not
        self._sign, self._budget, self.length = 1, MOST_WORK, 0.0
        """The length is that of all the wanted creases. Where edges overlap, it counts once."""
        self._cuts: dict[tuple[object, ...], list[tuple[Floats, float]]] = {}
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
        self._ranks = np.zeros(len(self._lines))
        self._axes = np.array([(line.origin, line.outward) for line in self._lines])

    def rank_lines(self, senses: Floats, late: Bools) -> None:
        """A fold that comes early lays later creases on others of the opposite sense. So the lines
        are ranked by the length of crease that they lay so, less that which they do not."""
        middles = self._edges.mean(axis=1)
        lengths = np.linalg.norm(self._edges[:, 1] - self._edges[:, 0], axis=1)
        for index, line in enumerate(self._lines[:MOST_RANKED]):
            offsets, (x, y) = line.offset(middles), line.mirror(middles).T
            valley, mountain = (shapely.contains_xy(self._allowed[v], x, y) for v in (True, False))
            gains = np.where(np.where(senses > 0, mountain, valley), lengths, -lengths)
            sides = [gains[side * offsets > self._slack].sum() for side in (1, -1)]
            on_line = np.abs(line.offset(self._edges)).max(axis=1) < self._slack
            self._ranks[index] = -np.inf if late[on_line].any() else round(max(sides), 4)

    def walks(self, flat: FoldedSheet) -> Iterator[tuple[Path, FoldedSheet]]:
        """Small flaps first, as people fold. If that runs out, large ones, as a fan needs."""
        for self._sign, budget in ((1, MOST_WORK), (-1, MOST_WORK // 2)):
            self.work, self._budget, self._seen = 0, budget, set()
            yield from self.walk((), flat)
            if self.exhausted:
                return

    @property
    def exhausted(self) -> bool:
        return self.work < self._budget

    def walk(self, path: Path, pattern: FoldedSheet) -> Iterator[tuple[Path, FoldedSheet]]:
        """Depth first, every pile whose creases all belong to the wanted pattern."""
        state = frozenset((*f.flat.mean(axis=0).round(4), f.face_up) for f in pattern.facets)
        if state in self._seen:
            return
        self._seen.add(state)
        yield path, pattern
        if len(path) >= self._most:
            return
        views = [pattern] if self._simple else [pattern, TurnOver().apply(pattern)]
        options = [(*one, view) for view in views for one in self._candidates(view)]
        for _, fold, view in sorted(options, key=lambda option: -option[0]):
            if self.work >= self._budget:
                return
            if (folded := self._made(fold, view)) is not None:
                mountain = view is not pattern
                seen = fold.mirrored(TurnOver.axis(view)) if mountain else fold
                folded = TurnOver().apply(folded) if mountain else folded
                yield from self.walk((*path, (seen, mountain)), folded)

    def _made(self, fold: Fold, pattern: FoldedSheet) -> FoldedSheet | None:
        self.work += len(pattern.facets) * (2 if fold.layers else 1)
        with suppress(SettingsError):
            folded = fold.apply(pattern)
            fresh = folded.creases[len(pattern.creases) :]
            if fresh and all(self._wanted(c.ends, valley=c.valley) for c in fresh):
                return folded
        return None

    def unmade(self, pattern: FoldedSheet) -> Ints:
        made = self._around(np.array([crease.ends for crease in pattern.creases]))
        self.work += len(pattern.creases) // 4
        return np.flatnonzero(~shapely.covers(made, shapely.linestrings(self._edges)))

    def _candidates(self, pattern: FoldedSheet) -> Iterator[tuple[float, Fold]]:
        """Both ways to fold along each wanted crease across a facet, each with its rank."""
        corners, found = pattern.corners, list[_Candidate]()
        known = np.empty((0, 2, 2))  # the origin and the normal of each line that is found
        for index, facet in list(enumerate(pattern.facets))[:: 1 if self._simple else -1]:
            if not (cuts := self._wanted_cuts(facet)):
                continue
            self.work += 1 + len(cuts) // 2
            flat, ranks = zip(*cuts, strict=True)
            places = facet.on_table(np.vstack(flat)).reshape(-1, 2, 2)
            for points, rank in zip(places, ranks, strict=True):
                offsets = ((points - known[:, :1]) * known[:, 1:]).sum(axis=2)
                if len(same := np.flatnonzero(np.abs(offsets).max(axis=1) <= self._slack)):
                    found[same[0]].facets.add(index)
                    continue
                found.append(_Candidate(self._snapped(points, corners), rank, {index}))
                line = FoldLine.through(*found[-1].ends)
                known = np.vstack([known, [[line.origin, line.outward]]])
                self.work += 1
        ways = [(FoldLine.through(*one.ends[::way]), one) for one in found for way in (1, -1)]
        # Of two equal halves, the one further from the origin moves.
        ways.sort(
            key=lambda w: (self._sign * round(w[0].offset(corners).max(), 4), -w[0].outward.sum())
        )
        starts = np.cumsum([0, *(len(facet.table) for facet in pattern.facets[:-1])])
        for line, one in ways:
            offsets, near = line.offset(corners), 2 * self._slack
            crossed = (np.minimum.reduceat(offsets, starts) < -near) & (
                np.maximum.reduceat(offsets, starts) > near
            )
            if self._simple or one.facets.issuperset(np.flatnonzero(crossed).tolist()):
                yield one.rank, Fold(line)
            if not self._simple:
                at = one.ends.mean(axis=0) + near * line.outward
                under = pattern.layers_at(at)[::-1]
                count = len(list(takewhile(one.facets.__contains__, under[:-1])))
                yield from ((one.rank, Fold(line, layers, at)) for layers in range(count, 0, -1))

    def _wanted_cuts(self, facet: Facet) -> list[tuple[Floats, float]]:
        """The wanted creases that run right across a facet, and would be valleys as it lies.
        Each comes with its line's rank."""
        key = (facet.face_up, *np.sort(facet.flat.round(6), axis=0).flat)
        if key not in self._cuts and self.work < self._budget:
            unmoved, lines = Facet(facet.flat, facet.flat), self._lines
            offsets = ((facet.flat - self._axes[:, :1]) * self._axes[:, 1:]).sum(axis=2)
            across = (offsets.min(axis=1) < -TOLERANCE) & (offsets.max(axis=1) > TOLERANCE)
            cuts = [unmoved.split(line)[2][:, :2] for line in compress(lines, across)]
            self.work += 1 + len(cuts)
            self._cuts[key] = [
                (cut, rank)
                for cut, rank in zip(cuts, self._ranks[across], strict=True)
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
