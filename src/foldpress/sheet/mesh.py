"""A triangle mesh of the flat sheet, and the hinges between its triangles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from foldpress.arrays import Bools, Floats, Ints
from foldpress.origami.line import cross2


@dataclass(frozen=True, eq=False)
class Mesh:
    r"""Flat points (N x 2, metres) and counter-clockwise triangles (T x 3).

    Every interior edge is a hinge (a, b, c, d). Seen from the sheet's front::

            c
          /   \
         a --- b
          \   /
            d
    """

    points: Floats
    triangles: Ints
    origins: Floats | None = None
    """If creases have bands, where each vertex was before they were given a width."""

    @cached_property
    def areas(self) -> Floats:
        a, b, c = self.points[self.triangles.T]
        return cross2(b - a, c - a) / 2

    @cached_property
    def vertex_areas(self) -> Floats:
        """A third of the area of the triangles around each vertex."""
        shares = np.repeat(self.areas / 3, 3)
        return np.bincount(self.triangles.ravel(), shares, len(self.points)).astype(np.float64)

    @cached_property
    def _sides(self) -> dict[tuple[int, int], tuple[int, int]]:
        """Each directed side -> its triangle and the vertex opposite."""
        return {
            (corners[i], corners[(i + 1) % 3]): (triangle, corners[(i + 2) % 3])
            for triangle, corners in enumerate(self.triangles.tolist())
            for i in range(3)
        }

    @cached_property
    def hinges(self) -> Ints:
        """The vertices (a, b, c, d) of each hinge, with a < b."""
        sides = self._sides
        inner = sorted((a, b) for a, b in sides if a < b and (b, a) in sides)
        rows = [(a, b, sides[a, b][1], sides[b, a][1]) for a, b in inner]
        return np.array(rows, dtype=np.int64).reshape(-1, 4)

    @cached_property
    def hinge_triangles(self) -> Ints:
        """The triangles (a, b, c) and (b, a, d) of each hinge."""
        sides = self._sides
        rows = [(sides[a, b][0], sides[b, a][0]) for a, b in self.hinges[:, :2].tolist()]
        return np.array(rows, dtype=np.int64).reshape(-1, 2)

    @cached_property
    def side_hinges(self) -> Ints:
        """The hinge opposite each corner of each triangle, or else the number of hinges."""
        sides, owners = np.full(self.triangles.shape, len(self.hinges)), self.hinge_triangles
        corners = (self.triangles[owners] == self.hinges[:, 2:, None]).argmax(axis=2)
        sides[owners, corners] = np.arange(len(owners))[:, None]
        return sides

    def by_side(self, values: Floats, on_border: float = 0.0) -> Floats:
        """A value of each hinge, for the three sides of each triangle."""
        return np.asarray(np.append(values, on_border)[self.side_hinges])

    @cached_property
    def side_vectors(self) -> Floats:
        """Those sides in the flat sheet (T x 3 x 2)."""
        corners = self.points[self.triangles]
        return np.asarray(corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]])

    @cached_property
    def border(self) -> Ints:
        """The directed edges (B x 2) that run counter-clockwise around the sheet."""
        return np.array([(a, b) for a, b in self._sides if (b, a) not in self._sides])

    @cached_property
    def edges(self) -> Ints:
        """The ends of every edge: the hinges first, then the border."""
        return np.vstack([self.hinges[:, :2], self.border])

    @cached_property
    def hinge_lengths(self) -> Floats:
        a, b = self.points[self.hinges[:, :2].T]
        return np.asarray(np.linalg.norm(b - a, axis=1))

    @cached_property
    def hinge_widths(self) -> Floats:
        """(A1 + A2) / L in metres. A hinge's angle over its width is a curvature."""
        return np.asarray(self.areas[self.hinge_triangles].sum(axis=1) / self.hinge_lengths)

    @cached_property
    def flat(self) -> Floats:
        """The points in space, at z = 0."""
        return np.column_stack([self.points, np.zeros(len(self.points))])

    @cached_property
    def sharp_vertices(self) -> Ints:
        """Each vertex's number in the `sharp` mesh. Those across a band share one."""
        if self.origins is None:
            return np.arange(len(self.points))
        _, first, same = np.unique(self.origins, axis=0, return_index=True, return_inverse=True)
        return np.asarray(first[same.ravel()])

    @cached_property
    def in_band(self) -> Bools:
        """Which triangles belong to a band."""
        corners = self.sharp_vertices[self.triangles]
        return np.asarray((corners == np.roll(corners, 1, axis=1)).any(axis=1))

    @cached_property
    def sharp(self) -> "Mesh":
        """This mesh with each band shrunk to one row of hinges."""
        if self.origins is None:
            return self
        vertices = self.sharp_vertices
        return Mesh(self.origins[: vertices.max() + 1], vertices[self.triangles[~self.in_band]])

    @cached_property
    def segments(self) -> Ints:
        """For each hinge, the hinge of the `sharp` mesh that it is a part of.

        A band has three hinges for each: its two sides and the diagonal between them. The short
        rungs across a band are part of none, and get -1.
        """
        number = {(a, b): i for i, (a, b) in enumerate(self.sharp.hinges[:, :2].tolist())}
        ends = np.sort(self.sharp_vertices[self.hinges[:, :2]], axis=1).tolist()
        return np.array([number.get((a, b), -1) for a, b in ends], dtype=np.int64)

    def by_segment(self, values: Floats) -> Floats:
        """Add up a value of each hinge, such as its angle, over each segment."""
        if self.origins is None:
            return values
        return np.asarray(np.bincount(self.segments + 1, values)[1:], dtype=np.float64)

    @cached_property
    def paper_edges(self) -> tuple[Ints, Ints, Floats]:
        """The two ends and the length of each side of a triangle outside the bands."""
        triangles = self.triangles[~self.in_band]
        a, b = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
        return a, b, np.linalg.norm(self.points[a] - self.points[b], axis=1)

    def strain(self, positions: Floats, points: Floats | None = None) -> float:
        """The largest relative change in the length of an edge, outside the bands."""
        a, b, rest = self.paper_edges
        rest = rest if points is None else np.linalg.norm(points[a] - points[b], axis=1)
        return float(np.abs(np.linalg.norm(positions[a] - positions[b], axis=1) / rest - 1).max())

    def moved(self, points: Floats) -> "Mesh":
        """The same triangles on other points. What is known of their connections carries over."""
        mesh, known = Mesh(points, self.triangles), ("hinges", "hinge_triangles", "border", "edges")
        kept = (*known, "sharp_vertices", "in_band", "segments", "stars", "side_hinges")
        mesh.__dict__.update({name: getattr(self, name) for name in kept})
        return mesh

    @cached_property
    def stars(self) -> Ints:
        """The triangles around each vertex, with one repeated to fill its row."""
        corners, counts = self.triangles.ravel(), np.bincount(self.triangles.ravel())
        places = np.minimum(np.arange(counts.max()), counts[:, None] - 1)
        rows = (np.cumsum(counts) - counts)[:, None] + places
        return np.asarray(np.argsort(corners, kind="stable")[rows] // 3)

    def locate(self, points: Floats, candidates: Ints) -> tuple[Ints, Floats]:
        """For each point, the corners of the one of its candidate triangles that holds it, and its
        weights on them."""
        corners = self.points[self.triangles[candidates]] - points[:, None, None]
        weights = cross2(np.roll(corners, -1, axis=2), np.roll(corners, 1, axis=2))
        weights /= weights.sum(axis=2, keepdims=True)
        best = np.arange(len(points)), weights.min(axis=2).argmax(axis=1)
        return self.triangles[candidates[best]], weights[best]

    def holding(self, points: Floats) -> tuple[Ints, Floats]:
        """The triangle outside the bands that holds each point, and its weights on the corners."""
        paper = np.flatnonzero(~self.in_band)
        tree = shapely.STRtree(shapely.polygons(self.points[self.triangles[paper]]))
        found = paper[tree.nearest(shapely.points(points))]
        return found, self.locate(points, found[:, None])[1]

    def same_as(self, other: "Mesh") -> bool:
        return np.array_equal(self.triangles, other.triangles) and np.array_equal(
            self.points, other.points
        )
