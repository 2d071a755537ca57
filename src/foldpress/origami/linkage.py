"""A pattern as a linkage: rigid triangles on hinges, along its creases and across its facets.

A tree of hinges places every triangle. Each other hinge closes a loop, as around a vertex, and so
does glue. A loop stays closed only at certain angles, which least squares finds.
"""

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import spsolve
from scipy.spatial.distance import cdist

from foldpress.arrays import Bools, Floats, Ints
from foldpress.compiled import kernel
from foldpress.errors import SettingsError
from foldpress.origami.line import TOLERANCE, place
from foldpress.origami.loops import Loops, spatial
from foldpress.origami.state import FoldedSheet
from foldpress.origami.triangles import triangulate

CLOSING = 30.0
"""The weight of a loop's error, beside 1 for that of a crease which is being folded."""
ARM = 0.25
"""A loop's error is an angle, which is taken at this share of the sheet's size."""
ROUNDS = 25
NO_LINES = np.empty((0, 2, 2))


class Linkage:
    def __init__(self, pattern: FoldedSheet, root: int, spokes: Floats = NO_LINES) -> None:
        """The facet `root` stays where it is in the flat sheet. `spokes` are hinges in facets."""
        faces, tips = [], np.unique(spokes.reshape(-1, 2).round(9), axis=0)
        for facet in pattern.facets:
            more = tips[shapely.dwithin(facet.in_sheet, shapely.points(tips), TOLERANCE)]
            corners = np.unique(facet.sides[:, 0], axis=0)
            points = np.vstack([corners, more[cdist(more, corners).min(axis=1) > TOLERANCE]])
            own = spokes[shapely.contains_xy(facet.in_sheet, *spokes.mean(axis=1).T)]
            faces.append(points[triangulate(facet, points, own)])
        self.corners: Floats = np.vstack(faces)
        self.facets: Ints = np.repeat(np.arange(len(faces)), [len(face) for face in faces])
        self.size, count = max(pattern.size), len(self.corners)
        self._tree = shapely.STRtree(shapely.polygons(self.corners))
        sides = np.stack([self.corners, np.roll(self.corners, -1, axis=1)], 2).reshape(-1, 2, 2)
        middles = shapely.points(sides.mean(axis=1))
        one, other = shapely.STRtree(middles).query(middles, "dwithin", 2 * TOLERANCE)
        # A slit within a facet parts nothing, though a side of its triangles may pass over it.
        between = self.facets[one // 3] != self.facets[other // 3]
        hinged = (one // 3 < other // 3) & ~(between & pattern.on_slit(sides[one].mean(axis=1)))
        self.ends: Floats = sides[one[hinged]]
        """Each hinge's. The first of its two `triangles` is on its left."""
        self.triangle_sides: Ints = np.column_stack([one[hinged], other[hinged]])
        """The side that it is of each, counted through all triangles."""
        self.triangles: Ints = self.triangle_sides // 3
        self.creases = np.ptp(self.facets[self.triangles], axis=1) > 0
        own = np.flatnonzero(self.facets == root)
        self.root = int(own[shapely.area(self._tree.geometries[own]).argmax()])
        graph = sparse.coo_array((self.creases + 0.01, self.triangles.T), shape=(count, count))
        depths, parents = dijkstra(graph, False, self.root, return_predecessors=True)
        for corners in self.corners[np.isinf(depths)][:1]:
            raise SettingsError(f"finds the panel at {place(corners.mean(axis=0))} on no hinge")
        self.depths: Floats = np.floor(depths[self.triangles].max(axis=1))
        """How many creases each hinge is from the root."""
        self._grow(parents, pattern.bonds)

    def _grow(self, parents: Ints, bonds: Floats) -> None:
        """Each triangle hangs on its parent. Every other hinge closes a loop."""
        left, right = self.triangles.T
        backward = parents[right] == left
        hanging = backward | (parents[left] == right)
        self.carried: Ints = np.where(hanging, np.where(backward, right, left), -1)
        """The triangle that hangs on each hinge, or -1."""
        self._parents = np.where(hanging, parents[self.carried], -1)
        ways = (self.ends[:, 1] - self.ends[:, 0]) * np.where(backward, -1, 1)[:, None]
        self._axes = spatial(ways / np.linalg.norm(ways, axis=1, keepdims=True))
        self._pivots = spatial(self.ends.mean(axis=1))
        order, reached = [], np.array([self.root])
        while len(hinges := np.flatnonzero(np.isin(self._parents, reached))):
            reached = self.carried[hinges]
            order += hinges.tolist()
        self._order, closing = np.array(order, dtype=np.int64), np.flatnonzero(~hanging)
        closing = closing[np.argsort(self.depths[closing], kind="stable")]
        bonded = self.triangles_at(bonds.reshape(-1, 2)).reshape(-1, 2)
        hinged = self.ends, self.triangles, self._order, closing
        self._loops = Loops(*hinged, bonds, bonded, ARM * self.size)
        self.looped = np.isin(np.arange(len(left)), self._loops.hinges)
        """The hinges that cannot turn alone."""

    def outermost(self, hinges: Bools) -> Bools:
        """Those of some `hinges` that are furthest from the root."""
        return np.asarray(hinges & (self.depths == self.depths[hinges].max(initial=0)))

    def triangles_at(self, points: Floats) -> Ints:
        return np.asarray(self._tree.nearest(shapely.points(points)), dtype=np.int64)

    def poses(self, angles: Floats) -> Floats:
        """Each triangle's rotation and shift (3 x 4). A valley has a positive angle."""
        nodes = self._order, self._parents, self.carried
        return _poses(*nodes, self._axes, self._pivots, angles, self.root)

    def placed(self, angles: Floats, points: Floats, triangles: Ints) -> Floats:
        """Where points of the flat sheet are, each moving with a triangle."""
        return _moved(self.poses(angles)[triangles], spatial(points))

    def shape(self, angles: Floats) -> Floats:
        """The triangles' corners in space."""
        return self.placed(angles, self.corners, np.arange(len(self.corners))[:, None])

    def worst_gap(self, angles: Floats) -> tuple[float, Floats]:
        """The radians by which the worst loop is open, and a point on it in the flat sheet."""
        if not len(gaps := np.linalg.norm(self._loops.gaps(angles), axis=2).max(axis=1)):
            return 0.0, np.zeros(2)
        return float(gaps.max()), self._loops.places[gaps.argmax()]

    def nearest(self, wanted: Floats, weights: Floats, start: Floats, bounds: Floats) -> Floats:
        """The angles within `bounds` that are nearest to the wanted ones and close every loop.

        They are found by Levenberg and Marquardt's method, from a `start`.
        """
        angles, loops = np.where(self.looped, start, wanted).clip(*bounds), self._loops

        def cost(angles: Floats) -> float:
            errors = weights * (angles - wanted)
            return float(CLOSING**2 * (loops.gaps(angles) ** 2).sum() + errors @ errors)

        damping, least = 1.0, cost(angles)
        for _ in range(ROUNDS * self.looped.any()):
            rates = CLOSING * loops.rates(angles)
            slope = CLOSING * rates.T @ loops.gaps(angles).ravel() + weights**2 * (angles - wanted)
            pinned = np.where(slope > 0, angles <= bounds[0], angles >= bounds[1])
            free = np.flatnonzero(self.looped & ~pinned)
            form = rates[:, free].T @ rates[:, free]
            while len(free) and damping < 1e6:
                tried = angles.copy()
                matrix = form + sparse.diags_array(weights[free] ** 2 + damping)
                tried[free] -= spsolve(matrix.tocsc(), slope[free], "MMD_AT_PLUS_A")
                if (now := cost(tried := tried.clip(*bounds))) <= least:
                    break
                damping *= 8
            else:
                break
            moved, angles, least, damping = np.abs(tried - angles).max(), tried, now, damping / 4
            if moved < 2e-3:
                break
        return np.asarray(angles)


def _moved(poses: Floats, points: Floats) -> Floats:
    return np.asarray((poses[..., :3] @ points[..., None])[..., 0] + poses[..., 3])


@kernel
def _poses(
    order: Ints,
    parents: Ints,
    children: Ints,
    axes: Floats,
    pivots: Floats,
    angles: Floats,
    root: int,
) -> Floats:
    poses, own = np.zeros((len(order) + 1, 3, 4)), np.empty((3, 4))
    for k in range(3):
        poses[root, k, k] = 1
    for h in order:
        x, y, cos, sin = axes[h, 0], axes[h, 1], np.cos(angles[h]), np.sin(angles[h])
        own[0, 0], own[0, 1], own[0, 2] = cos + x * x * (1 - cos), x * y * (1 - cos), y * sin
        own[1, 0], own[1, 1], own[1, 2] = own[0, 1], cos + y * y * (1 - cos), -x * sin
        own[2, 0], own[2, 1], own[2, 2] = -y * sin, x * sin, cos
        for i in range(3):
            own[i, 3] = pivots[h, i] - own[i, 0] * pivots[h, 0] - own[i, 1] * pivots[h, 1]
        for i in range(3):
            poses[children[h], i, 3] = poses[parents[h], i, 3]
            for j in range(4):
                for k in range(3):
                    poses[children[h], i, j] += poses[parents[h], i, k] * own[k, j]
    return poses
