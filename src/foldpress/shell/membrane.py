"""The paper's stiffness in its own plane: St. Venant-Kirchhoff's, with a limit on the strain.

A mesh can bend across its edges only if they get shorter, as chords do, so stiff triangles would
lock a tight loop. A triangle is therefore soft until a principal value e of its Green strain E
passes a limit, and is as stiff as real paper beyond. For each unit of area,

    W = E : C : E / 2 + (b / h) (E - E0) : C : (E - E0) / 2 + H sum max(0, |e| - limit)^2 / 2,

with the soft moduli C, Rayleigh damping b and the hard modulus H. In compression, the stress of the
last term rises no further than the triangle's strength, at which it is crushed.

An iteration moves each vertex along a straight line, so an edge that turns ends it too long. That
false stretch would stiffen the paper against turning. So the law is linearised at the strain that
the last solve expected, and the geometric stiffness is that of the stress that it expected.
The slope of a crushed triangle is a secant until its expected stress has reached its strength
(Chan, Golub and Mulet, 1999), or the iterates would jump to and fro over the narrow hard range.

A strain is (xx, yy, 2 xy), and a stress is (xx, yy, xy).
"""

from dataclasses import dataclass
from math import copysign, log, sqrt

import numpy as np

from foldpress.arrays import Floats, Indices
from foldpress.compiled import inner, loop
from foldpress.shell.elements import Elements
from foldpress.shell.system import System, add_block
from foldpress.shell.term import Term
from foldpress.vectors import (
    ZERO,
    Matrix,
    Vector,
    applied,
    at,
    diagonal,
    dot,
    gain,
    plus,
    plus_outer,
    put,
    sub,
    times,
)

_START, _EXPECTED, _TENSION, _STRESS, _TANGENT = range(5)
"""The rows that each triangle keeps: E0, the strain and the stress that the last solve expected,
and the stress and the three rows of its tangent in the present iteration."""
LEEWAY = 5e-4
"""A limit that falls stays this far beyond its triangle's strain."""
FLATTEST = 0.02
"""The least squared stretch of a crushed triangle that a linearised strain counts as."""


@dataclass(eq=False)
class Membrane(Term):
    elements: Elements
    soft: Floats
    """Each triangle's Young's modulus times its thickness, in N/m."""
    hard: Floats
    limits: Floats
    strengths: Floats
    """The compression at which each triangle is crushed, in N/m."""
    poisson: float
    start: Floats
    damping: float
    """b / h"""

    def __post_init__(self) -> None:
        self._kept = np.empty((len(self.soft), _TANGENT + 3, 3))
        self._law = self.soft, self.hard, self.limits, self.strengths, self.poisson, self.damping
        _begin(self._kept, self.start, self.elements.corners, self.elements.gradients, *self._law)

    def add_to(self, system: System, x: Floats) -> None:
        mesh = self.elements
        _add(
            system,
            self._kept,
            x,
            mesh.corners,
            mesh.gradients,
            mesh.areas,
            mesh.corner_slots,
            *self._law,
        )

    def energy(self, x: Floats) -> float:
        """That which it stores at the points `x`, in joules."""
        mesh = self.elements
        return _energy(x, mesh.corners, mesh.gradients, mesh.areas, *self._law[:-1])

    def follow(self, x: Floats, moves: Floats, share: float) -> float:
        mesh = self.elements
        return _follow(self._kept, x, moves, share, mesh.corners, mesh.gradients)


@inner
def _axes(x: Floats, corners: Indices, gradients: Floats, t: int) -> tuple[Vector, Vector]:
    """The columns of a triangle's deformation gradient."""
    first, u, v = at(x, corners[t, 0]), ZERO, ZERO
    for k in range(1, 3):
        side = sub(at(x, corners[t, k]), first)
        u, v = plus(u, gradients[t, k, 0], side), plus(v, gradients[t, k, 1], side)
    return u, v


@inner
def _strain(u: Vector, v: Vector) -> Vector:
    return (dot(u, u) - 1) / 2, (dot(v, v) - 1) / 2, dot(u, v)


