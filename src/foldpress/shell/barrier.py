"""The force that keeps two surfaces apart, at a depth d within their reach.

    f = FORCE (d / (D - d))^4

It starts so gently that a contact can join a solve before its force is known, and it has no bound
at the depth D, so that no load brings layers closer than that.

Newton's method would creep along so steep a curve. But a contact's force is mostly set by the load
on it, so the law is linearised at the depth at which it has the last solve's force.
"""

from math import sqrt

from foldpress.compiled import inner

FORCE = 0.25
"""Newtons at half of D."""
ENTRY_FORCE = 5e-5
"""That at which a new contact is linearised. It is about the weight of a vertex."""


@inner
def depth_at(force: float, deepest: float) -> float:
    ratio = sqrt(sqrt(force / FORCE))
    return deepest * ratio / (1 + ratio)


@inner
def linearised(depth: float, expected: float, deepest: float) -> tuple[float, float]:
    """The force at a `depth` by the tangent at an `expected` one, and that tangent's stiffness."""
    force = FORCE * (expected / (deepest - expected)) ** 4
    stiffness = 4 * force * deepest / (expected * (deepest - expected))
    return force + stiffness * (depth - expected), stiffness
