"""The one model of the folded sheet: its facets, their places and order, and its creases."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import compress
from typing import Any, Protocol

import numpy as np
import shapely

from foldpress.arrays import Bools, Floats, Ints
from foldpress.origami.facet import Facet, sides_of
from foldpress.origami.line import TOLERANCE, FoldLine, Pose

SCORE = -1
"""The number of the fold of a crease that the blank comes with."""


class Move(Protocol):
    def apply(self, state: "FoldedSheet") -> "FoldedSheet": ...


@dataclass(frozen=True, eq=False)
class Crease:
    """A straight crease in the flat sheet, the fold that makes it, and its sense from the front."""

    ends: Floats
    fold: int
    valley: bool
    angle: float = 0.0
    """The radians by which its pattern folds a score, if it says."""


@dataclass(frozen=True, eq=False)
class ClosedFold:
    """A fold that has not been opened again, with its line where that lies now."""

    number: int
    line: FoldLine
    on_top: bool = True
    """Whether its flap is above its base. Turning the sheet over changes that."""
    page: bool = False
    """Whether it has turned a page. Neither it nor any fold before it can then be opened alone."""


@dataclass(frozen=True, eq=False)
class Join:
    """The side that two facets share: its ends in the flat sheet, and on the table."""

    facets: tuple[int, int]
    flat: Floats
    table: Floats


@dataclass(frozen=True, eq=False)
class FoldedSheet:
    """A sheet of no thickness that lies flat on the table. Facets are listed from the bottom up."""

    outline: Floats
    """The flat sheet's corners, counter-clockwise."""
    facets: tuple[Facet, ...]
    creases: tuple[Crease, ...] = ()
    lines: tuple[FoldLine, ...] = ()
    """The line of each fold so far, where it lay when the fold was made."""
    closed: tuple[ClosedFold, ...] = ()
    reach: float = 0.0
    """How far the widest flap so far extends from its line."""
    holes: tuple[Floats, ...] = ()
    slits: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    """The ends of each straight cut that has paper on both sides."""
    glue: Floats = field(default_factory=lambda: np.empty((0, 5)))
    """For each spot its x and y, its area, its side (1 is the front) and its patch's number."""
    bonds: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    """The pairs of points of the flat sheet that glue has joined."""
    scoring: bool = False
    """Whether every crease that a move needs is scored beforehand."""
    bends: tuple[tuple[Floats, float], ...] = ()
    """Creases that stand at another angle than they have in the pile, each by its ends. With any,
    the model is not flat."""

    def changed(self, **fields: Any) -> "FoldedSheet":
        return replace(self, **fields)

    @cached_property
    def paper(self) -> shapely.Polygon:
        return shapely.Polygon(self.outline, self.holes)

    @property
    def cut_edges(self) -> Floats:
        """The ends of each straight piece of the outline, the holes and the slits."""
        return np.vstack([sides_of(self.outline, *self.holes), self.slits])

    @property
    def scores(self) -> Floats:
        ends = [one.ends for one in self.creases if self.scoring or one.fold == SCORE]
        return np.reshape(ends, (-1, 2, 2))

    @property
    def plain(self) -> bool:
        """Whether it is convex, and has no cuts, scores or glue."""
        extras = self.holes, self.slits, self.glue, self.scores
        return Facet(self.outline, self.outline).convex and not any(map(len, extras))

    def on_slit(self, points: Floats) -> Bools:
        return np.asarray(last_on(self.slits, points) >= 0)

    @cached_property
    def angles(self) -> Floats:
        """That of each join in radians, positive for a valley seen from the front."""
        ups = np.array(
            [[self.facets[k].face_up for k in j.facets] for j in self.joins], dtype=float
        )
        angles = np.pi * np.subtract(*ups.reshape(-1, 2).T)
        middles = np.reshape([join.flat.mean(axis=0) for join in self.joins], (-1, 2))
        bent = last_on(np.array([ends for ends, _ in self.bends]), middles)
        angles[bent >= 0] = [self.bends[index][1] for index in bent[bent >= 0]]
        return np.asarray(angles)

    def regions(self, joining: Bools) -> Ints:
        """A number for each facet, which is the same for those that some of the joins connect."""
        numbers = np.arange(len(self.facets))
        for join in compress(self.joins, joining):
            numbers[numbers == numbers[join.facets[0]]] = numbers[join.facets[1]]
        return numbers

    @cached_property
    def parts(self) -> Ints:
        """A number for each facet. Those that share one still lie as they do in the pile."""
        return self.regions(self.angles == self.changed(bends=()).angles)

    def angles_at(self, points: Floats) -> Floats:
        """At points of the flat sheet. Off the creases it is 0."""
        joins = last_on(np.array([join.flat for join in self.joins]), points)
        return np.asarray(np.append(self.angles, 0)[joins])

    @classmethod
    def flat(cls, width: float, height: float) -> "FoldedSheet":
        return cls.polygon(np.array([[0, 0], [width, 0], [width, height], [0, height]], float))

    @classmethod
    def polygon(cls, corners: Floats) -> "FoldedSheet":
        return cls(corners, (Facet(corners, corners),))

    @property
    def size(self) -> tuple[float, float]:
        width, height = np.ptp(self.outline, axis=0).tolist()
        return width, height

    @property
    def corners(self) -> Floats:
        """Those of all the facets, on the table."""
        return np.vstack([facet.table for facet in self.facets])

    @cached_property
    def joins(self) -> list[Join]:
        """A line that cuts a shared side cuts both its facets, so they always share a whole one."""
        rings = [
            sides_of(
                np.hstack([f.flat, f.table]), *(np.hstack([h, f.on_table(h)]) for h in f.holes)
            )
            for f in self.facets
        ]
        sides = np.vstack(rings)
        owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings]).tolist()
        slit = self.on_slit(sides[..., :2].mean(axis=1))
        middles = shapely.points(sides[..., :2].mean(axis=1))
        pairs = shapely.STRtree(middles).query(middles, "dwithin", 2 * TOLERANCE).T.tolist()
        return [
            Join((owners[a], owners[b]), sides[a, :, :2], sides[a, :, 2:])
            for a, b in pairs
            if owners[a] < owners[b] and not slit[a]
        ]

    def after(self, moves: Iterable[Move]) -> "FoldedSheet":
        return reduce(lambda state, move: move.apply(state), moves, self)

    def placed(self, pose: Pose) -> "FoldedSheet":
        return replace(
            self,
            facets=tuple(replace(facet, table=pose.of(facet.table)) for facet in self.facets),
            lines=tuple(line.placed(pose) for line in self.lines),
            closed=tuple(replace(one, line=one.line.placed(pose)) for one in self.closed),
        )

    def turned_about(self, axis: FoldLine) -> "FoldedSheet":
        """Laid on its other side."""
        closed = tuple(
            replace(c, line=c.line.mirrored(axis), on_top=not c.on_top) for c in self.closed
        )
        facets = tuple(facet.mirrored(axis) for facet in reversed(self.facets))
        return replace(self, facets=facets, closed=closed)

    def marked(self, line: FoldLine) -> "FoldedSheet":
        """The same sheet with one more line on which it may crease. Nothing moves."""
        splits = [facet.parts(line) for facet in self.facets]
        base, flap, cuts = ([one for split in splits for one in split[k]] for k in range(3))
        fresh = [Crease(np.asarray(cut), len(self.lines), True) for cut in cuts]
        return replace(
            self,
            facets=tuple(part for part in (*base, *flap[::-1]) if isinstance(part, Facet)),
            creases=(*self.creases, *fresh),
            lines=(*self.lines, line),
        )

    def flap(self, number: int) -> "FoldedSheet":
        """The paper that a fold has carried, alone."""
        return replace(self, facets=tuple(f for f in self.facets if number in f.carried_by))

    def spans(self, *, spine: bool = False) -> Floats:
        """The stations at which the pieces of the latest closed fold's crease start and end.

        Or else those of its spine: the earlier creases on its line that it has opened.
        """
        flap = [self.closed[-1].number in facet.carried_by for facet in self.facets]
        up = [facet.face_up for facet in self.facets]
        joins = [(*join.facets, join.table) for join in self.joins]
        ends = [end for a, b, end in joins if flap[a] != flap[b] and (up[a] == up[b]) == spine]
        return np.sort(self.closed[-1].line.station(np.reshape(ends, (-1, 2, 2))), axis=1)

    def cuts(self, line: FoldLine) -> list[Floats]:
        """The ends, on the table, of a line's way through each facet, from the bottom up."""
        return [facet.on_table(cut) for facet in self.facets for cut in facet.parts(line)[2]]

    def depths(self, line: FoldLine) -> tuple[float, float]:
        """How far the paper reaches from a line, on the staying side and on the moving side."""
        offsets = line.offset(self.corners)
        return float(-offsets.min()), float(offsets.max())

    def widths(self, line: FoldLine, stations: Floats) -> Floats:
        """How far it reaches behind a `line`, at each of some `stations` of that."""
        reach = np.hypot(*self.size) + np.abs(line.offset(self.facets[0].table)).max()
        across = shapely.linestrings([line.point(at, np.array([-reach, reach])) for at in stations])
        probes, facets = self._footprints.query(across, "intersects")
        cuts = shapely.intersection(self._footprints.geometries[facets], across[probes])
        points, owners = shapely.get_coordinates(cuts, return_index=True)
        widths = np.zeros(len(stations))
        np.maximum.at(widths, probes[owners], -line.offset(points))
        return widths

    @cached_property
    def _footprints(self) -> shapely.STRtree:
        return shapely.STRtree([facet.footprint for facet in self.facets])

    def covering(self, points: Floats) -> Bools:
        """For each point of the table, which facets lie over it (points x facets)."""
        found = np.zeros((len(points), len(self.facets)), dtype=bool)
        found[tuple(self._footprints.query(shapely.points(points), "dwithin", TOLERANCE))] = True
        return found

    def layers_at(self, point: Floats) -> list[int]:
        """The facets under a point, from the bottom up. On an edge, a layer still counts once."""
        angles = np.linspace(0.1, 2 * np.pi + 0.1, 16, endpoint=False)
        around = point + 25 * TOLERANCE * np.column_stack([np.cos(angles), np.sin(angles)])
        found = self._footprints.query(shapely.points(around), "intersects")
        inside = self._footprints.query(shapely.points(point).buffer(TOLERANCE), "within")
        if len(inside) == self.covering(point[None]).sum():
            return sorted(inside.tolist())
        thickest = np.bincount(found[0], minlength=1).argmax()
        return sorted(found[1, found[0] == thickest].tolist())

    def facets_at(self, points: Floats) -> Ints:
        """The facet that each point of the flat sheet belongs to."""
        tree = shapely.STRtree([facet.in_sheet for facet in self.facets])
        return np.asarray(tree.nearest(shapely.points(points)), dtype=np.int64)

    def on_table(self, points: Floats, facets: Ints) -> Floats:
        """Where points of the flat sheet lie, each moving with its facet."""
        places = np.empty_like(points)
        for index in np.unique(facets):
            places[facets == index] = self.facets[index].on_table(points[facets == index])
        return places


def last_on(segments: Floats, points: Floats) -> Ints:
    """For each point, the last of some segments that it lies on, or else -1."""
    found = np.full(len(points), -1)
    if len(segments) and len(points):
        tree = shapely.STRtree(shapely.linestrings(segments))
        np.maximum.at(found, *tree.query(shapely.points(points), "dwithin", 2 * TOLERANCE))
    return found


def overlaps(facets: Sequence[Facet], margin: float = 3 * TOLERANCE) -> Ints:
    """The pairs of them that lie on each other within a `margin` of their sides, the earlier first
    (2 x pairs)."""
    inner = shapely.buffer([facet.footprint for facet in facets], -margin, quad_segs=1)
    pairs = shapely.STRtree(inner).query(inner, "intersects")
    return np.asarray(pairs[:, pairs[0] < pairs[1]])
