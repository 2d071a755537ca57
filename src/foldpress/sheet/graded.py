"""A mesh that follows every crease, fine beside the creases and coarse away from them.

Points are laid in rows parallel to each crease, because a sheet of nearly rigid triangles bends
freely only about straight rows of edges. Straight folds cut a convex sheet into convex facets, so
Qhull's Delaunay triangulation of each facet is the constrained triangulation of the whole.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist

from foldpress.arrays import Bools, Floats
from foldpress.origami.line import TOLERANCE, FoldLine, cross2
from foldpress.origami.state import FoldedSheet
from foldpress.sheet.mesh import Mesh

FIRST_ROW = 1.0
"""Distance from a crease to the first row, in spacings. It is the tool's lever on the crease: at
0.7, the reference's load closes some segments and not others."""
GROWTH = 0.3
"""How much the distance between rows grows per unit of distance from the crease."""
TRIM = 0.1
"""A corner of the sheet that a crease misses by less than this many spacings is left out of the
mesh. It could only be the tip of a sliver."""
SLIVER = 0.3
"""A triangle on a crease that is lower than this many spacings gives the tool no lever."""
COARSEST = 4.0
"""The largest distance between neighbours, in spacings."""
CLEARANCE = 0.8
"""A row ends where another crease is nearer than this share of the row's distance from its own.
Under 1, so that the rows of two creases meet at the bisector and leave no hole."""
ROW_STRETCH, BORDER_STRETCH = 1.4, 1.3
"""Points along a row or the border are this much further apart than the rows are, since paper
bends across the rows and hardly along them."""
BORDER_MARGIN, ROW_ROOM = 0.45, 0.62
"""A point of a row keeps these shares of the local size from the border and from other points.
Any closer, and it makes a sliver."""
FILLER_MARGIN, FILLER_ROOM = 0.7, 1.05
"""The same for a point that fills a hole. Both are larger, so that it never breaks up a row."""
BORDER_SAMPLES = 64
"""The places along a stretch of border among which its points are chosen."""
BARREL = 1e-4
"""A distortion far above rounding error and far below any distance between points."""


def graded_mesh(pattern: FoldedSheet, spacing: float, coarsening: float = 1) -> Mesh:
    """Mesh a pattern with a row of vertices `spacing` from each crease.

    Edges along the creases and rows are `coarsening` spacings long, and the rows spread out that
    many times faster.
    """
    cloud = _Cloud(pattern, spacing, coarsening)
    for facet in pattern.facets:
        cloud.offer(facet.flat, TOLERANCE)
    corners = cloud.points
    for crease in pattern.creases:
        for start, end in pairwise(_along(crease.ends, corners)):
            points = _divide(start, end, cloud.segment)
            cloud.offer(points[cloud.has_room_beside(points, crease.ends)], TOLERANCE)
    rows = list(_rows(cloud))
    for offset, ends in rows:
        cloud.offer_row(ends, offset, on_border=True)
    cloud.fill_border()
    for offset, ends in rows:
        cloud.offer_row(ends, offset, on_border=False)
    cloud.fill_interior()
    away = cloud.crease_distance(cloud.points)
    stray = (away > TOLERANCE) & (away < TRIM * spacing)
    stray &= np.isin(np.arange(len(away)), np.argmin(cdist(cloud.outline, cloud.points), axis=1))
    mesh = _triangulate(pattern, cloud.points[~stray])
    levers = _levers(mesh, cloud) if coarsening > 1 else np.empty((0, 2))
    return _triangulate(pattern, np.vstack([mesh.points, levers])) if len(levers) else mesh


