"""Crease laws. A law is a value that says how a segment of crease answers to being squeezed.

It sees each segment as one angle, however many hinges the mesh gives it.
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from foldpress.arrays import Arrays, Floats
from foldpress.sheet.material import Material

DEEP = np.pi / 2
"""A segment must be pressed beyond this angle to remember it."""


@dataclass(frozen=True, eq=False)
class Creasing:
    """What a law says of every segment."""

    state: Arrays
    """The law's own record of each, by name."""
    rest_angles: Floats
    stiffness: Floats
    """Moment per length and radian, in N. It acts in series with the paper's own bending, so an
    infinite one leaves the paper as it is."""


class CreaseLaw(Protocol):
    def fresh(self, count: int) -> Creasing: ...

    def advance(self, before: Creasing, angles: Floats, squeeze: Floats, step: float) -> Creasing:
        """One accepted step. `squeeze` is the force on each segment per length, in N/m."""


@dataclass(frozen=True, eq=False)
class DeepPress:
    """The reference experiment's rule, which neither ages nor softens a crease.

    A squeezed segment remembers its angle if that is beyond 90 degrees, beyond what it was pressed
    to before, and the same way as before. With `yield_angles`, any segment also yields at that
    distance from its rest angle, pressed or not.
    """

    enabled: bool = True
    retention: float = 1.0
    yield_angles: Floats | None = None

    def fresh(self, count: int) -> Creasing:
        return Creasing({"pressed": np.zeros(count)}, np.zeros(count), np.full(count, np.inf))

    def advance(self, before: Creasing, angles: Floats, squeeze: Floats, step: float) -> Creasing:
        rest, pressed = before.rest_angles, before.state["pressed"]
        if self.yield_angles is not None:
            rest = np.clip(rest, angles - self.yield_angles, angles + self.yield_angles)
        if self.enabled and squeeze.any():
            reached = np.clip(angles, -np.pi, np.pi)
            deeper = np.abs(reached) > np.maximum(DEEP, np.abs(pressed))
            sets = (squeeze > 0) & deeper & (reached * pressed >= 0)
            pressed = np.where(sets, reached, pressed)
            rest = np.where(sets, self.retention * reached, rest)
        return replace(before, state={"pressed": pressed}, rest_angles=rest)


def law_of(material: Material, widths: Floats) -> CreaseLaw:
    """`widths` turn a curvature into each segment's angle."""
    curvature = material.yield_curvature
    yield_angles = None if curvature is None else curvature * widths
    return DeepPress(material.deep_press, material.retention, yield_angles)
