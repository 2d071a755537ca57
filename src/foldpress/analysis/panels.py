"""The paper of each facet as it stands in space, beside flat facets that turn on their creases."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial.transform import Rotation

from foldpress.analysis.shape import distance_from_ideal
from foldpress.arrays import Floats, Ints
from foldpress.origami.target import Seam, Target
from foldpress.sheet.hinges import wrap
from foldpress.sheet.mesh import Mesh

_HAIR = 2e-5  # metres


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

    @property
    def width(self) -> float:
        """The diameter of the smallest circle around it."""
        return float(2 * shapely.minimum_bounding_radius(shapely.multipoints(self.flat[:, :2])))


class Panels:
    def __init__(self, mesh: Mesh, positions: Floats, facets: Ints, target: Target) -> None:
        """`facets` has one for each triangle. A facet that is too small to have any is left out."""
        self.of: dict[int, Panel] = {}
        for facet in np.unique(facets[~mesh.in_band]).tolist():
            own = (facets == facet) & ~mesh.in_band
            vertices, corners = np.unique(mesh.triangles[own], return_inverse=True)
            areas = np.bincount(corners.ravel(), mesh.areas[own].repeat(3) / 3).astype(np.float64)
            self.of[facet] = Panel(mesh.flat[vertices], positions[vertices], areas)
        self._target = target
        self.seams = [seam for seam in target.seams if set(seam.join.facets) <= set(self.of)]

    def _axis(self, seam: Seam, moving: int) -> Floats:
        """On the flat sheet. Turning a facet about this folds it in the seam's own sense."""
        start, end = seam.join.flat
        inside = self._target.state.facets[moving].in_sheet
        left = seam.join.flat.mean(axis=0) + _HAIR * (end - start)[::-1] * [-1, 1] / seam.length
        side = 1 if shapely.contains_xy(inside, *left) else -1
        return np.append(side * seam.sense * (end - start) / seam.length, 0)

    def angle(self, seam: Seam) -> float:
        """The turn between the planes of a seam's facets, in its own sense."""
        first, second = (self.of[facet] for facet in seam.join.facets)
        axis = first.pose[0].apply(self._axis(seam, seam.join.facets[1]))
        turn = np.arctan2(
            np.cross(first.normal, second.normal) @ axis, first.normal @ second.normal
        )
        return _nearest(float(turn), seam.angle)

    def fold_angle(self, seam: Seam) -> float:
        """The mean `angle`, by length, of all the layers that are folded together with a seam."""
        own = [one for one in self._target.layers_of(seam) if one in self.seams]
        return float(np.average([*map(self.angle, own)], weights=[one.length for one in own]))

    @property
    def distance(self) -> float:
        """The largest of a vertex from the ideal model, which is fitted onto the paper."""
        ideal = self._ideal
        seen = np.vstack([self.of[facet].positions for facet in ideal])
        return float(distance_from_ideal(seen, np.vstack([*ideal.values()])).max())

    def misplacement(self, lines: Mapping[Seam, Floats | None]) -> float:
        """How far from its place a vertex comes, if each seam turns about one of these `lines`."""
        ways = [points - self._ideal[facet] for facet, points in self._folded(lines).items()]
        return float(np.linalg.norm(np.vstack(ways), axis=1).max())

    @cached_property
    def _ideal(self) -> dict[int, Floats]:
        return self._folded({seam: seam.join.flat for seam in self.seams})

    def _folded(self, lines: Mapping[Seam, Floats | None]) -> dict[int, Floats]:
        """The vertices of flat facets that are turned to their angles about some `lines`.

        The largest stays. Each other one hangs on its longest seam, which is flat with no line.
        """
        root = max(self.of, key=lambda facet: round(self.of[facet].areas.sum(), 9))
        poses = {root: (Rotation.identity(), np.zeros(3))}
        while links := [s for s in self.seams if len(poses.keys() & s.join.facets) == 1]:
            seam = max(links, key=lambda one: round(one.length, 9))
            parent, child = sorted(seam.join.facets, key=lambda facet: facet not in poses)
            turn, shift = poses[child] = poses[parent]
            if (line := lines[seam]) is not None:
                start, end = np.pad(line, ((0, 0), (0, 1)))
                axis = (end - start) * np.sign((end - start) @ self._axis(seam, child))
                own = turn * Rotation.from_rotvec(seam.angle * axis / np.linalg.norm(axis))
                poses[child] = own, shift + turn.apply(start) - own.apply(start)
        return {f: turn.apply(self.of[f].flat) + shift for f, (turn, shift) in poses.items()}


def _nearest(angle: float, wanted: float) -> float:
    """The same angle, within a half turn of the wanted one."""
    return wanted + float(wrap(np.array(angle - wanted)))