def _levers(mesh: Mesh, cloud: "_Cloud") -> Floats:
    """Points that give the tool a lever on a crease beside a sliver, in a facet that has room.

    Such slivers lie where creases only just miss each other.
    """
    ends, tips = mesh.points[mesh.hinges[:, :2]], mesh.points[mesh.hinges[:, 2:]]
    points = np.empty((0, 2))
    for hinge in np.flatnonzero(cloud.crease_distance(ends.mean(axis=1)) < TOLERANCE):
        for tip in tips[hinge]:
            line = FoldLine.through(ends[hinge, 0], ends[hinge, 1], tip)
            if line.offset(tip) > SLIVER * cloud.spacing:
                continue
            middle = line.station(ends[hinge].mean(axis=0))
            facet = cloud.pattern.facets_at(line.point(middle, np.array([2 * TOLERANCE])))[0]
            tried = line.point(middle, cloud.spacing * np.linspace(SLIVER, FIRST_ROW, 8))
            room = _inset(cloud.pattern.facets[facet].flat, tried)
            room = np.minimum(room, cdist(tried, np.vstack([mesh.points, points])).min(axis=1))
            if room.max() > 0.9 * SLIVER * cloud.spacing:
                points = np.vstack([points, tried[room.argmax()]])
    return points


class _Cloud:
    """The points chosen so far. A candidate joins if it has room."""

    def __init__(self, pattern: FoldedSheet, spacing: float, coarsening: float) -> None:
        self.pattern, self.spacing = pattern, spacing
        self.segment, self.growth = coarsening * spacing, coarsening * GROWTH
        self.outline = pattern.outline
        self.points: Floats = np.empty((0, 2))

    def crease_distance(self, points: Floats) -> Floats:
        distances = [_distance(crease.ends, points) for crease in self.pattern.creases]
        return np.asarray(np.min([np.full(len(points), np.inf), *distances], axis=0))

    def has_room_beside(self, points: Floats, ends: Floats) -> Bools:
        """Which points of a crease or a border are clear of the creases and borders that meet it.

        A sharp wedge is best left as one long triangle. Cut up, it has edges that run almost along
        the crease, and a pressed fold leaves the crease to follow them.
        """
        sides = np.stack([self.outline, np.roll(self.outline, -1, axis=0)], axis=1)
        others = [*(crease.ends for crease in self.pattern.creases), *sides]
        line, clear = FoldLine.through(ends[0], ends[1]), np.ones(len(points), dtype=bool)
        for other in others:
            near, far = np.sort(np.abs(line.offset(other)))
            if near < TRIM * self.spacing < far or np.prod(line.offset(other)) < -(TOLERANCE**2):
                clear &= _distance(other, points) > CLEARANCE * FIRST_ROW * self.spacing
        return clear

    def size(self, points: Floats) -> Floats:
        """The wanted distance between neighbours."""
        grown = FIRST_ROW * self.spacing + self.growth * self.crease_distance(points)
        return np.asarray(np.minimum(grown, COARSEST * self.spacing))

    def row_gap(self, offset: float) -> float:
        """The distance from the row at `offset` to the next one out."""
        grown = FIRST_ROW * (self.spacing + self.segment) / 2 + self.growth * max(
            0, offset - self.spacing
        )
        return min(grown, COARSEST * self.spacing)

    def offer(self, candidates: Floats, room: Floats | float) -> None:
        for point, needed in zip(candidates, np.broadcast_to(room, len(candidates)), strict=True):
            if np.linalg.norm(self.points - point, axis=1).min(initial=np.inf) > needed:
                self.points = np.vstack([self.points, point])

    def offer_row(self, ends: Floats, offset: float, *, on_border: bool) -> None:
        """Offer a row's points, except where another crease is nearer than its own."""
        step = max(self.segment, min(ROW_STRETCH * self.row_gap(offset), COARSEST * self.spacing))
        points = ends if on_border else _divide(ends[0], ends[1], step)
        points = points[self.crease_distance(points) > CLEARANCE * offset]
        if on_border:
            points = points[np.abs(_inset(self.outline, points)) < TOLERANCE]
        else:
            points = points[_inset(self.outline, points) > BORDER_MARGIN * self.size(points)]
        self.offer(points, ROW_ROOM * self.size(points))

    def fill_border(self) -> None:
        for side in zip(self.outline, np.roll(self.outline, -1, axis=0), strict=True):
            for start, end in pairwise(_along(np.array(side), self.points)):
                samples = np.linspace(start, end, BORDER_SAMPLES)
                steps = np.maximum(BORDER_STRETCH * self.size(samples), self.segment)
                cells = np.cumsum(np.linalg.norm(end - start) / BORDER_SAMPLES / steps)
                levels = np.linspace(0, cells[-1], max(1, round(cells[-1])) + 1)[1:-1]
                points = samples[np.searchsorted(cells, levels)]
                self.offer(points[self.has_room_beside(points, np.array(side))], TOLERANCE)

    def fill_interior(self) -> None:
        """Close the holes that the rows leave beyond the ends of creases and between them."""
        bounds = zip(self.outline.min(axis=0), self.outline.max(axis=0), strict=True)
        x, y = (np.arange(low, high, self.spacing / 2) for low, high in bounds)
        points = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
        clear = np.minimum(_inset(self.outline, points), self.crease_distance(points))
        points = points[clear > FILLER_MARGIN * self.size(points)]
        self.offer(points, FILLER_ROOM * self.size(points))


