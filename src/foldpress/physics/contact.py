"""What a presser does to a sheet in one accepted state."""

from dataclasses import dataclass, field

import numpy as np
from numba import njit

from foldpress.arrays import Bools, Floats, Ints
from foldpress.collision import kernels
from foldpress.physics.solids import Support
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
    clearance: float
    point: Floats
    """The least of the clearances, and its spot."""

    @classmethod
    def measure(
        cls, hull: Floats, radius: float, mesh: Mesh, positions: Floats, reach: float
    ) -> "Approach":
        distances, spots = kernels.hull_distances(hull, mesh.triangles, positions, radius + reach)
        nearest = distances.argmin()
        return cls(distances - radius, spots, float(distances[nearest] - radius), spots[nearest])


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
        mesh, point, reach = self.mesh, approach.point, CONTACT_RANGE * self.radius
        if approach.clearance > reach:
            return Touch(name, force)
        up = self.support.normal(point)
        touched = approach.clearances <= approach.clearance + self.radius
        loaded, layers, on_top = kernels.pressed_layers(
            touched, approach.spots, -up, mesh.triangles, self.positions, reach
        )
        near, hinges = _around(point, loaded, mesh.triangles, mesh.hinge_triangles, self.positions)
        # Forces between layers cancel in a local sum, and leave the support's less the pressers'.
        resting = self.support.heights(self.positions[near]).min() < reach
        carried = (self.contact_forces[near].sum(axis=0) + force + others) @ up if resting else 0
        return Touch(
            name,
            force,
            point,
            tool_reaction_n=float(force @ up),
            support_reaction_n=float(carried),
            on_top=on_top,
            layers=layers,
            hinges=hinges,
        )


@njit(cache=True)
def _around(
    point: Floats, loaded: Bools, triangles: Ints, hinge_triangles: Ints, positions: Floats
) -> tuple[Bools, Ints]:
    """The vertices that may carry a load to the support, and the hinges of the loaded triangles."""
    near = ((positions - point) ** 2).sum(axis=1) < SUPPORT_RADIUS**2
    near[triangles[loaded].ravel()] = True
    return near, np.flatnonzero(loaded[hinge_triangles[:, 0]] | loaded[hinge_triangles[:, 1]])
