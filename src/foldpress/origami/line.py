"""A straight line in the plane, with a side that moves."""

from dataclasses import dataclass

import numpy as np

from foldpress.arrays import Floats

TOLERANCE = 2e-5
"""Metres. Points this close to a line are on it, so coordinates can be typed to 0.01 mm."""


def place(point: Floats) -> str:
    """For messages."""
    return f"({1000 * point[0]:z.1f}, {1000 * point[1]:z.1f}) mm"


def cross2(a: Floats, b: Floats) -> Floats:
    """The z component of the cross product of vectors in the plane."""
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


@dataclass(frozen=True, eq=False)
class FoldLine:
    """A line on the table. The side that `outward` points to is carried over."""

    origin: Floats
    along: Floats
    outward: Floats

    @classmethod
    def through(cls, start: Floats, end: Floats, moving: Floats | None = None) -> "FoldLine":
        """The line from `start` to `end`. Its left side moves unless `moving` is on the right."""
        along = (end - start) / np.linalg.norm(end - start)
        left = np.array([-along[1], along[0]])
        on_right = moving is not None and (moving - start) @ left < 0
        return cls(start, along, -left if on_right else left)

    def offset(self, points: Floats) -> Floats:
        """Signed distance from the line, positive on the moving side."""
        return np.asarray((points[..., :2] - self.origin) @ self.outward)

    def station(self, points: Floats) -> Floats:
        """Position along the line."""
        return np.asarray((points[..., :2] - self.origin) @ self.along)

    def point(self, station: Floats | float, offset: Floats | float) -> Floats:
        """The inverse of `station` and `offset`."""
        lengthwise = np.multiply.outer(station, self.along)
        return np.asarray(self.origin + lengthwise + np.multiply.outer(offset, self.outward))

    def mirror(self, points: Floats) -> Floats:
        return self.point(self.station(points), -self.offset(points))

    def mirrored(self, axis: "FoldLine") -> "FoldLine":
        """This line, as it lies once the plane is mirrored in another."""
        along, outward = (
            v - 2 * (v @ axis.outward) * axis.outward for v in (self.along, self.outward)
        )
        return FoldLine(axis.mirror(self.origin), along, outward)

    def placed(self, pose: "Pose") -> "FoldLine":
        return FoldLine(pose.of(self.origin), pose.turned(self.along), pose.turned(self.outward))


@dataclass(frozen=True)
class Pose:
    """Where the moves' coordinates lie on the table: a turn about their origin, then a shift."""

    x: float = 0.0
    y: float = 0.0
    turn: float = 0.0

    def turned(self, vectors: Floats) -> Floats:
        cos, sin = np.cos(self.turn), np.sin(self.turn)
        return np.asarray(vectors @ np.array([[cos, sin], [-sin, cos]]))

    def of(self, points: Floats) -> Floats:
        return np.asarray(self.turned(points) + np.array([self.x, self.y]))

    def in_space(self, points: Floats) -> Floats:
        """The same for points that have a height, which they keep."""
        return np.concatenate([self.of(points[..., :2]), points[..., 2:]], axis=-1)

    @property
    def inverse(self) -> "Pose":
        x, y = -Pose(turn=-self.turn).turned(np.array([self.x, self.y]))
        return Pose(float(x), float(y), -self.turn)

    @classmethod
    def fitting(cls, ideal: Floats, actual: Floats, weights: Floats) -> "Pose":
        """That which lays some points best on others."""
        ours, theirs = ideal @ [1, 1j], actual @ [1, 1j]
        middles = [np.average(points, weights=weights) for points in (ours, theirs)]
        turn = np.angle(np.vdot(weights * (ours - middles[0]), theirs - middles[1]))
        origin = middles[1] - middles[0] * np.exp(1j * turn)
        return cls(*np.round([origin.real, origin.imag, turn], 9).tolist())
