"""Bonds of glue. Each holds a weighted sum s of vertices at an offset, with Rayleigh damping b.

E = k |s - offset|^2 / 2 + (b / h) k |s - s0|^2 / 2
"""

from dataclasses import dataclass

from foldpress.arrays import Floats, Indices
from foldpress.compiled import loop
from foldpress.shell.system import System, add_spring
from foldpress.shell.term import Term
from foldpress.vectors import at, diagonal, plus, times


@dataclass(eq=False)
class Bonds(Term):
    vertices: Indices
    """For each bond, different ones, apart from any that have no weight."""
    weights: Floats
    offsets: Floats
    stiffness: float
    start: Floats
    damping: float
    """b / h"""

    def __post_init__(self) -> None:
        self.room = self.weights.size * self.weights.shape[1] // 2

    def add_to(self, system: System, x: Floats) -> None:
        _add(
            system,
            x,
            self.start,
            self.vertices,
            self.weights,
            self.offsets,
            self.stiffness,
            self.damping,
        )


@loop
def _add(
    system: System,
    x: Floats,
    start: Floats,
    vertices: Indices,
    weights: Floats,
    offsets: Floats,
    stiffness: float,
    damping: float,
) -> None:
    for bond in range(len(vertices)):
        slack = at(offsets, bond)
        for k in range(vertices.shape[1]):
            slack = plus(slack, -(1 + damping) * weights[bond, k], at(x, vertices[bond, k]))
            slack = plus(slack, damping * weights[bond, k], at(start, vertices[bond, k]))
        rates = diagonal((1 + damping) * stiffness)
        add_spring(system, vertices[bond], weights[bond], times(stiffness, slack), rates)
