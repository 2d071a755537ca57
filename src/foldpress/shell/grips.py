"""Grips: along each axis, a spring of stiffness k to a target, which slips at a force F.

    E = k d^2 / 2 while k |d| <= F, and F |d| - F^2 / (2 k) beyond,

for an offset d. A slipping grip has no stiffness, so Newton's method would throw a light vertex far
past its target. The force's share s of F is therefore an unknown of its own (Chan, Golub and Mulet,
1999), and the stiffness is F (1 - s sign d) / |d|, which vanishes only once the two agree.
"""

from dataclasses import dataclass
from math import copysign

from foldpress.arrays import Floats
from foldpress.compiled import inner, loop
from foldpress.shell.system import System
from foldpress.shell.term import Term

LEAST_STIFFNESS = 0.02
"""The share of F / |d| that a slipping grip keeps."""


@dataclass(eq=False)
class GripSprings(Term):
    """Each array has a row for each vertex of a sheet."""

    first: int
    """The node of the sheet's first vertex."""
    targets: Floats
    stiffness: Floats
    limits: Floats
    shares: Floats
    """Each force over its limit. They begin as the last step left them, and change in place."""

    def add_to(self, system: System, x: Floats) -> None:
        _add(system, x, self.first, self.targets, self.stiffness, self.limits, self.shares)

    def follow(self, x: Floats, moves: Floats, share: float) -> float:
        _follow(x, moves, share, self.first, self.targets, self.stiffness, self.limits, self.shares)
        return 0.0


@inner
def _spring(offset: float, stiffness: float, limit: float, share: float) -> tuple[float, float]:
    """Its force, and its stiffness."""
    if stiffness * abs(offset) <= limit:
        return stiffness * offset, stiffness
    agreement = share * copysign(1.0, offset)
    return copysign(limit, offset), limit / abs(offset) * (1 + LEAST_STIFFNESS - agreement)


@loop
def _add(
    system: System,
    x: Floats,
    first: int,
    targets: Floats,
    stiffness: Floats,
    limits: Floats,
    shares: Floats,
) -> None:
    for v in range(len(targets)):
        for k in range(3 if stiffness[v] * limits[v] else 0):
            force, rate = _spring(
                targets[v, k] - x[first + v, k], stiffness[v], limits[v], shares[v, k]
            )
            system.forces[first + v, k] += force
            system.blocks[first + v, k, k] += rate


@loop
def _follow(
    x: Floats,
    moves: Floats,
    part: float,
    first: int,
    targets: Floats,
    stiffness: Floats,
    limits: Floats,
    shares: Floats,
) -> None:
    for v in range(len(targets)):
        for k in range(3):
            force, rate = _spring(
                targets[v, k] - x[first + v, k], stiffness[v], limits[v], shares[v, k]
            )
            share = (force - rate * moves[first + v, k]) / limits[v] if limits[v] else 0.0
            shares[v, k] += part * (min(1.0, max(-1.0, share)) - shares[v, k])