def _rows(cloud: _Cloud) -> Iterator[tuple[float, Floats]]:
    """Each row's distance from its crease and its ends within one facet, nearest rows first."""
    pattern, offset = cloud.pattern, FIRST_ROW * cloud.spacing
    while offset < np.hypot(*pattern.size):
        for crease in pattern.creases:
            line = FoldLine.through(crease.ends[0], crease.ends[1])
            for facet in pattern.facets:
                if (_distance(crease.ends, facet.flat) > TOLERANCE).all():
                    continue
                for signed in (offset, -offset):
                    heights = line.offset(facet.flat) - signed
                    later = np.roll(heights, -1)
                    cut = (heights > 0) != (later > 0)
                    share = (heights[cut] / (heights[cut] - later[cut]))[:, None]
                    ahead = np.roll(facet.flat, -1, axis=0)
                    ends = facet.flat[cut] * (1 - share) + ahead[cut] * share
                    if len(ends) == 2:
                        yield offset, ends
        offset += cloud.row_gap(offset)


def _along(ends: Floats, points: Floats) -> Floats:
    """The points that lie on a segment, in order."""
    on = points[_distance(ends, points) < TOLERANCE]
    return np.asarray(on[np.argsort(on @ (ends[1] - ends[0]))])


def _divide(start: Floats, end: Floats, step: float) -> Floats:
    parts = max(1, round(float(np.linalg.norm(end - start)) / step))
    return np.linspace(start, end, parts + 1)[1:-1]


def _triangulate(pattern: FoldedSheet, points: Floats) -> Mesh:
    triangles = []
    for facet in pattern.facets:
        members = np.flatnonzero(_inset(facet.flat, points) > -TOLERANCE)
        if len(members) < 3:  # it is a corner that has been trimmed
            continue
        # A slight barrel distortion makes points on a side strictly convex, so each is kept.
        local = points[members] - facet.flat.mean(axis=0)
        reach = np.linalg.norm(local, axis=1, keepdims=True)
        found = members[Delaunay(local * (1 - BARREL * reach / reach.max())).simplices]
        a, b, c = points[found.T]
        longest = np.linalg.norm([b - a, c - b, a - c], axis=2).max(axis=0)
        height = cross2(b - a, c - a) / longest
        found[height < 0] = found[height < 0, ::-1]
        triangles.append(found[np.abs(height) > 2 * TOLERANCE])
    return Mesh(points, np.vstack(triangles).astype(np.int64))


def _distance(ends: Floats, points: Floats) -> Floats:
    return np.asarray(shapely.distance(shapely.linestrings(ends), shapely.points(points)))


def _inset(corners: Floats, points: Floats) -> Floats:
    """How far each point lies inside a polygon. Negative outside."""
    polygon = shapely.Polygon(corners)
    distances = shapely.distance(polygon.exterior, shapely.points(points))
    return np.asarray(np.where(shapely.contains_xy(polygon, points), distances, -distances))
