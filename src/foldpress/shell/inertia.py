"""Inertia, and the forces that stay the same through a step, by the backward Euler method.

E = m |x - x0 - h v0|^2 / (2 h^2) - f . x
"""

from dataclasses import dataclass

from foldpress.arrays import Floats
from foldpress.compiled import loop
from foldpress.shell.system import System, add_block
from foldpress.shell.term import Term
from foldpress.vectors import at, diagonal, gain, plus, sub


@dataclass(eq=False)
class Inertia(Term):
    masses: Floats
    coasted: Floats
    """Where each vertex would get to with no force: x0 + h v0."""
    loads: Floats
    """The force on each vertex, with its weight."""
    step: float

    def add_to(self, system: System, x: Floats) -> None:
        _add(system, x, self.masses, self.coasted, self.loads, self.step)


@loop
def _add(
    system: System, x: Floats, masses: Floats, coasted: Floats, loads: Floats, h: float
) -> None:
    for v in range(len(masses)):
        stiffness = masses[v] / h**2
        gain(system.forces, v, 1.0, plus(at(loads, v), stiffness, sub(at(coasted, v), at(x, v))))
        add_block(system.blocks, v, stiffness, diagonal(1.0))