@inner
def _principal(xx: float, yy: float, xy: float) -> tuple[float, float, float, float]:
    """A tensor's two values, and the cosine and the sine of twice the angle to the larger."""
    mean, radius = (xx + yy) / 2, sqrt(((xx - yy) / 2) ** 2 + xy**2)
    if radius < 1e-30:
        return mean, mean, 1.0, 0.0
    return mean + radius, mean - radius, (xx - yy) / (2 * radius), xy / radius


@loop
def follow_limits(
    limits: Floats, wanted: Floats, x: Floats, corners: Indices, gradients: Floats
) -> None:
    """Bring the `limits` to the `wanted` ones, but lower none against the strain at `x`.

    That would do work on the paper, and could keep a vertex flipping from step to step.
    """
    for t in range(len(corners)):
        u, v = _axes(x, corners, gradients, t)
        xx, yy, shear = _strain(u, v)
        most, least, _, _ = _principal(xx, yy, shear / 2)
        limits[t] = max(wanted[t], min(limits[t], max(most, -least) + LEEWAY))


@inner
def _law(
    strain: Vector,
    start: Vector,
    tension: Vector,
    soft: float,
    hard: float,
    limit: float,
    strength: float,
    poisson: float,
    damping: float,
) -> tuple[Vector, Matrix]:
    """The stress at a `strain`, and its tangent, where the last solve expected a `tension`."""
    c = soft / (1 - poisson**2)
    moduli = (c, c * poisson, 0.0), (c * poisson, c, 0.0), (0.0, 0.0, c * (1 - poisson) / 2)
    stress = applied(moduli, plus(strain, damping, sub(strain, start)))
    tangent = (
        times(1 + damping, moduli[0]),
        times(1 + damping, moduli[1]),
        times(1 + damping, moduli[2]),
    )
    most, least, cosine, sine = _principal(strain[0], strain[1], strain[2] / 2)
    if hard and max(most, -least) > limit:
        difference, borne = 0.0, sub(tension, stress)
        for value, sign in ((most, 1.0), (least, -1.0)):
            if abs(value) > limit:
                along = (1 + sign * cosine) / 2, (1 - sign * cosine) / 2, sign * sine / 2
                excess, slope = value - copysign(limit, value), hard
                if hard * excess < -strength:
                    left = max(1 + 2 * (excess + strength / hard), FLATTEST)
                    bears, pull = strength / left, dot(borne, along) + borne[2] * along[2]
                    slope = min(max(bears + pull, 0.0), bears) / -excess + 2 * bears / left
                    excess = -bears / hard
                tangent = plus_outer(tangent, slope, along, along)
                stress = plus(stress, hard * excess, along)
                difference += sign * excess
        shear, share = (-sine, sine, cosine), difference / (most - least) if most > least else 1.0
        tangent = plus_outer(tangent, hard * share / 2, shear, shear)
    return stress, tangent


@loop
def _energy(
    x: Floats,
    corners: Indices,
    gradients: Floats,
    areas: Floats,
    soft: Floats,
    hard: Floats,
    limits: Floats,
    strengths: Floats,
    poisson: float,
) -> float:
    total = 0.0
    for t in range(len(corners)):
        u, v = _axes(x, corners, gradients, t)
        xx, yy, shear = _strain(u, v)
        a, b, _, _ = _principal(xx, yy, shear / 2)
        within = (a * a + b * b + 2 * poisson * a * b) / (1 - poisson**2)
        total += areas[t] * soft[t] * within / 2
        for value in (a, b):
            excess = abs(value) - limits[t]
            if hard[t] and excess > 0:
                crushed = max(excess - strengths[t] / hard[t], 0.0) if value < 0 else 0.0
                beyond = hard[t] * (excess - crushed) ** 2 - strengths[t] * log(1 - 2 * crushed)
                total += areas[t] * beyond / 2
    return total


