"""A triangle mesh of the flat sheet, and the hinges between its triangles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldpress.arrays import Arrays, Bools, Floats, Ints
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
    def _sides(self) -> tuple[Ints, Ints]:
        """Each triangle's three sides in turn: their ends with the vertex opposite, and for each
        the side that runs the other way, or -1."""
        sides = self.triangles[:, [[0, 1, 2], [1, 2, 0], [2, 0, 1]]].reshape(-1, 3).astype(np.int64)
        return sides, _found(sides[:, :2], sides[:, 1::-1], len(self.points))

    @cached_property
    def _hinge_sides(self) -> Ints:
        sides, twins = self._sides
        own = np.flatnonzero((twins >= 0) & (sides[:, 0] < sides[:, 1]))
        own = own[np.lexsort((sides[own, 1], sides[own, 0]))]
        return np.column_stack([own, twins[own]])

    @cached_property
    def hinges(self) -> Ints:
        """The vertices (a, b, c, d) of each hinge, with a < b."""
        sides, (own, other) = self._sides[0], self._hinge_sides.T
        return np.column_stack([sides[own], sides[other, 2]])

    @cached_property
    def hinge_triangles(self) -> Ints:
        """The triangles (a, b, c) and (b, a, d) of each hinge."""
        return self._hinge_sides // 3

    @cached_property
    def side_hinges(self) -> Ints:
        """The hinge opposite each corner of each triangle, or else the number of hinges."""
        sides, owners = np.full(self.triangles.shape, len(self.hinges)), self.hinge_triangles
        corners = (self.triangles[owners] == self.hinges[:, 2:, None]).argmax(axis=2)
        sides[owners, corners] = np.arange(len(owners))[:, None]
        return sides

    def by_side(self, values: Floats, on_border: float = 0.0) -> Floats:
        """A value of each hinge, for the three sides of each triangle."""
        return np.asarray(np.concatenate([values, [on_border]])[self.side_hinges])

    def fans(self, joined: Bools) -> Ints:
        """Number the triangles' corners, alike for those at a vertex that some hinges join."""
        from scipy.sparse import coo_array, csgraph  # SciPy is slow to import

        starts = self._hinge_sides[joined]
        ends = starts - starts % 3 + (starts + 1) % 3
        links = np.append(starts[:, 0], ends[:, 0]), np.append(ends[:, 1], starts[:, 1])
        graph = coo_array((np.ones(len(links[0])), links), shape=(self.triangles.size,) * 2)
        return np.asarray(csgraph.connected_components(graph, directed=False)[1].reshape(-1, 3))

    @cached_property
    def side_vectors(self) -> Floats:
        """Those sides in the flat sheet (T x 3 x 2)."""
        corners = self.points[self.triangles]
        return np.asarray(corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]])

    @cached_property
    def border(self) -> Ints:
        """The directed edges (B x 2) that run counter-clockwise around the sheet."""
        sides, twins = self._sides
        return np.ascontiguousarray(sides[twins < 0, :2])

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
        ends = np.sort(self.sharp_vertices[self.hinges[:, :2]], axis=1)
        return _found(self.sharp.hinges[:, :2], ends, len(self.points))

    def by_segment(self, values: Floats) -> Floats:
        """Add up a value of each hinge, such as its angle, over each segment."""
        if self.origins is None:
            return values
        return np.asarray(np.bincount(self._bins, values)[1:], dtype=np.float64)

    @cached_property
    def _bins(self) -> Ints:
        return self.segments + 1

    @cached_property
    def paper_edges(self) -> tuple[Ints, Ints, Floats]:
        """The two ends and the length of each side of a triangle outside the bands."""
        triangles = self.triangles[~self.in_band]
        a, b = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
        return a, b, np.linalg.norm(self.points[a] - self.points[b], axis=1)

    def strain(self, positions: Floats) -> float:
        """The largest relative change in the length of an edge, outside the bands."""
        from foldpress.sheet.mesh_kernels import largest_strain

        return largest_strain(*self.paper_edges, np.ascontiguousarray(positions))

    def holding(self, points: Floats, *, bands: bool = False) -> tuple[Ints, Floats]:
        """The triangle that holds each point or is nearest to it, and the weights on its corners.

        Those of the `bands` count only if that is asked for.
        """
        from foldpress.sheet.mesh_kernels import locate

        among = np.flatnonzero(~self.in_band | bands)
        found, weights = np.empty(len(points), np.int64), np.empty((len(points), 3))
        locate(found, weights, np.ascontiguousarray(points), self.points[self.triangles[among]])
        return among[found], weights

    def sample(self, values: Floats, points: Floats, *, bands: bool = False) -> Floats:
        """Interpolate a vector of each vertex at some points, as `holding` finds them."""
        triangles, weights = self.holding(points, bands=bands)
        return np.asarray(np.einsum("pc,pcx->px", weights, values[self.triangles[triangles]]))

    def stored(self) -> Arrays:
        origins = self.points[:0] if self.origins is None else self.origins
        return {"points": self.points, "triangles": self.triangles, "origins": origins}

    @classmethod
    def restored(cls, arrays: Arrays) -> "Mesh":
        origins = arrays["origins"] if len(arrays.get("origins", ())) else None
        return cls(arrays["points"], arrays["triangles"], origins)

    def same_as(self, other: "Mesh") -> bool:
        return np.array_equal(self.triangles, other.triangles) and np.array_equal(
            self.points, other.points
        )


def _found(pairs: Ints, wanted: Ints, count: int) -> Ints:
    """Where each `wanted` pair is among some `pairs` of `count` vertices, or -1."""
    keys, sought = np.append(pairs @ [count, 1], count**2), wanted @ [count, 1]
    order = np.argsort(keys, kind="stable")
    places = order[np.searchsorted(keys[order], sought)]
    return np.where(keys[places] == sought, places, -1)


def side_by_side(meshes: Sequence[Mesh]) -> Mesh:
    """One that has the vertices of all the `meshes`, one after another."""
    if len(meshes) == 1:
        return meshes[0]
    starts = np.cumsum([0, *(len(one.points) for one in meshes)])
    triangles = np.vstack([m.triangles + first for m, first in zip(meshes, starts, strict=False)])
    return Mesh(np.vstack([one.points for one in meshes]), triangles)
