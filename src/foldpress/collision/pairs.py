"""Pairs of primitives that may touch: the distance of each, and how far it may move.

All points are in one array, with the paper's vertices first. They move along straight lines, from
`start` at time 0 to `end` at time 1.
"""

from typing import Any

import numpy as np

from foldpress.arrays import Floats, Records
from foldpress.collision.distance import blend, edge_shares, triangle_weights
from foldpress.collision.smooth import ELLIPSOID, PLANE, Shape, furthest, nearest_to_smooth
from foldpress.compiled import inner
from foldpress.vectors import Vector, across, at, dot, norm, plus, sub, unit, vector

POINT_TRIANGLE, EDGE_EDGE, VERTEX_SMOOTH, EDGE_SMOOTH, TRIANGLE_SMOOTH = range(5)
PAIR = np.dtype(
    [
        ("key", np.int64),  # the same for as long as the meshes are
        *((name, np.uint32) for name in "abcd"),  # a and bcd, ab and cd, or abc and a shape at d
        ("kind", np.int32),
        ("shape", np.int32),
        ("radius", np.float64),  # of a sphere or a capsule around its core, and otherwise 0
        ("reach", np.float64),  # the distance from which the two repel each other
        ("bound", np.float64),  # at most their distance, when it was last looked at
    ],
    align=True,
)
SMOOTH = np.dtype(
    [("kind", np.int64), ("points", np.int64, 3), ("size", np.float64, 3)], align=True
)
"""A smooth shape. Its points are at its origin, on its z axis, and towards its x axis."""
Weights = tuple[float, float, float, float]
Quad = tuple[Vector, Vector, Vector, Vector]
MOST_ADVANCES = 100
ARRIVED = 0.02
"""The share of the way from its first distance to the least, within which a pair has got there."""


@inner
def _point(start: Floats, end: Floats, time: float, i: int) -> Vector:
    return plus(at(end, i), time - 1, sub(at(end, i), at(start, i)))


@inner
def _corners(pair: Any, start: Floats, end: Floats, time: float) -> Quad:
    a, b = _point(start, end, time, pair.a), _point(start, end, time, pair.b)
    return a, b, _point(start, end, time, pair.c), _point(start, end, time, pair.d)


@inner
def _placed(smooth: Any, start: Floats, end: Floats, time: float) -> Shape:
    origin = _point(start, end, time, smooth.points[0])
    z = x = unit(sub(_point(start, end, time, smooth.points[1]), origin))
    if smooth.kind == ELLIPSOID:
        x = unit(across(sub(_point(start, end, time, smooth.points[2]), origin), z))
    return smooth.kind, origin, z, x, vector(smooth.size)


@inner
def nearest_corners(corners: Quad, edges: bool) -> tuple[Vector, Weights]:
    """The shortest way to vertex a from triangle bcd, or else to edge ab from edge cd.

    It is the sum of the corners with the weights that come second.
    """
    a, b, c, d = corners
    if edges:
        s, t = edge_shares(a, b, c, d)
        return plus(plus(sub(a, c), s, sub(b, a)), -t, sub(d, c)), (1 - s, s, t - 1, -t)
    u, v, w = weights = triangle_weights(a, b, c, d)
    return sub(a, blend(weights, b, c, d)), (1.0, -u, -v, -w)


@inner
def nearest(
    pair: Any, shapes: Records, start: Floats, end: Floats, time: float
) -> tuple[float, Vector, Weights]:
    """A pair's distance at a time, the unit normal to its first part, and the corners' weights."""
    a, b, c, _ = corners = _corners(pair, start, end, time)
    if pair.kind < VERTEX_SMOOTH:
        way, weights = nearest_corners(corners, pair.kind == EDGE_EDGE)
        return norm(way), unit(way), weights
    shape = _placed(shapes[pair.shape], start, end, time)
    distance, normal, (u, v, w) = nearest_to_smooth(shape, pair.kind - VERTEX_SMOOTH + 1, a, b, c)
    return distance, normal, (u, v, w, -1.0)


@inner
def _spans(corners: Quad, edges: bool) -> Quad:
    """From each corner of a pair's second part to each of its first."""
    a, b, c, d = corners
    if edges:
        return sub(a, c), sub(a, d), sub(b, c), sub(b, d)
    return sub(a, b), sub(a, c), sub(a, d), sub(a, d)


@inner
def separation_of_corners(corners: Quad, edges: bool, normal: Vector) -> float:
    p, q, r, s = _spans(corners, edges)
    return min(dot(normal, p), dot(normal, q), dot(normal, r), dot(normal, s))


@inner
def separation(
    pair: Any, shapes: Records, normal: Vector, start: Floats, end: Floats, time: float
) -> float:
    """How far a pair is apart along a unit `normal`, which is at most its distance."""
    a, b, c, _ = corners = _corners(pair, start, end, time)
    if pair.kind < VERTEX_SMOOTH:
        return separation_of_corners(corners, pair.kind == EDGE_EDGE, normal)
    shape = _placed(shapes[pair.shape], start, end, time)
    if shape[0] == PLANE:
        return dot(sub(a, shape[1]), shape[2])
    return min(dot(normal, a), dot(normal, b), dot(normal, c)) - dot(
        normal, furthest(shape, normal)
    )


@inner
def _turning_separation(
    pair: Any, first: Vector, last: Vector, start: Floats, end: Floats, time: float
) -> float:
    """The same along a normal that turns from the `first` at a time to the `last` at the end.

    Each span's separation is then a quadratic in time. This is its middle Bernstein coefficient,
    which under a rigid motion is nearly the distance, however long the primitives are.
    """
    early = _spans(_corners(pair, start, end, time), pair.kind == EDGE_EDGE)
    late, least = _spans(_corners(pair, start, end, 1.0), pair.kind == EDGE_EDGE), np.inf
    for k in range(4):
        least = min(least, (dot(first, late[k]) + dot(last, early[k])) / 2)
    return least


@inner
def time_of_impact(pair: Any, shapes: Records, start: Floats, end: Floats, kept: float) -> float:
    """A time until which a pair keeps the share `kept` of its gap, or 1 if it does all the way.

    Its gap is what it has at the start, up to its reach. This is conservative advancement: nothing
    comes too close before the separation along the present normal has fallen that far.
    """
    final, last, _ = nearest(pair, shapes, start, end, 1.0)
    time = least = near = 0.0
    for _ in range(MOST_ADVANCES):
        distance, normal, _ = nearest(pair, shapes, start, end, time)
        if time == 0:
            gap = min(distance, pair.reach) - pair.radius
            if gap <= 0:
                return 1.0  # it has met already, and only its contact can undo that
            least = pair.radius + kept * gap
            near = least + ARRIVED * min(kept, 1 - kept) * gap
        apart = separation(pair, shapes, normal, start, end, 1.0)
        if apart >= least:
            return 1.0
        flat = pair.kind < VERTEX_SMOOTH and final >= least
        if flat and _turning_separation(pair, normal, last, start, end, time) >= least:
            return 1.0
        if distance < near:
            break
        time += (1 - time) * (distance - least) / (distance - apart)
    return time