@loop
def _begin(
    kept: Floats,
    start: Floats,
    corners: Indices,
    gradients: Floats,
    soft: Floats,
    hard: Floats,
    limits: Floats,
    strengths: Floats,
    poisson: float,
    damping: float,
) -> None:
    for t in range(len(corners)):
        u, v = _axes(start, corners, gradients, t)
        strain = _strain(u, v)
        put(kept[t], _START, strain)
        put(kept[t], _EXPECTED, strain)
        law = soft[t], hard[t], limits[t], strengths[t], poisson, damping
        put(kept[t], _TENSION, _law(strain, strain, ZERO, *law)[0])


@loop
def _add(
    system: System,
    kept: Floats,
    x: Floats,
    corners: Indices,
    gradients: Floats,
    areas: Floats,
    slots: Indices,
    soft: Floats,
    hard: Floats,
    limits: Floats,
    strengths: Floats,
    poisson: float,
    damping: float,
) -> None:
    for t in range(len(corners)):
        (u, v), own, expected = _axes(x, corners, gradients, t), kept[t], at(kept[t], _EXPECTED)
        law = soft[t], hard[t], limits[t], strengths[t], poisson, damping
        stress, tangent = _law(expected, at(own, _START), at(own, _TENSION), *law)
        stress = plus(stress, 1.0, applied(tangent, sub(_strain(u, v), expected)))
        put(own, _STRESS, stress)
        for row in range(3):
            put(own, _TANGENT + row, tangent[row])
        # Only tension stiffens, so that the matrix stays semidefinite.
        most, least, cosine, sine = _principal(own[_TENSION, 0], own[_TENSION, 1], own[_TENSION, 2])
        mean, radius = (
            (max(most, 0.0) + max(least, 0.0)) / 2,
            (max(most, 0.0) - max(least, 0.0)) / 2,
        )
        tension, pair = (mean + radius * cosine, mean - radius * cosine, radius * sine), 0
        for a in range(3):
            by_u, by_v = _rates(gradients, t, a)
            pull = plus(times(dot(by_u, stress), u), dot(by_v, stress), v)
            gain(system.forces, corners[t, a], -areas[t], pull)
            from_u, from_v = applied(tangent, by_u), applied(tangent, by_v)
            for b in range(a + 1):
                to_u, to_v = _rates(gradients, t, b)
                block = diagonal(
                    dot(by_u, tension) * gradients[t, b, 0]
                    + dot(by_v, tension) * gradients[t, b, 1]
                )
                block = plus_outer(
                    block, 1.0, u, plus(times(dot(from_u, to_u), u), dot(from_u, to_v), v)
                )
                block = plus_outer(
                    block, 1.0, v, plus(times(dot(from_v, to_u), u), dot(from_v, to_v), v)
                )
                add_block(system.blocks, slots[t, pair], areas[t], block)
                pair += 1


@inner
def _rates(gradients: Floats, t: int, corner: int) -> tuple[Vector, Vector]:
    """The strain's, as a corner moves along each of its triangle's two axes."""
    x, y = gradients[t, corner, 0], gradients[t, corner, 1]
    return (x, 0.0, y), (0.0, y, x)


@loop
def _follow(
    kept: Floats, x: Floats, moves: Floats, share: float, corners: Indices, gradients: Floats
) -> float:
    largest = 0.0
    for t in range(len(corners)):
        (u, v), (du, dv), own = (
            _axes(x, corners, gradients, t),
            _axes(moves, corners, gradients, t),
            kept[t],
        )
        change = dot(u, du), dot(v, dv), dot(u, dv) + dot(v, du)
        tangent = at(own, _TANGENT), at(own, _TANGENT + 1), at(own, _TANGENT + 2)
        strain = plus(_strain(u, v), 1.0, change)
        stress = plus(at(own, _STRESS), 1.0, applied(tangent, change))
        gain(own, _EXPECTED, share, sub(strain, at(own, _EXPECTED)))
        gain(own, _TENSION, share, sub(stress, at(own, _TENSION)))
        largest = max(largest, dot(du, du) + dot(dv, dv))
    return sqrt(largest)
