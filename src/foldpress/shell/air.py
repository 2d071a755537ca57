"""Air, which resists a sheet's face and hardly its edge.

Each corner of a triangle has a third of its area. At a speed u along the normal and w across it,
that dissipates, for each unit of area and a sheet of size L,

    R = rho |u|^3 / 6 + STOKES mu u^2 / (2 L) + BLASIUS (rho mu / L)^(1/2) |w|^(5/2) / (5/2),

and E = h R. The normal is that at the step's start.
"""

from dataclasses import dataclass
from math import pi, sqrt

from foldpress.arrays import Floats, Indices
from foldpress.compiled import loop
from foldpress.shell.elements import Elements
from foldpress.shell.system import System, add_block
from foldpress.shell.term import Term
from foldpress.vectors import (
    at,
    cross,
    diagonal,
    dot,
    gain,
    norm,
    plus,
    plus_outer,
    sub,
    times,
    unit,
    vector,
)

DENSITY = 1.2
VISCOSITY = 1.8e-5
"""Of air in a room, in kg/m^3 and Pa s."""
BLASIUS = 1.328
"""A plate of length L that moves edgewise has this times (rho mu v^3 / L)^(1/2) per area on it."""
STOKES = 16 / sqrt(pi)
"""A disc of area A that creeps along its normal has this times mu v / A^(1/2) per area on it."""


@dataclass(eq=False)
class Air(Term):
    elements: Elements
    start: Floats
    step: float
    density: float
    viscosity: float
    wind: Floats

    def add_to(self, system: System, x: Floats) -> None:
        mesh, air = self.elements, (self.density, self.viscosity, self.wind)
        _add(system, x, self.start, self.step, mesh.corners, mesh.areas, *air)


@loop
def _add(
    system: System,
    x: Floats,
    start: Floats,
    h: float,
    corners: Indices,
    areas: Floats,
    density: float,
    viscosity: float,
    wind: Floats,
) -> None:
    size = 0.0
    for area in areas:
        size += area
    size = sqrt(size)
    creeping, skin = STOKES * viscosity / size, BLASIUS * sqrt(density * viscosity / size)
    for t in range(len(corners)):
        a = at(start, corners[t, 0])
        normal = unit(cross(sub(at(start, corners[t, 1]), a), sub(at(start, corners[t, 2]), a)))
        for v in (corners[t, 0], corners[t, 1], corners[t, 2]):
            velocity = sub(times(1 / h, sub(at(x, v), at(start, v))), vector(wind))
            facing = dot(velocity, normal)
            along = plus(velocity, -facing, normal)
            face, edge = density * abs(facing) / 2, skin * sqrt(norm(along))
            gain(
                system.forces,
                v,
                -areas[t] / 3,
                plus(times(edge, along), (face + creeping) * facing, normal),
            )
            rates = plus_outer(
                diagonal(1.5 * edge), 2 * face + creeping - 1.5 * edge, normal, normal
            )
            add_block(system.blocks, v, areas[t] / (3 * h), rates)
