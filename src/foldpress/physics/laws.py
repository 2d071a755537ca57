"""Crease laws. A law is a value that says how a segment of crease answers to being squeezed.

It sees each segment as one angle, however many hinges the mesh gives it.
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from foldpress.arrays import Arrays, Bools, Floats
from foldpress.sheet.crease import HELD, CreaseProperties, left_after
from foldpress.sheet.material import Material
from foldpress.sheet.mesh import Mesh

DEEP = np.pi / 2
"""A segment must be pressed beyond this angle to remember it."""
FLATTENING = 2
"""Times the squeeze that balances a crease's yield moment across its hinge."""


@dataclass(frozen=True, eq=False)
class Creasing:
    """What a law says of every segment."""

    state: Arrays
    """The law's own record of each, by name."""
    rest_angles: Floats
    stiffness: Floats
    """Moment per length and radian, in N. It acts in series with the paper's own bending, so an
    infinite one leaves the paper as it is."""

    @property
    def made(self) -> Bools:
        return np.asarray((self.rest_angles != 0) | np.isfinite(self.stiffness))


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


@dataclass(frozen=True, eq=False)
class Elastoplastic:
    """A crease is a spring of stiffness D / L* that yields both ways, ages and tires.

    A segment is one if it is scored, or once it is squeezed beyond 90 degrees. Its rest angle is
    dragged along wherever its angle leaves the elastic range, which a squeeze narrows. Each change
    of the rest angle is towards the angle or towards flat, and the stiffness only ever falls.
    """

    properties: CreaseProperties
    rigidity: float
    compliance: Floats
    """That of the paper within each segment's hinge."""
    scored: Bools
    """The segments that are creases from the start."""

    def fresh(self, count: int) -> Creasing:
        """`pressed` is the deepest angle under a squeeze, and `age` the time since it yielded."""
        state = {name: np.zeros(count) for name in ("pressed", "age", "openings")}
        stiffness = np.where(self.scored, self.rigidity / self.properties.origami_length, np.inf)
        return Creasing(state, np.zeros(count), stiffness)

    def advance(self, before: Creasing, angles: Floats, squeeze: Floats, step: float) -> Creasing:
        own, state, rest = self.properties, before.state, before.rest_angles
        reached = np.clip(angles, -np.pi, np.pi)
        deeper = (squeeze > 0) & (np.abs(reached) > np.maximum(DEEP, np.abs(state["pressed"])))
        pressed = np.where(deeper, reached, state["pressed"])
        if not (made := (pressed != 0) | self.scored).any():
            return before

        ages, strain = (state["age"], state["age"] + step), reached - rest
        held = reached - strain * left_after(own.creep, *ages)
        free = rest * left_after(own.ageing, *ages)
        aged = free + (held - free) * (np.abs(strain) / HELD - 0.5).clip(0, 1)
        stiffness = self.rigidity / own.origami_length * own.softened(state["openings"])
        # A score's hinge is wide, and a slight squeeze is enough to hold the paper in it flat.
        flattening = FLATTENING * stiffness * own.yield_angle / (self.rigidity * self.compliance)
        bowing = np.where(self.scored, np.exp(-squeeze / flattening), 1)
        limit = own.elastic_range(reached, squeeze, bowing * stiffness * self.compliance)
        after = np.where(made, np.clip(aged, reached - limit, reached + limit), 0)
        opened = np.maximum(0, np.abs(aged) - np.abs(after)) / (np.pi - own.spring_back)
        state = {
            "pressed": pressed,
            "age": np.where(made & (after == aged), ages[1], 0),
            "openings": state["openings"] + made * opened,
        }
        return Creasing(state, after, np.where(made, stiffness, np.inf))


def law_of(material: Material, mesh: Mesh, scores: ArrayLike = ()) -> CreaseLaw:
    """For the segments of a sharp mesh."""
    if material.crease:
        compliance = material.hinge_compliance(mesh)
        scored = np.isin(np.arange(len(compliance)), scores)
        return Elastoplastic(material.crease, material.plate_rigidity, compliance, scored)
    curvature = material.yield_curvature
    yield_angles = None if curvature is None else curvature * mesh.hinge_widths
    return DeepPress(material.deep_press, material.retention, yield_angles)
