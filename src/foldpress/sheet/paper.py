"""A sheet of paper as plain data: its mesh, its material and, if it is not fresh, its state."""

from dataclasses import dataclass, field
from typing import Literal

from foldpress.arrays import Arrays, Floats, Ints
from foldpress.sheet.mesh import Mesh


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
        """The default. IPC holds layers nearly one radius apart, and so a sheet apart."""
        return 1.1 * self.thickness

    def hinge_stiffness(self, mesh: Mesh) -> Floats:
        """The hinge law's k = 12 D L^2 / (2 A1 + 2 A2), in N m per radian."""
        return 6 * self.rigidity * mesh.hinge_lengths / mesh.hinge_widths


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sheet that is in no scene yet. Make one with `make_sheet` or `load_sheet`."""

    mesh: Mesh
    material: Material
    creases: tuple[Ints, ...] = ()
    """For each line where the sheet may crease, the hinges on it."""
    state: Arrays = field(default_factory=dict)
    """Shape, memory and grips in the sheet's own frame. Empty for a fresh, flat sheet."""
