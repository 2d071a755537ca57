"""A triangle mesh of the flat sheet, and the hinges between its triangles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldpress.arrays import Floats, Ints


def cross2(a: Floats, b: Floats) -> Floats:
    """The z component of the cross product of vectors in the plane."""
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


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

    def strain(self, positions: Floats) -> float:
        """The largest relative change in the length of an edge."""
        a, b = self.edges.T
        rest = np.linalg.norm(self.points[a] - self.points[b], axis=1)
        return float(np.abs(np.linalg.norm(positions[a] - positions[b], axis=1) / rest - 1).max())

    def same_as(self, other: "Mesh") -> bool:
        return np.array_equal(self.triangles, other.triangles) and np.array_equal(
            self.points, other.points
        )
