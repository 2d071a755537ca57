"""A sheet of paper as plain data: its mesh, its material and, if it is not fresh, its state."""

from dataclasses import dataclass, field

from foldpress.arrays import Arrays, Floats, Ints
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
    def remembered(self) -> Floats:
        """Each segment's remembered angle."""
        return self.mesh.by_segment(self.state["memory/remembered"])
