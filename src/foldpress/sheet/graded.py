"""A mesh that follows every crease, fine beside the creases and coarse away from them.

Points are laid in rows parallel to each crease, because a sheet of nearly rigid triangles bends
freely only about straight rows of edges. Each facet is then triangulated by itself.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial.distance import cdist

from foldpress.arrays import Bools, Floats
from foldpress.origami.facet import Facet
from foldpress.origami.line import TOLERANCE, FoldLine
from foldpress.origami.state import FoldedSheet
from foldpress.origami.triangles import along, distances, triangulate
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
THIN = 1.5e-3
"""Metres. A triangle that is lower is not much higher than board is thick."""
BORDER_SAMPLES = 64
"""The places along a stretch of border among which its points are chosen."""


def graded_mesh(pattern: FoldedSheet, spacing: float, coarsening: float = 1) -> Mesh:
    """Mesh a pattern with a row of vertices `spacing` from each crease.

    Edges along the creases and rows are `coarsening` spacings long, and the rows spread out that
    many times faster.
    """
    cloud = _Cloud(pattern, spacing, coarsening)
    for facet in pattern.facets:
        cloud.offer(facet.flat, TOLERANCE)
    cloud.offer(cloud.lines.reshape(-1, 2), 2 * TOLERANCE)
    cloud.offer(pattern.slits.mean(axis=1), 1e-3)  # so that each can open
    corners = cloud.points
    for ends in cloud.creases:
        for start, end in pairwise(corners[along(ends, corners)]):
            points = _divide(start, end, cloud.segment)
            cloud.offer(points[cloud.has_room_beside(points, ends)], TOLERANCE)
    rows = list(_rows(cloud))
    for offset, ends in rows:
        cloud.offer_row(ends, offset, on_border=True)
    cloud.fill_border()
    for offset, ends in rows:
        cloud.offer_row(ends, offset, on_border=False)
    cloud.fill_interior()
    away = cloud.crease_distance(cloud.points)
    stray = (away > TOLERANCE) & (away < TRIM * spacing) & pattern.plain
    stray &= np.isin(np.arange(len(away)), np.argmin(cdist(cloud.outline, cloud.points), axis=1))
    mesh = _triangulate(pattern, cloud.points[~stray])
    levers = _levers(mesh, cloud) if coarsening > 1 else np.empty((0, 2))
    if not pattern.plain:
        cloud.offer(levers, TOLERANCE)
        cloud.offer(*_within_curves(mesh, cloud))
        levers = cloud.points[len(mesh.points) :]
    return _triangulate(pattern, np.vstack([mesh.points, levers])) if len(levers) else mesh


def _within_curves(mesh: Mesh, cloud: "_Cloud") -> tuple[Floats, Floats]:
    """Points, each with the room that it needs, that break up the slivers along a rounded edge."""
    corners = mesh.points[mesh.triangles]
    sides = np.roll(corners, -1, axis=1) - np.roll(corners, 1, axis=1)
    lengths = np.linalg.norm(sides, axis=2)
    thin = np.flatnonzero(2 * mesh.areas / lengths.max(axis=1) < THIN)
    tips = lengths[thin].argmax(axis=1)
    radii = np.minimum(lengths[thin].prod(axis=1) / (4 * mesh.areas[thin]), cloud.spacing)
    inward = sides[thin, tips, ::-1] * [-1, 1] / lengths[thin, tips, None]
    points = corners[thin, tips] + 0.9 * radii[:, None] * inward
    roomy = np.minimum(cloud.inset(points), cloud.crease_distance(points)) > np.maximum(
        THIN, radii / 3
    )
    return points[roomy], radii[roomy] / 2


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
            room = _inset(cloud.pattern.facets[facet].in_sheet, tried)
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
        self.creases = np.reshape([crease.ends for crease in pattern.creases], (-1, 2, 2))
        self.lines = np.vstack([self.creases, pattern.cut_edges])

    def crease_distance(self, points: Floats) -> Floats:
        return np.asarray(distances(self.creases, points[:, None]).min(axis=1, initial=np.inf))

    def inset(self, points: Floats) -> Floats:
        """How far each point is from any cut. Off the paper it is negative."""
        slits = distances(self.pattern.slits, points[:, None]).min(axis=1, initial=np.inf)
        return np.asarray(np.minimum(slits, _inset(self.pattern.paper, points)))

    def has_room_beside(self, points: Floats, ends: Floats) -> Bools:
        """Which points of a crease or a border are clear of the creases and borders that meet it.

        A sharp wedge is best left as one long triangle. Cut up, it has edges that run almost along
        the crease, and a pressed fold leaves the crease to follow them.
        """
        offsets = FoldLine.through(ends[0], ends[1]).offset(self.lines)
        near, far = np.sort(np.abs(offsets)).T
        meeting = (near < TRIM * self.spacing) & (TRIM * self.spacing < far)
        others = self.lines[meeting | (offsets.prod(axis=1) < -(TOLERANCE**2))]
        away = distances(others, points[:, None]).min(axis=1, initial=np.inf)
        return np.asarray(away > CLEARANCE * FIRST_ROW * self.spacing)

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
            points = points[np.abs(self.inset(points)) < TOLERANCE]
        else:
            points = points[self.inset(points) > BORDER_MARGIN * self.size(points)]
        self.offer(points, ROW_ROOM * self.size(points))

    def fill_border(self) -> None:
        for side in self.pattern.cut_edges:
            for start, end in pairwise(self.points[along(side, self.points)]):
                if np.linalg.norm(end - start) < self.segment:
                    continue
                samples = np.linspace(start, end, BORDER_SAMPLES)
                steps = np.maximum(BORDER_STRETCH * self.size(samples), self.segment)
                cells = np.cumsum(np.linalg.norm(end - start) / BORDER_SAMPLES / steps)
                levels = np.linspace(0, cells[-1], max(1, round(cells[-1])) + 1)[1:-1]
                points = samples[np.searchsorted(cells, levels)]
                self.offer(points[self.has_room_beside(points, side)], TOLERANCE)

    def fill_interior(self) -> None:
        """Close the holes that the rows leave beyond the ends of creases and between them."""
        bounds = zip(self.outline.min(axis=0), self.outline.max(axis=0), strict=True)
        x, y = (np.arange(low, high, self.spacing / 2) for low, high in bounds)
        points = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
        clear = np.minimum(self.inset(points), self.crease_distance(points))
        points = points[clear > FILLER_MARGIN * self.size(points)]
        self.offer(points, FILLER_ROOM * self.size(points))


def _rows(cloud: _Cloud) -> Iterator[tuple[float, Floats]]:
    """Each row's distance from its crease and its ends within one facet, nearest rows first."""
    pattern, offset = cloud.pattern, FIRST_ROW * cloud.spacing
    tree = shapely.STRtree([shapely.multipoints(facet.sides[:, 0]) for facet in pattern.facets])
    pairs = tree.query(shapely.linestrings(cloud.creases), "dwithin", TOLERANCE)
    beside = [
        (pattern.facets[facet], FoldLine.through(*cloud.creases[crease]))
        for crease, facet in sorted(pairs.T.tolist())
    ]
    while beside := [(f, line) for f, line in beside if np.abs(line.offset(f.flat)).max() > offset]:
        for facet, line in beside:
            for signed in (offset, -offset):
                yield from ((offset, ends) for ends in _across(facet, line, signed))
        offset += cloud.row_gap(offset)


