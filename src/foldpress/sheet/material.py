"""The properties of a paper."""

from dataclasses import dataclass
from typing import Literal

from foldpress.arrays import Floats
from foldpress.sheet.mesh import Mesh

RADIUS_PER_THICKNESS = 1.1
"""IPC holds layers nearly one collision radius apart, and so this keeps them a sheet apart."""
HINGE_LAW_FACTOR = 6
"""The published hinge stiffness over that of plate theory."""
CREASED_BAND, UNPRESSED_BAND = 700.0, 7e5
"""A band's in-plane stiffness over the plate rigidity, per square metre.

Layers slide by a band's width when they are folded together. At ten times the first, a creased
band's pull buckles the inner layer and opens the fold. Until it is pressed a band is far stiffer,
or it would flutter, but at the full stiffness of the membrane its slivers lock the engine's step.
"""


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
    creases_anywhere: bool = True
    """Whether any squeeze makes a crease, and not only a supported one."""

    @property
    def collision_radius(self) -> float:
        """The default, which a stage or a user may change."""
        return RADIUS_PER_THICKNESS * self.thickness

    @property
    def plate_rigidity(self) -> float:
        """The rigidity of a plate that bends as this paper does under its law."""
        return self.rigidity * (HINGE_LAW_FACTOR if self.law == "hinge" else 1)

    @property
    def band_shares(self) -> tuple[float, float]:
        """The in-plane stiffness of a creased and of an unpressed band, over the membrane's."""
        ratio = self.plate_rigidity / self.membrane_stiffness
        return min(1.0, CREASED_BAND * ratio), min(1.0, UNPRESSED_BAND * ratio)

    def hinge_stiffness(self, mesh: Mesh) -> Floats:
        """The hinge law's k = 12 D L^2 / (2 A1 + 2 A2), in N m per radian."""
        return HINGE_LAW_FACTOR * self.rigidity * mesh.hinge_lengths / mesh.hinge_widths
