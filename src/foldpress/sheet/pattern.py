"""Ideal flat folding: where straight folds through all layers put creases and facets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldpress.arrays import Floats
from foldpress.sheet.mesh import cross2

TOLERANCE = 2e-5
"""Metres. Points this close to a line are on it, so coordinates can be typed to 0.01 mm."""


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


@dataclass(frozen=True, eq=False)
class Facet:
    """A convex piece of paper between creases: its corners in the flat sheet and on the table."""

    flat: Floats
    table: Floats

    @property
    def face_up(self) -> bool:
        return bool(cross2(self.table, np.roll(self.table, -1, axis=0)).sum() > 0)

    def on_table(self, points: Floats) -> Floats:
        """Where points of the flat sheet lie, if they move with this facet."""
        flat, table = self.flat - self.flat[0], self.table - self.table[0]
        return np.asarray(self.table[0] + (points - self.flat[0]) @ np.linalg.lstsq(flat, table)[0])


@dataclass(frozen=True, eq=False)
class Crease:
    """A straight crease in the flat sheet, the fold that makes it, and its sense from the front."""

    ends: Floats
    fold: int
    valley: bool


@dataclass(frozen=True, eq=False)
class Pattern:
    """A rectangular sheet after some folds. Facets are listed from the bottom of the pile up."""

    size: tuple[float, float]
    facets: tuple[Facet, ...]
    creases: tuple[Crease, ...] = ()
    lines: tuple[FoldLine, ...] = ()

    @classmethod
    def of(cls, width: float, height: float, folds: Sequence[FoldLine] = ()) -> "Pattern":
        corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], dtype=float)
        pattern = cls((width, height), (Facet(corners, corners),))
        for line in folds:
            pattern = pattern.folded(line)
        return pattern

    def folded(self, line: FoldLine, *, carry: bool = True) -> "Pattern":
        """Make one more valley fold. Without `carry`, only mark its crease."""
        staying, moving, creases = [], [], list(self.creases)
        for facet in self.facets:
            base, flap, cut = _split(facet, line)
            if base:
                staying.append(base)
            if flap:
                moving.append(Facet(flap.flat, line.mirror(flap.table)) if carry else flap)
            if base and flap:
                creases.append(Crease(cut[:, :2], len(self.lines), facet.face_up))
        facets = (*staying, *reversed(moving))
        return Pattern(self.size, facets, tuple(creases), (*self.lines, line))

    def cuts(self, line: FoldLine) -> list[Floats]:
        """The ends, on the table, of a line's way through each facet."""
        splits = [_split(facet, line) for facet in self.facets]
        return [cut[:, 2:] for base, flap, cut in splits if base and flap]

    def depths(self, line: FoldLine) -> tuple[float, float]:
        """How far the paper reaches from a line, on the staying side and on the moving side."""
        offsets = line.offset(np.vstack([facet.table for facet in self.facets]))
        return float(-offsets.min()), float(offsets.max())


def inset(polygon: Floats, points: Floats) -> Floats:
    """How far each point lies inside a convex polygon. Negative outside."""
    sides = np.roll(polygon, -1, axis=0) - polygon
    sense = np.sign(cross2(polygon, sides).sum())
    distances = sense * cross2(sides, points[:, None] - polygon) / np.linalg.norm(sides, axis=1)
    return np.asarray(distances.min(axis=1))


def distance_to_segment(ends: Floats, points: Floats) -> Floats:
    span = ends[1] - ends[0]
    share = np.clip((points - ends[0]) @ span / (span @ span), 0, 1)
    return np.asarray(np.linalg.norm(points - ends[0] - share[:, None] * span, axis=1))


def _split(facet: Facet, line: FoldLine) -> tuple[Facet | None, Facet | None, Floats]:
    """The part that stays, the part that moves, and the cut's ends (flat xy, table xy)."""
    offsets = line.offset(facet.table)
    offsets[np.abs(offsets) < TOLERANCE] = 0
    corners = np.hstack([facet.flat, facet.table])
    ring, sides = [], []
    for i, here in enumerate(offsets):
        j = (i + 1) % len(offsets)
        ring.append(corners[i])
        sides.append(here)
        if here * offsets[j] < 0:
            ring.append(corners[i] + (corners[j] - corners[i]) * here / (here - offsets[j]))
            sides.append(0.0)
    points, side = np.array(ring), np.array(sides)
    base = Facet(points[side <= 0, :2], points[side <= 0, 2:]) if side.min() < 0 else None
    flap = Facet(points[side >= 0, :2], points[side >= 0, 2:]) if side.max() > 0 else None
    return base, flap, points[side == 0]
