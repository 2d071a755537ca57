"""Coulomb friction: a spring to an anchor, which is dragged along once the force is mu N.

    E = mu N |u|^2 / (2 STICK) while |u| <= STICK, and mu N (|u| - STICK / 2) beyond,

for a slip u from the anchor. The anchor stays from step to step, so nothing creeps. N is the last
solve's. As in a grip, the force's direction w is an unknown of its own, with |w| <= 1.
"""

from foldpress.compiled import inner
from foldpress.vectors import Matrix, Vector, diagonal, dot, norm, plus, plus_outer, times

STICK = 3e-5
"""Metres."""
LEAST_STIFFNESS = 0.01
"""The share of its stiffness across its way that a sliding contact keeps along it."""


@inner
def friction(
    slip: Vector, direction: Vector, normal: Vector, limit: float
) -> tuple[Vector, Matrix]:
    """The force against a `slip` that is at right angles to the `normal`, and its stiffness."""
    length = max(STICK, norm(slip))
    stiffness = plus_outer(diagonal(limit / length), -limit / length, normal, normal)
    if length > STICK:
        share = -(1 - LEAST_STIFFNESS) * limit / (2 * length**2)
        stiffness = plus_outer(
            plus_outer(stiffness, share, direction, slip), share, slip, direction
        )
    return times(-limit / length, slip), stiffness


@inner
def next_direction(slip: Vector, direction: Vector, change: Vector) -> Vector:
    """After the `slip` has had a `change`."""
    length = max(STICK, norm(slip))
    further = dot(slip, change) / length if length > STICK else 0.0
    direction = times(1 / length, plus(plus(slip, 1.0, change), -further, direction))
    return times(1 / max(1.0, norm(direction)), direction)


@inner
def anchored(slip: Vector) -> Vector:
    """What is left of a `slip` once its anchor has been dragged along."""
    return times(STICK / max(STICK, norm(slip)), slip)
