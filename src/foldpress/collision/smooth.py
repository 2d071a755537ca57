"""Planes, cylinders and ellipsoids in their true shapes, and the paper's distance from them.

A shape gives its nearest point to any other, and its furthest point in any direction. The rest
follows from those two, since the distance from a convex shape is a convex function.
"""

from math import inf, sqrt

from foldpress.collision.distance import projected_weights
from foldpress.compiled import inner
from foldpress.vectors import Vector, across, cross, dot, norm, plus, sub, times, unit

PLANE, CYLINDER, ELLIPSOID = range(3)
Shape = tuple[int, Vector, Vector, Vector, Vector]
"""Its kind, its origin, its z and x axes, and its size.

A plane's z is its normal. A cylinder goes from its origin along z, with a size of (radius, radius,
length), and is a disc if it has no length. An ellipsoid's size is its three radii.
"""
LEVEL = 2e-5
"""Metres. As a disc's rim comes level within this, its furthest point moves in to its centre."""
BISECTIONS = 28
"""They place the nearest point of an edge to a part in 3e8 of its length."""


@inner
def _nearest(shape: Shape, p: Vector) -> Vector:
    """From the shape to p, or zero if p is inside it."""
    kind, origin, z, x, size = shape
    offset = sub(p, origin)
    height = dot(offset, z)
    if kind == CYLINDER:
        outward = across(offset, z)
        beside = times(max(0.0, 1 - size[0] / max(norm(outward), 1e-150)), outward)
        return plus(beside, height - min(max(height, 0.0), size[2]), z)
    # The nearest point is q = p r^2 / (t + r^2) in each axis, where sum (q / r)^2 = 1. Newton's
    # method rises to that t from below (Eberly, Distance from a Point to an Ellipsoid).
    y = cross(z, x)
    u, v, w = dot(offset, x), dot(offset, y), height
    a, b, c = size
    t = max(0.0, a * (abs(u) - a), b * (abs(v) - b), c * (abs(w) - c))
    for _ in range(50):
        i, j, k = (a * u / (t + a * a)) ** 2, (b * v / (t + b * b)) ** 2, (c * w / (t + c * c)) ** 2
        if i + j + k < 1 + 1e-13:
            break
        t += (i + j + k - 1) / (2 * (i / (t + a * a) + j / (t + b * b) + k / (t + c * c)))
    way = plus(plus(times(u / (t + a * a), x), v / (t + b * b), y), w / (t + c * c), z)
    return times(t, way)


@inner
def furthest(shape: Shape, direction: Vector) -> Vector:
    """The point of a cylinder or an ellipsoid that reaches furthest in a unit `direction`."""
    kind, origin, z, x, size = shape
    if kind == CYLINDER:
        sideways = across(direction, z)
        rim = plus(origin, size[0] / max(norm(sideways), LEVEL / size[0]), sideways)
        return plus(rim, size[2] * (dot(direction, z) > 0), z)
    y = cross(z, x)
    u, v, w = size[0] * dot(direction, x), size[1] * dot(direction, y), size[2] * dot(direction, z)
    way = plus(plus(times(size[0] * u, x), size[1] * v, y), size[2] * w, z)
    return plus(origin, 1 / sqrt(u * u + v * v + w * w), way)


@inner
def _nearest_on_edge(shape: Shape, a: Vector, b: Vector) -> tuple[float, Vector]:
    """Its share of the way from a to b, and the way to it from the shape."""
    span, low, high = sub(b, a), 0.0, 1.0
    for share in (low, high):
        way = _nearest(shape, plus(a, share, span))
        if dot(way, span) * (1 - 2 * share) >= 0:
            return share, way
    for _ in range(BISECTIONS):
        share = (low + high) / 2
        way = _nearest(shape, plus(a, share, span))
        low, high = (share, high) if dot(way, span) < 0 else (low, share)
    return share, way


@inner
def nearest_to_smooth(
    shape: Shape, corners: int, a: Vector, b: Vector, c: Vector
) -> tuple[float, Vector, Vector]:
    """The distance of vertex a, edge ab or triangle abc, by their number of `corners`.

    Then come the unit normal from the shape, and the weights of the nearest point on the corners.
    """
    if shape[0] == PLANE:
        return dot(sub(a, shape[1]), shape[2]), shape[2], (1.0, 0.0, 0.0)
    if corners == 3:
        normal = unit(cross(sub(b, a), sub(c, a)))
        normal = normal if dot(normal, sub(a, shape[1])) > 0 else times(-1.0, normal)
        tip = furthest(shape, normal)
        weights = projected_weights(tip, a, b, c)
        height = dot(sub(a, tip), normal)
        if min(weights) >= 0 and height > 0:
            return height, normal, weights
    least, best, weights = inf, a, (1.0, 0.0, 0.0)
    for side in range(3 if corners == 3 else 1):
        start, end = (a, b, c)[side], (b, c, a)[side]
        s, way = _nearest_on_edge(shape, start, end)
        if norm(way) < least:
            least, best = norm(way), way
            weights = ((1 - s, s, 0.0), (0.0, 1 - s, s), (s, 0.0, 1 - s))[side]
    return least, unit(best), weights
