"""What a presser does to a sheet in one accepted state."""

from dataclasses import dataclass, field

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.physics.solids import Support
from foldpress.sheet import kernels
from foldpress.sheet.mesh import Mesh

LEAST_TOOL_REACTION = 0.01  # N
LEAST_SUPPORT_REACTION = 0.003  # N, more than the weight of the paper within the radius below
SUPPORT_RADIUS = 0.019  # m
CONTACT_RANGE = 3.0
"""Collision radii. Default contact holds surfaces two apart, and IPC one."""


@dataclass(frozen=True, eq=False)
class Touch:
    """One presser's contact with one sheet during one step."""

    presser: str
    force_n: Floats
    """The contact force on the presser, in the world frame."""
    point_m: Floats | None = None
    """The nearest point of the paper, or None if the two are not in contact."""
    tool_reaction_n: float = 0.0
    """The part of `force_n` along the support's normal."""
    support_reaction_n: float = 0.0
    """The support's force on the paper around the point."""
    on_top: bool = False
    """Whether no layer lies above the point."""
    layers: int = 0
    """How many layers lie in contact, one on another, under the point."""
    hinges: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    """The edges of the triangles that the presser touches or presses through those layers."""

    @property
    def supported(self) -> bool:
        """Whether the presser is on the upper surface and squeezes it against the support."""
        return (
            self.on_top
            and self.tool_reaction_n > LEAST_TOOL_REACTION
            and self.support_reaction_n > LEAST_SUPPORT_REACTION
        )


@dataclass(frozen=True, eq=False)
class Approach:
    """How far a presser's surface is from each triangle's mid-surface, and where it is nearest."""

    clearances: Floats
    spots: Floats

    @classmethod
    def measure(
        cls, hull: Floats, radius: float, mesh: Mesh, positions: Floats, reach: float
    ) -> "Approach":
        distances, spots = kernels.hull_distances(hull, mesh.triangles, positions, radius + reach)
        return cls(distances - radius, spots)

    @property
    def clearance(self) -> float:
        return float(self.clearances.min())


@dataclass(frozen=True, eq=False)
class LoadedSheet:
    """A sheet at the end of a step, with the forces on its vertices from all but the pressers."""

    mesh: Mesh
    positions: Floats
    contact_forces: Floats
    radius: float
    support: Support

    def touch(self, name: str, force: Floats, approach: Approach, others: Floats) -> Touch:
        """Describe one presser's contact. `others` is the force on other pressers close by."""
        if approach.clearance > CONTACT_RANGE * self.radius:
            return Touch(name, force)
        nearest = int(approach.clearances.argmin())
        point = approach.spots[nearest]
        up = self.support.normal(point)
        touched = np.flatnonzero(approach.clearances <= approach.clearance + self.radius)
        columns = [self._column(int(t), approach.spots[t], up) for t in touched]
        loaded = np.zeros(len(self.mesh.triangles), dtype=bool)
        loaded[[triangle for stack, _ in columns for triangle in stack]] = True

        # Forces between layers cancel in a local sum, and leave the support's less the pressers'.
        near = ((self.positions - point) ** 2).sum(axis=1) < SUPPORT_RADIUS**2
        near[self.mesh.triangles[loaded]] = True
        resting = self.support.heights(self.positions[near]).min() < CONTACT_RANGE * self.radius
        carried = (self.contact_forces[near].sum(axis=0) + force + others) @ up if resting else 0
        return Touch(
            name,
            force,
            point,
            tool_reaction_n=float(force @ up),
            support_reaction_n=float(carried),
            on_top=any(on_top for _, on_top in columns),
            layers=max(len(stack) for stack, _ in columns),
            hinges=np.flatnonzero(loaded[self.mesh.hinge_triangles].any(axis=1)),
        )

    def _column(self, top: int, point: Floats, up: Floats) -> tuple[list[int], bool]:
        """The triangles under a point that each touch the last, and whether none is above it."""
        triangles, reach = self.mesh.triangles, CONTACT_RANGE * self.radius
        depths = kernels.ray_lengths(point, -up, triangles, self.positions)
        hits = np.flatnonzero(np.isfinite(depths))
        stack, level, same = [top], 0.0, 1e-7
        for below in hits[np.argsort(depths[hits], kind="stable")]:
            if depths[below] < level + same:
                continue
            if depths[below] > level + reach:
                upper = self.positions[triangles[stack[-1]]]
                lower = triangles[below : below + 1]
                if np.isinf(kernels.hull_distances(upper, lower, self.positions, reach)[0][0]):
                    break
            stack.append(int(below))
            level = depths[below]
        return stack, not (depths[hits] < -same).any()
