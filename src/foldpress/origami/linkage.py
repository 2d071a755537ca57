"""A pattern as a linkage: rigid triangles on hinges, along its creases and across its facets.

A tree of hinges places every triangle. Each other hinge closes a loop, as around a vertex, and so
does glue. A loop stays closed only at certain angles, which least squares finds.
"""

import numpy as np
import shapely
from scipy import sparse
from scipy.linalg import solve
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.transform import Rotation

from foldpress.arrays import Floats, Ints
from foldpress.compiled import kernel
from foldpress.errors import SettingsError
from foldpress.origami.line import TOLERANCE, place
from foldpress.origami.state import FoldedSheet
from foldpress.origami.triangles import triangulate

CLOSING = 30.0
"""The weight of a loop's error, beside 1 for that of a crease which is being folded."""
ARM = 0.25
"""A loop's error is an angle, which is taken at this share of the sheet's size."""
ROUNDS = 25


class Linkage:
    def __init__(self, pattern: FoldedSheet, root: int) -> None:
        """The facet `root` stays where it is in the flat sheet."""
        faces = []
        for facet in pattern.facets:
            points = np.unique(facet.sides[:, 0], axis=0)
            faces.append(points[triangulate(facet, points, np.empty((0, 2, 2)))])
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
        self.triangles: Ints = np.column_stack([one[hinged], other[hinged]]) // 3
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
        """A hinge that closes a loop carries a ghost of its triangle, which is tied to the real."""
        left, right = self.triangles.T
        backward = parents[right] == left
        closing = np.flatnonzero(~backward & (parents[left] != right))
        self.carried, self._parents = (
            np.where(backward, right, left),
            np.where(backward, left, right),
        )
        self.carried[closing] = len(self.corners) + np.arange(len(closing))
        ways = (self.ends[:, 1] - self.ends[:, 0]) * np.where(backward, -1, 1)[:, None]
        self._axes = _spatial(ways / np.linalg.norm(ways, axis=1, keepdims=True))
        self._pivots = _spatial(self.ends.mean(axis=1))
        above = np.zeros((len(self.corners) + len(closing), len(left)), dtype=np.int8)
        order, reached = [], np.array([self.root])
        while len(hinges := np.flatnonzero(np.isin(self._parents, reached))):
            above[reached := self.carried[hinges]] = above[self._parents[hinges]]
            above[reached, hinges] = 1
            order += hinges.tolist()
        self._order = np.array(order, dtype=np.int64)
        star = ARM * self.size * np.array([(1, 0, 0), (-0.5, 0.87, 0), (-0.5, -0.87, 0)])
        marks = (self._pivots[closing, None] + star).reshape(-1, 1, 3).repeat(2, axis=1)
        ghosts = np.column_stack([self.carried[closing], left[closing]]).repeat(3, axis=0)
        self._tied = np.vstack([ghosts, self.triangles_at(bonds.reshape(-1, 2)).reshape(-1, 2)])
        self._marks = np.vstack([marks, _spatial(bonds)])
        self._places = np.vstack([self.ends[closing].mean(axis=1).repeat(3, axis=0), bonds[:, 0]])
        self._loops = sparse.coo_array(above[self._tied[:, 0]] - above[self._tied[:, 1]])
        self.looped = np.isin(np.arange(len(left)), self._loops.col)
        """The hinges that cannot turn alone."""

    def triangles_at(self, points: Floats) -> Ints:
        return np.asarray(self._tree.nearest(shapely.points(points)), dtype=np.int64)

    def poses(self, angles: Floats) -> Floats:
        """Each triangle's rotation and shift (3 x 4). A valley has a positive angle."""
        nodes = self._order, self._parents, self.carried
        return _poses(*nodes, self._axes, self._pivots, angles, self.root)

    def placed(self, angles: Floats, points: Floats, triangles: Ints) -> Floats:
        """Where points of the flat sheet are, each moving with a triangle."""
        return _moved(self.poses(angles)[triangles], _spatial(points))

    def shape(self, angles: Floats) -> Floats:
        """The triangles' corners in space."""
        return self.placed(angles, self.corners, np.arange(len(self.corners))[:, None])

    def _gaps(self, poses: Floats) -> tuple[Floats, Floats]:
        ends = _moved(poses[self._tied], self._marks)
        return (ends[:, 0] - ends[:, 1]) / (ARM * self.size), ends

    def worst_gap(self, angles: Floats) -> tuple[float, Floats]:
        """The radians by which the worst loop is open, and a point on it in the flat sheet."""
        if not len(gaps := np.linalg.norm(self._gaps(self.poses(angles))[0], axis=1)):
            return 0.0, np.zeros(2)
        return float(gaps.max()), self._places[gaps.argmax()]

    def worst_vertex(self, angles: Floats) -> Floats | None:
        """The inner vertex around which the hinges' turns are furthest from adding up to none."""
        tips, worst, found = self.ends.reshape(-1, 2), 1e-3, None
        rays = (self.ends[:, ::-1] - self.ends).reshape(-1, 2) @ [1, 1j]
        for vertex in np.unique(tips.round(6), axis=0):
            own = np.flatnonzero(np.abs(tips - vertex).max(axis=1) < 2 * TOLERANCE)
            if len(np.unique(self.triangles[own // 2])) == len(own):
                own, turn = own[np.argsort(np.angle(rays[own]))], Rotation.identity()
                for ray, angle in zip(rays[own] / abs(rays[own]), angles[own // 2], strict=True):
                    turn *= Rotation.from_rotvec(angle * np.array([ray.real, ray.imag, 0]))
                worst, found = (
                    (size, vertex) if (size := turn.magnitude()) > worst else (worst, found)
                )
        return found

    def nearest(self, wanted: Floats, weights: Floats, start: Floats, bounds: Floats) -> Floats:
        """The angles within `bounds` that are nearest to the wanted ones and close every loop."""
        angles = np.where(self.looped, start, wanted).clip(*bounds)

        def cost(angles: Floats) -> float:
            gaps, errors = self._gaps(self.poses(angles))[0], weights * (angles - wanted)
            return float(CLOSING**2 * (gaps**2).sum() + errors @ errors)

        damping, least = 1.0, cost(angles)
        for _ in range(ROUNDS * self.looped.any()):
            gaps, rates = self._rates(angles)
            slope = CLOSING**2 * (rates.T @ gaps) + weights**2 * (angles - wanted)
            pinned = np.where(slope > 0, angles <= bounds[0], angles >= bounds[1])
            free = np.flatnonzero(self.looped & ~pinned)
            form = CLOSING**2 * (rates.T @ rates).toarray()[np.ix_(free, free)]
            while damping < 1e6:
                tried = angles.copy()
                matrix = form + np.diag(weights[free] ** 2 + damping)
                tried[free] -= solve(matrix, slope[free], assume_a="pos", check_finite=False)
                if (now := cost(tried := tried.clip(*bounds))) <= least:
                    break
                damping *= 8
            else:
                break
            moved, angles, least, damping = np.abs(tried - angles).max(), tried, now, damping / 4
            if moved < 2e-3:
                break
        return np.asarray(angles)

    def _rates(self, angles: Floats) -> tuple[Floats, sparse.csr_array]:
        """The loops' gaps, and how they change with each angle."""
        poses, loops = self.poses(angles), self._loops
        gaps, ends = self._gaps(poses)
        carriers, points = poses[self._parents[loops.col]], ends[loops.row, (1 - loops.data) // 2]
        axes = np.einsum("nij,nj->ni", carriers[..., :3], self._axes[loops.col])
        rates = np.cross(axes, points - _moved(carriers, self._pivots[loops.col]))
        rates *= loops.data[:, None] / (ARM * self.size)
        places = (3 * loops.row[:, None] + np.arange(3)).ravel(), loops.col.repeat(3)
        return gaps.ravel(), sparse.csr_array((rates.ravel(), places), (gaps.size, len(angles)))


def _spatial(points: Floats) -> Floats:
    return np.concatenate([points, np.zeros((*points.shape[:-1], 1))], axis=-1)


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
    poses, own = np.zeros((len(angles) + 1, 3, 4)), np.empty((3, 4))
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
