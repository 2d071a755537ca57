"""The properties of a paper."""

from dataclasses import dataclass
from typing import Literal

from foldpress.arrays import Floats
from foldpress.sheet.mesh import Mesh

RADIUS_PER_THICKNESS = 1.1
"""IPC holds layers nearly one collision radius apart, and so this keeps them a sheet apart."""


@dataclass(frozen=True)
class Material:
    """The properties of a paper, in SI units."""

    thickness: float
    areal_density: float
    rigidity: float
    """Bending rigidity D per width, N m."""
    membrane_stiffness: float
    """In-plane stiffness E t, N/m."""
    poisson: float
    friction: float
    damping: float
    """Rayleigh coefficient, s: the damping matrix over the stiffness matrix."""
    law: Literal["plate", "hinge"]
    forces: Literal["engine", "external"] = "engine"
    deep_press: bool = True
    retention: float = 1.0
    yield_curvature: float | None = None

    @property
    def collision_radius(self) -> float:
        """The default, which a stage or a user may change."""
        return RADIUS_PER_THICKNESS * self.thickness

    def hinge_stiffness(self, mesh: Mesh) -> Floats:
        """The hinge law's k = 12 D L^2 / (2 A1 + 2 A2), in N m per radian."""
        return 6 * self.rigidity * mesh.hinge_lengths / mesh.hinge_widths
