"""Vectors in space for the kernels. They are tuples, which Numba keeps in registers."""

from math import sqrt

from foldpress.arrays import Floats
from foldpress.compiled import inner

Vector = tuple[float, float, float]
Matrix = tuple[Vector, Vector, Vector]
"""Its rows."""
ZERO = (0.0, 0.0, 0.0)


@inner
def at(points: Floats, i: int) -> Vector:
    return points[i, 0], points[i, 1], points[i, 2]


@inner
def put(points: Floats, i: int, a: Vector) -> None:
    points[i, 0], points[i, 1], points[i, 2] = a


@inner
def gain(points: Floats, i: int, share: float, a: Vector) -> None:
    """Add a multiple of a vector to a row."""
    put(points, i, plus(at(points, i), share, a))


@inner
def vector(values: Floats) -> Vector:
    return values[0], values[1], values[2]


@inner
def store(values: Floats, a: Vector) -> None:
    values[0], values[1], values[2] = a


@inner
def sub(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inner
def times(share: float, a: Vector) -> Vector:
    return share * a[0], share * a[1], share * a[2]


@inner
def plus(a: Vector, share: float, b: Vector) -> Vector:
    """a + share * b"""
    return a[0] + share * b[0], a[1] + share * b[1], a[2] + share * b[2]


@inner
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inner
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inner
def norm(a: Vector) -> float:
    return sqrt(dot(a, a))


@inner
def unit(a: Vector) -> Vector:
    """Zero stays zero."""
    return times(1 / max(norm(a), 1e-150), a)


@inner
def across(a: Vector, normal: Vector) -> Vector:
    """The part of a vector that is at right angles to a unit `normal`."""
    return plus(a, -dot(a, normal), normal)


@inner
def applied(m: Matrix, a: Vector) -> Vector:
    return dot(m[0], a), dot(m[1], a), dot(m[2], a)


@inner
def diagonal(value: float) -> Matrix:
    return (value, 0.0, 0.0), (0.0, value, 0.0), (0.0, 0.0, value)


@inner
def plus_outer(m: Matrix, share: float, a: Vector, b: Vector) -> Matrix:
    """m + share * a b'"""
    return plus(m[0], share * a[0], b), plus(m[1], share * a[1], b), plus(m[2], share * a[2], b)
