"""Continuous collision detection: how much of a move may be made, and which pairs it closes."""

from typing import Any, NamedTuple

import numpy as np

from foldpress.arrays import Floats, Ints, Records
from foldpress.collision.batches import measure_batch, measured, new_batch
from foldpress.collision.broad import BroadPhase, Geometry
from foldpress.collision.pairs import EDGE_EDGE, POINT_TRIANGLE, time_of_impact
from foldpress.compiled import inner, loop
from foldpress.vectors import at, norm, put, sub

KEPT = 0.3
"""The share of its gap that each pair keeps in one move."""
GRAZING = 1e-3
"""A pair that does not keep this share of its gap has crossed."""


class Clearance(NamedTuple):
    share: float
    """Of the move, which leaves every pair apart."""
    pairs: Records
    closing: Ints
    """Those of the `pairs` that the whole move would bring within reach."""
    depths: Floats
    """How far within, and infinite for those that would meet."""


class Collisions:
    """Most pairs are passed over, since each keeps a lower bound on its distance."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry, self._broad = geometry, BroadPhase(geometry)
        self._last, self._ways = np.zeros((len(geometry.owners), 3)), np.empty(len(geometry.owners))
        """The points at which the bounds hold, and how far a move strays from them."""
        self._batch = new_batch()

    def forget(self) -> None:
        """After a change of the geometry's arrays."""
        self._broad.forget()

    def clearance(self, start: Floats, now: Floats, end: Floats) -> Clearance:
        """Of the straight move from `now` to `end`, in a step that began at `start`."""
        pairs = self._pairs(start, now, end)
        closing, depths = np.empty(len(pairs), np.int64), np.empty(len(pairs))
        share, count = _clearance(
            pairs, self.geometry.shapes, now, end, self._ways, self._batch, closing, depths
        )
        return Clearance(share, pairs, closing[:count], depths[:count])

    def crossings(self, start: Floats, end: Floats) -> int:
        """The pairs of the paper's own that meet on the straight way from `start` to `end`."""
        pairs = self._pairs(start, start, end, rebase=False)
        room = self._batch, np.empty(len(pairs), np.int64)
        return _crossings(
            pairs, self.geometry.shapes, start, end, self._ways, *room, len(self.geometry.flat)
        )

    def _pairs(self, start: Floats, now: Floats, end: Floats, *, rebase: bool = True) -> Records:
        self._broad.cover(start, now, end)
        _measure_ways(self._ways, self._last, now, end, rebase)
        return self._broad.pairs


@loop
def _measure_ways(ways: Floats, last: Floats, now: Floats, end: Floats, rebase: bool) -> None:
    for i in range(len(ways)):
        ways[i] = max(norm(sub(at(now, i), at(last, i))), norm(sub(at(end, i), at(last, i))))
        if rebase:
            put(last, i, at(end, i))


@inner
def _least_distance(pair: Any, ways: Floats) -> float:
    """That which a pair may have on the way. Nothing is known of a smooth shape's."""
    a, b, c, d = ways[pair.a], ways[pair.b], ways[pair.c], ways[pair.d]
    if pair.kind == EDGE_EDGE:
        return float(pair.bound - max(a, b) - max(c, d))
    return float(pair.bound - a - max(b, c, d)) if pair.kind == POINT_TRIANGLE else -np.inf


@loop
def _clearance(
    pairs: Records,
    shapes: Records,
    now: Floats,
    end: Floats,
    ways: Floats,
    batch: Floats,
    chosen: Ints,
    depths: Floats,
) -> tuple[float, int]:
    """`chosen` first lists the pairs that may be within reach, and then those that are."""
    near = 0
    for k in range(len(pairs)):
        pairs[k].bound = least = _least_distance(pairs[k], ways)
        chosen[near], near = k, near + (least <= pairs[k].reach)
    share, count, done = 1.0, 0, 0
    while done < near:
        size = measure_batch(batch, pairs, chosen[done:near], shapes, now, end)
        for i in range(size):
            k = chosen[done + i]
            pair, (distance, apart) = pairs[k], measured(batch, i)
            time, safe = 1.0, pair.radius + KEPT * (pair.reach - pair.radius)
            if max(pair.bound, apart) < safe:
                time = time_of_impact(pair, shapes, now, end, KEPT)
            pair.bound, share = distance, min(share, time)
            chosen[count], depths[count] = k, np.inf if time < 1 else pair.reach - distance
            count += (time < 1) | (distance < pair.reach)
        done += size
    return share, count


@loop
def _crossings(
    pairs: Records,
    shapes: Records,
    start: Floats,
    end: Floats,
    ways: Floats,
    batch: Floats,
    chosen: Ints,
    vertices: int,
) -> int:
    near = count = done = 0
    for k, pair in enumerate(pairs):
        own = max(pair.a, pair.d) < vertices
        chosen[near], near = k, near + (own & (_least_distance(pair, ways) <= GRAZING * pair.reach))
    while done < near:
        size = measure_batch(batch, pairs, chosen[done:near], shapes, start, end)
        for i in range(size):
            pair = pairs[chosen[done + i]]
            if measured(batch, i)[1] <= GRAZING * pair.reach:
                count += time_of_impact(pair, shapes, start, end, GRAZING) < 1
        done += size
    return count
