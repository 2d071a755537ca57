"""The paper of each facet as it stands in space, beside flat facets that turn on their creases."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial.transform import Rotation

from foldpress.arrays import Floats, Ints
from foldpress.origami.line import cross2
from foldpress.origami.target import Seam, Target
from foldpress.sheet.hinges import wrap
from foldpress.sheet.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Panel:
    flat: Floats
    """Its vertices on the flat sheet, at z = 0."""
    positions: Floats
    areas: Floats
    """Each vertex's share of it."""

    @cached_property
    def pose(self) -> tuple[Rotation, Floats]:
        """The turn and the shift that best lay the flat facet on the paper."""
        ours, theirs = (np.average(p, 0, self.areas) for p in (self.flat, self.positions))
        turn = Rotation.align_vectors(self.positions - theirs, self.flat - ours, self.areas)[0]
        return turn, theirs - turn.apply(ours)

    @property
    def normal(self) -> Floats:
        """Out of its front."""
        return np.asarray(self.pose[0].apply([0, 0, 1]))

    @cached_property
    def bulge(self) -> float:
        """The distance between two planes, parallel to its own, that hold it between them."""
        return float(np.ptp(self.positions @ self.normal))


class Panels:
    def __init__(self, mesh: Mesh, positions: Floats, facets: Ints, target: Target) -> None:
        """`facets` has one for each triangle. A facet that is too small to have any is left out."""
        self.of: dict[int, Panel] = {}
        for facet in np.unique(facets[~mesh.in_band]).tolist():
            own = (facets == facet) & ~mesh.in_band
            vertices, corners = np.unique(mesh.triangles[own], return_inverse=True)
            areas = np.bincount(corners.ravel(), mesh.areas[own].repeat(3) / 3).astype(np.float64)
            self.of[facet] = Panel(mesh.flat[vertices], positions[vertices], areas)
        self.seams = [seam for seam in target.seams if set(seam.join.facets) <= set(self.of)]

    def _axis(self, seam: Seam, moving: int) -> Floats:
        """On the flat sheet. Turning a facet about this folds it in the seam's own sense."""
        start, end = seam.join.flat
        side = np.sign(cross2(end - start, self.of[moving].flat[:, :2].mean(axis=0) - start))
        return np.append(side * seam.sense * (end - start) / seam.length, 0)

    def depth(self, facet: int) -> float:
        """The length over which creases bend a facet.

        A lone crease bends it outward from itself. Several can twist it any way.
        """
        points = shapely.multipoints(self.of[facet].flat[:, :2])
        if len(self.seams) != 1:
            return float(2 * shapely.minimum_bounding_radius(points))
        return float(shapely.distance(self.seams[0].line, shapely.get_parts(points)).max())

    def angle(self, seam: Seam) -> float:
        """The turn between the planes of a seam's facets, in its own sense."""
        first, second = (self.of[facet] for facet in seam.join.facets)
        axis = first.pose[0].apply(self._axis(seam, seam.join.facets[1]))
        turn = np.arctan2(
            np.cross(first.normal, second.normal) @ axis, first.normal @ second.normal
        )
        return _nearest(float(turn), seam.angle)

    def error(self, ranges: Mapping[Seam, tuple[float, float]], bend: Mapping[int, float]) -> float:
        """The largest distance of a vertex from the wanted shape, less what bending may add.

        The largest facet is laid on its paper. Each other one hangs on its longest seam, and turns
        towards its paper as far as that seam's range lets it. `bend` has the metres by which each
        may be off its plane, which carry over to those that hang on it.
        """
        root = max(self.of, key=lambda facet: round(self.of[facet].areas.sum(), 9))
        placed = {root: (*self.of[root].pose, bend[root])}
        while links := [s for s in self.seams if len(placed.keys() & s.join.facets) == 1]:
            seam = max(links, key=lambda one: round(one.length, 9))
            parent, child = sorted(seam.join.facets, key=lambda facet: facet not in placed)
            (turn, shift, slack), panel = placed[parent], self.of[child]
            axis, origin = self._axis(seam, child), np.append(seam.join.flat[0], 0)
            flat, seen = panel.flat - origin, turn.inv().apply(panel.positions - shift) - origin
            cosines = (flat * seen).sum(axis=1) - (flat @ axis) * (seen @ axis)
            best = np.arctan2(panel.areas @ (np.cross(flat, seen) @ axis), panel.areas @ cosines)
            angle = np.clip(_nearest(float(best), seam.angle), *ranges[seam])
            own = turn * Rotation.from_rotvec(angle * axis)
            placed[child] = own, shift + turn.apply(origin) - own.apply(origin), slack + bend[child]
        errors = [
            np.linalg.norm(turn.apply(self.of[f].flat) + shift - self.of[f].positions, axis=1).max()
            - slack
            for f, (turn, shift, slack) in placed.items()
        ]
        return float(max(0.0, *errors))


def _nearest(angle: float, wanted: float) -> float:
    """The same angle, within a half turn of the wanted one."""
    return wanted + float(wrap(np.array(angle - wanted)))
