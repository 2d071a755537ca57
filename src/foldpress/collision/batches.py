"""The distances of many pairs, in batches that the processor's vector instructions work on.

That is about twice as fast as one pair after another, whose branches cannot be foreseen.
"""

from typing import Any

import numpy as np

from foldpress.arrays import Floats, Ints, Records
from foldpress.collision.pairs import (
    EDGE_EDGE,
    VERTEX_SMOOTH,
    Quad,
    nearest,
    nearest_corners,
    separation,
    separation_of_corners,
)
from foldpress.compiled import inner
from foldpress.vectors import Vector, norm, unit

BATCH = 64
_START, _END, _DISTANCE, _SEPARATION = 0, 12, 24, 25
"""The rows of a batch. Each of the first two begins the coordinates of four corners."""


def new_batch() -> Floats:
    """Its rows follow each other, so that the compiler knows that they do not overlap."""
    return np.zeros((_SEPARATION + 1) * BATCH)


@inner
def measure_batch(
    batch: Floats, pairs: Records, chosen: Ints, shapes: Records, start: Floats, end: Floats
) -> int:
    """Measure the first few `chosen` of the `pairs`, which are of one kind, and say how many."""
    kind, count = pairs[chosen[0]].kind, 0
    while count < min(BATCH, len(chosen)) and pairs[chosen[count]].kind == kind:
        pair = pairs[chosen[count]]
        if kind < VERTEX_SMOOTH:
            _gather(batch, _START, count, pair, start)
            _gather(batch, _END, count, pair, end)
        else:
            batch[_DISTANCE * BATCH + count], normal, _ = nearest(pair, shapes, start, end, 1.0)
            batch[_SEPARATION * BATCH + count] = separation(pair, shapes, normal, start, end, 0.0)
        count += 1
    if kind == EDGE_EDGE:
        _measure_corners(batch, True)
    elif kind < VERTEX_SMOOTH:
        _measure_corners(batch, False)
    return count


@inner
def measured(batch: Floats, i: int) -> tuple[float, float]:
    """A pair's distance at the end, and a lower bound on it all the way from the start."""
    distance = batch[_DISTANCE * BATCH + i]
    return distance, min(distance, batch[_SEPARATION * BATCH + i])


@inner
def _gather(batch: Floats, row: int, i: int, pair: Any, points: Floats) -> None:
    for corner, point in enumerate((pair.a, pair.b, pair.c, pair.d)):
        for k in range(3):
            batch[(row + 3 * corner + k) * BATCH + i] = points[point, k]


@inner
def _point(batch: Floats, row: int, i: int) -> Vector:
    return batch[row * BATCH + i], batch[(row + 1) * BATCH + i], batch[(row + 2) * BATCH + i]


@inner
def _corners(batch: Floats, row: int, i: int) -> Quad:
    a, b = _point(batch, row, i), _point(batch, row + 3, i)
    return a, b, _point(batch, row + 6, i), _point(batch, row + 9, i)


@inner
def _measure_corners(batch: Floats, edges: bool) -> None:
    for i in range(BATCH):
        way, _ = nearest_corners(_corners(batch, _END, i), edges)
        apart = separation_of_corners(_corners(batch, _START, i), edges, unit(way))
        batch[_DISTANCE * BATCH + i], batch[_SEPARATION * BATCH + i] = norm(way), apart
