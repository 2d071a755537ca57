"""A motion in its own frame: its line is the x axis, and what it carries starts at y > 0."""

import numpy as np
import shapely

from foldpress.arrays import Bools, Floats
from foldpress.collision import kernels
from foldpress.hands.interface import Sight
from foldpress.origami.line import FoldLine, Pose, cross2
from foldpress.origami.motion import Motion
from foldpress.origami.state import overlaps
from foldpress.sheet.mesh import Mesh

LOW = 0.002
"""Metres. Paper that is this much higher counts e times less in finding the frame."""
NEAR = 0.05
"""Metres within which paper is looked for."""


class Chart:
    """The whole pile is carried if a `heading` is given. The frame is then at the pile's middle,
    and its y axis has that direction in the motion's coordinates."""

    def __init__(self, motion: Motion, heading: float | None = None) -> None:
        line, self.kind = motion.line, motion.kind if heading is None else "turn"
        if heading is None:
            outward = line.outward
            origin, heading = line.origin, float(np.arctan2(outward[1], outward[0]))
        else:
            footprints = [facet.footprint for facet in motion.before.facets]
            origin = np.array(shapely.GeometryCollection(footprints).centroid.coords[0])
        own = motion.placed(Pose(origin[0], origin[1], heading - np.pi / 2).inverse)
        if self.kind == "unfold" and own.before.flap(own.fold or 0).corners[:, 1].mean() < 0:
            own = own.placed(Pose(turn=np.pi))
        self._before, self._parted = own.before, own.after if self.kind == "fold" else own.before
        self.carried = np.array(
            [self.kind == "turn" or own.fold in facet.carried_by for facet in self._parted.facets]
        )
        """Which facets move."""
        facets, hinged = list(self._parted.facets), np.full(len(self.carried), False)
        for pair in (list(join.facets) for join in self._parted.joins):
            hinged[pair] |= self.carried[pair].sum() == 1
        self._beside = hinged & ~self.carried | self.carried.all()
        """The facets that stay, and that the flap hangs on. If none stays, all."""
        order = np.flatnonzero(self.carried)[:: -1 if self.kind == "fold" else 1]
        axis = FoldLine.through(np.zeros(2), np.array([1.0, 0.0]))
        flap = [facets[i].mirrored(axis) if self.kind == "fold" else facets[i] for i in order]
        self.layers = [facet.footprint for facet in flap]
        """Those that move, from the bottom up, as they lie before."""
        self.inner = hinged[order] & np.isin(np.arange(len(flap)), overlaps(flap)[1])
        """Which of them are to bend inside another."""
        inner = set(order[self.inner].tolist())
        feet = [i for join in self._parted.joins if inner & {*join.facets} for i in join.facets]
        self.feet = shapely.union_all([facets[i].footprint for i in feet if self._beside[i]])
        """The staying paper that those hang on."""
        self.flap = shapely.union_all(self.layers, grid_size=1e-6)
        staying = [f.footprint for f, moves in zip(facets, self.carried, strict=True) if not moves]
        self.base = shapely.union_all(staying, grid_size=1e-6)
        self._laid: Laid | None = None

    def laid(self, mesh: Mesh) -> "Laid":
        if not self._laid or self._laid.mesh is not mesh:
            table = self._before.on_table(mesh.points, self._before.facets_at(mesh.points))
            facets = self._parted.facets_at(mesh.points[mesh.triangles].mean(axis=1))
            self._laid = Laid(mesh, table, self.carried[facets], self._beside[facets])
        return self._laid


class Laid:
    """A mesh on a chart. Masks are of its triangles."""

    def __init__(self, mesh: Mesh, table: Floats, moving: Bools, beside: Bools) -> None:
        self.mesh, self.table, paper = mesh, table, ~mesh.in_band
        self.moving, self.staying, self.beside = moving & paper, ~moving & paper, beside & paper

    def anchors(self, seen: Sight) -> Floats:
        """Each vertex's weight in finding the frame: that of low paper which the flap hangs on."""
        own = np.isin(np.arange(len(self.table)), self.mesh.triangles[self.beside])
        heights = np.maximum(0, seen.points[:, 2] - seen.points[own, 2].min())
        return np.asarray(own * self.mesh.vertex_areas * (np.exp(-heights / LOW) + 1e-3))

    def frame(self, seen: Sight) -> Pose:
        return Pose.fitting(self.table, seen.points[:, :2], self.anchors(seen))

    def paper_at(self, place: Floats, among: Bools, points: Floats) -> Floats:
        """Where the paper is now that ideally lay at a place, in each layer, from the lowest."""
        triangles = self.mesh.triangles[among]
        weights = _weights(self.table[triangles], place)
        inside = weights.min(axis=1) >= min(0.0, weights.min(axis=1).max())
        found = np.einsum("tc,tcx->tx", weights[inside], points[triangles[inside]])
        return np.asarray(found[found[:, 2].argsort()])

    def top(self, place: Floats, among: Bools, points: Floats) -> float:
        """The height of the highest paper that is over a place now, or else 0."""
        corners = points[self.mesh.triangles[among]]
        weights = _weights(corners[..., :2], place)
        return float(
            (weights * corners[..., 2]).sum(axis=1)[weights.min(axis=1) >= 0].max(initial=0)
        )

    def pinched(self, tip: Floats, points: Floats) -> Floats | None:
        """Where the flap's paper that is nearest to a point ideally lay, if any is near."""
        triangles = self.mesh.triangles[self.moving]
        distances, spots = kernels.hull_distances(np.array([tip, tip]), triangles, points, NEAR)
        if np.isinf(distances[nearest := distances.argmin()]):
            return None
        corners, table = points[triangles[nearest]], self.table[triangles[nearest]]
        shares = np.linalg.lstsq((corners[1:] - corners[0]).T, spots[nearest] - corners[0])[0]
        return np.asarray(table[0] + shares @ (table[1:] - table[0]))


def _weights(corners: Floats, place: Floats) -> Floats:
    """A point's barycentric weights in triangles of the plane. None is in one of no area."""
    offsets = corners - place[:2]
    areas = cross2(np.roll(offsets, -1, axis=1), np.roll(offsets, -2, axis=1))
    whole = areas.sum(axis=1, keepdims=True)
    weights = np.full_like(areas, -1e9)
    np.divide(areas, whole, out=weights, where=np.abs(whole) > 1e-12)
    return weights
