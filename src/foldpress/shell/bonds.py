"""Bonds of glue. Each holds a sum s of matrices times vertices at an offset.

    E = k |s - offset|^2 / 2 + (b / h) k |s - s0|^2 / 2,

with Rayleigh damping b.
"""

from dataclasses import dataclass

from foldpress.arrays import Floats, Indices
from foldpress.compiled import inner, loop
from foldpress.shell.system import System, couple
from foldpress.shell.term import Term
from foldpress.vectors import Matrix, applied, at, gain, plus


@dataclass(eq=False)
class Bonds(Term):
    vertices: Indices
    """For each bond, different ones, apart from any whose matrix is zero."""
    matrices: Floats
    offsets: Floats
    stiffness: float
    start: Floats
    damping: float
    """b / h"""

    def __post_init__(self) -> None:
        self.room = self.vertices.size * self.vertices.shape[1] // 2

    def add_to(self, system: System, x: Floats) -> None:
        damped = x + self.damping * (x - self.start)
        springs = self.stiffness, (1 + self.damping) * self.stiffness
        _add(system, damped, self.vertices, self.matrices, self.offsets, *springs)


@inner
def _columns(m: Floats) -> Matrix:
    return (m[0, 0], m[1, 0], m[2, 0]), (m[0, 1], m[1, 1], m[2, 1]), (m[0, 2], m[1, 2], m[2, 2])


@loop
def _add(
    system: System,
    x: Floats,
    vertices: Indices,
    matrices: Floats,
    offsets: Floats,
    stiffness: float,
    rate: float,
) -> None:
    for bond in range(len(vertices)):
        slack, own, ends = at(offsets, bond), matrices[bond], vertices[bond]
        for i in range(len(ends)):
            rows = at(own[i], 0), at(own[i], 1), at(own[i], 2)
            slack = plus(slack, -1.0, applied(rows, at(x, ends[i])))
        for i in range(len(ends)):
            a, b, c = columns = _columns(own[i])
            gain(system.forces, ends[i], stiffness, applied(columns, slack))
            for j in range(i + 1):
                other = _columns(own[j])
                block = applied(other, a), applied(other, b), applied(other, c)
                couple(system, ends[i], ends[j], rate, block)
