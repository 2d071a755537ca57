"""A sheet of paper as plain data: its mesh, its material and, if it is not fresh, its state."""

from dataclasses import dataclass, field

import numpy as np

from foldpress.arrays import Arrays, Floats, Ints
from foldpress.sheet.curl import curl_angles
from foldpress.sheet.made import MadeCrease, made_creases
from foldpress.sheet.material import Material
from foldpress.sheet.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sheet that is in no scene yet. Make one with `make_sheet` or `load_sheet`."""

    mesh: Mesh
    material: Material
    creases: tuple[Ints, ...] = ()
    """For each line where the sheet may crease, the hinges on it."""
    state: Arrays = field(default_factory=dict)
    """Shape, memory and grips in the sheet's own frame. Empty for a fresh, flat sheet."""
    curl: float = 0.0
    """The largest curvature, in 1/m, that the sheet takes when nothing bends it."""
    seed: int = 0
    adaptive: bool = False
    """Whether its mesh follows the folds that are made in it."""

    @property
    def curl_angles(self) -> Floats | float:
        return curl_angles(self.mesh, self.curl, self.seed) if self.curl else 0.0

    @property
    def lying(self) -> Floats:
        """The vertices of the flat sheet as it lies on a table."""
        return np.asarray(self.mesh.flat + np.array([0, 0, self.material.collision_radius]))

    @property
    def positions(self) -> Floats:
        return self.state["positions"]

    @property
    def velocities(self) -> Floats:
        return self.state["velocities"]

    @property
    def angles(self) -> Floats:
        """Each segment's angle."""
        return self.mesh.by_segment(self.state["memory/angles"])

    @property
    def made_creases(self) -> list[MadeCrease]:
        """The straight creases that it remembers, from the longest."""
        return made_creases(self.mesh.sharp, self.angles, self.remembered) if self.state else []

    @property
    def remembered(self) -> Floats:
        """Each segment's remembered angle."""
        return self.mesh.by_segment(self.state["memory/remembered"])
