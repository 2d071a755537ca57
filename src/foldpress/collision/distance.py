"""The nearest points of a vertex and a triangle, and of two edges.

Each is given as weights on the corners. The formulas are those of Ericson, Real-Time Collision
Detection (2005), with cross products where his differences of squares would cancel on slivers.
"""

from foldpress.compiled import inner
from foldpress.vectors import Vector, cross, dot, plus, sub

PARALLEL = 1e-18
"""The squared sine under which two directions are one."""


@inner
def _clamped(share: float) -> float:
    return min(1.0, max(0.0, share))


@inner
def segment_share(p: Vector, a: Vector, b: Vector) -> float:
    """Where the point of segment ab that is nearest to p lies, from 0 at a to 1 at b."""
    span = sub(b, a)
    return _clamped(dot(sub(p, a), span) / max(dot(span, span), 1e-300))


@inner
def blend(weights: Vector, a: Vector, b: Vector, c: Vector) -> Vector:
    return plus(plus(a, weights[1], sub(b, a)), weights[2], sub(c, a))


@inner
def projected_weights(p: Vector, a: Vector, b: Vector, c: Vector) -> Vector:
    """Those of p's foot on the plane of triangle abc. One is negative if that is outside it."""
    ab, ac, ap = sub(b, a), sub(c, a), sub(p, a)
    normal = cross(ab, ac)
    squared = dot(normal, normal)
    if squared <= PARALLEL * dot(ab, ab) * dot(ac, ac):
        return -1.0, 1.0, 1.0
    u, v = dot(cross(ap, ac), normal) / squared, dot(cross(ab, ap), normal) / squared
    return 1 - u - v, u, v


@inner
def triangle_weights(p: Vector, a: Vector, b: Vector, c: Vector) -> Vector:
    """Those of the point of triangle abc that is nearest to p."""
    weights = projected_weights(p, a, b, c)
    if min(weights) >= 0:
        return weights
    r, s, t = segment_share(p, a, b), segment_share(p, b, c), segment_share(p, c, a)
    to_ab, to_bc = plus(sub(a, p), r, sub(b, a)), plus(sub(b, p), s, sub(c, b))
    to_ca = plus(sub(c, p), t, sub(a, c))
    if dot(to_ab, to_ab) <= min(dot(to_bc, to_bc), dot(to_ca, to_ca)):
        return 1 - r, r, 0.0
    return (0.0, 1 - s, s) if dot(to_bc, to_bc) <= dot(to_ca, to_ca) else (t, 0.0, 1 - t)


@inner
def edge_shares(a: Vector, b: Vector, c: Vector, d: Vector) -> tuple[float, float]:
    """Where the nearest points of edges ab and cd lie, each from 0 to 1."""
    ab, cd, ac = sub(b, a), sub(d, c), sub(c, a)
    normal = cross(ab, cd)
    squared = dot(normal, normal)
    crossing = squared > PARALLEL * dot(ab, ab) * dot(cd, cd)
    s = _clamped(dot(cross(ac, cd), normal) / squared) if crossing else 0.5
    t = segment_share(plus(a, s, ab), c, d)
    return (s if 0 < t < 1 else segment_share(plus(c, t, cd), a, b)), t