def _across(facet: Facet, line: FoldLine, offset: float) -> Floats:
    """The pieces within a facet of a line's parallel."""
    heights = line.offset(sides := facet.sides) - offset
    cut = (heights[:, 0] > 0) != (heights[:, 1] > 0)
    share = heights[cut, :1] / (heights[cut, :1] - heights[cut, 1:])
    ends = sides[cut, 0] * (1 - share) + sides[cut, 1] * share
    return np.asarray(ends[np.argsort(line.station(ends))] if len(ends) > 2 else ends).reshape(
        -1, 2, 2
    )


def _divide(start: Floats, end: Floats, step: float) -> Floats:
    parts = max(1, round(float(np.linalg.norm(end - start)) / step))
    return np.linspace(start, end, parts + 1)[1:-1]


def _triangulate(pattern: FoldedSheet, points: Floats) -> Mesh:
    triangles = []
    lines = np.vstack([*(crease.ends[None] for crease in pattern.creases), pattern.slits])
    for facet in pattern.facets:
        members = np.flatnonzero(_inset(facet.in_sheet, points) > -TOLERANCE)
        if len(members) >= 3:  # or it is a corner that has been trimmed
            loose = lines[_inset(facet.in_sheet, lines.mean(axis=1)) > 2 * TOLERANCE]
            triangles.append(members[triangulate(facet, points[members], loose)])
    return Mesh(points, np.vstack(triangles))


def _inset(polygon: shapely.Polygon, points: Floats) -> Floats:
    """How far each point lies inside a polygon. Negative outside."""
    away = shapely.distance(polygon.boundary, shapely.points(points))
    return np.asarray(np.where(shapely.contains_xy(polygon, points), away, -away))
