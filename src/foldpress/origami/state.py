"""The one model of the folded sheet: its facets, their places and order, and its creases."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Protocol

import numpy as np
import shapely

from foldpress.arrays import Bools, Floats, Ints
from foldpress.origami.facet import Facet
from foldpress.origami.line import TOLERANCE, FoldLine


class Move(Protocol):
    def apply(self, state: "FoldedSheet") -> "FoldedSheet": ...


@dataclass(frozen=True, eq=False)
class Crease:
    """A straight crease in the flat sheet, the fold that makes it, and its sense from the front."""

    ends: Floats
    fold: int
    valley: bool


@dataclass(frozen=True, eq=False)
class FoldedSheet:
    """A sheet of no thickness that lies flat on the table. Facets are listed from the bottom up."""

    size: tuple[float, float]
    facets: tuple[Facet, ...]
    creases: tuple[Crease, ...] = ()
    lines: tuple[FoldLine, ...] = ()
    """The line of each fold so far, where it lay when the fold was made."""
    closed: tuple[tuple[int, FoldLine], ...] = ()
    """The number of each fold that has not been opened again, and where its line lies now."""
    reach: float = 0.0
    """How far the widest flap so far extends from its line."""

    @classmethod
    def flat(cls, width: float, height: float) -> "FoldedSheet":
        corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], dtype=float)
        return cls((width, height), (Facet(corners, corners),))

    def after(self, moves: Iterable[Move]) -> "FoldedSheet":
        return reduce(lambda state, move: move.apply(state), moves, self)

    def divided(self, line: FoldLine) -> tuple[list[Facet], list[Facet], tuple[Crease, ...]]:
        """The facets of a fold's base, those of its flap, and all the creases once it is made."""
        base, flap, creases = [], [], list(self.creases)
        for facet in self.facets:
            stays, moves, cut = facet.split(line)
            base += [stays] if stays else []
            flap += [moves] if moves else []
            if stays and moves:
                creases.append(Crease(cut[:, :2], len(self.lines), facet.face_up))
        return base, flap, tuple(creases)

    def marked(self, line: FoldLine) -> "FoldedSheet":
        """The same sheet with one more line on which it may crease. Nothing moves."""
        base, flap, creases = self.divided(line)
        facets = (*base, *reversed(flap))
        return replace(self, facets=facets, creases=creases, lines=(*self.lines, line))

    def cuts(self, line: FoldLine) -> list[Floats]:
        """The ends, on the table, of a line's way through each facet, from the bottom up."""
        splits = [facet.split(line) for facet in self.facets]
        return [cut[:, 2:] for base, flap, cut in splits if base and flap]

    def spans(self, line: FoldLine) -> Floats:
        """The stations at which each of the `cuts` starts and ends."""
        return np.sort(line.station(np.reshape(self.cuts(line), (-1, 2, 2))), axis=1)

    def layers_along(self, line: FoldLine) -> int:
        """The most layers that a line passes through at any one place."""
        starts, ends = self.spans(line).T
        inside = starts[:, None] + 5 * TOLERANCE  # past the layers that end where these start
        return int(((starts < inside) & (inside < ends)).sum(axis=1).max(initial=1))

    def depths(self, line: FoldLine) -> tuple[float, float]:
        """How far the paper reaches from a line, on the staying side and on the moving side."""
        offsets = line.offset(np.vstack([facet.table for facet in self.facets]))
        return float(-offsets.min()), float(offsets.max())

    def widths(self, line: FoldLine, station: float) -> tuple[float, float]:
        """The `depths` at one station of the line."""
        reach = np.hypot(*self.size) + np.abs(line.offset(self.facets[0].table)).max()
        across = shapely.LineString(line.point(station, np.array([-reach, reach])))
        cuts = shapely.intersection(self._footprints.geometries, across)
        offsets = line.offset(shapely.get_coordinates(cuts))
        return float(-offsets.min(initial=0)), float(offsets.max(initial=0))

    @cached_property
    def _footprints(self) -> shapely.STRtree:
        return shapely.STRtree([facet.footprint for facet in self.facets])

    def covering(self, points: Floats) -> Bools:
        """For each point of the table, which facets lie over it (points x facets)."""
        found = np.zeros((len(points), len(self.facets)), dtype=bool)
        found[tuple(self._footprints.query(shapely.points(points), "dwithin", TOLERANCE))] = True
        return found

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
