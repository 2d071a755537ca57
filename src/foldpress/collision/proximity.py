"""How close the paper comes to itself: intersections, the least gap, and crossings in a step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.collision import kernels

SKIN = 2e-3
"""Metres. The broad phase looks this much further than it must, so that it serves many steps."""
_BITS = 63  # of a signed word
WIDENING = 1.5
"""Where it finds no pair, it looks this many times further, and so needs only a few tries."""


class Closeness(NamedTuple):
    intersections: int
    """Pairs of triangles that share no vertex and intersect."""
    crossings: int
    """Vertex-triangle and edge-edge pairs that met on the straight way from the previous state."""
    gap: float
    """Least distance between primitives that neither share a vertex nor touch the same crease."""


class Proximity:
    """Measures a set of triangles. What it keeps between calls affects its speed alone."""

    _last: Floats
    _reach: float

    def __init__(self, triangles: Ints, rest: Floats, creases: Sequence[Ints] = ()) -> None:
        """`rest` is any unfolded shape, and `creases` lists the vertices on each crease."""
        self._triangles = triangles
        self._children = box_tree(rest[triangles].mean(axis=1))
        self._owned = _owned(triangles)
        self._span = float(np.linalg.norm(np.ptp(rest, axis=0)))
        self._gap = 0.0
        self._search(rest, rest, SKIN)
        self.mark(creases)

    def mark(self, creases: Sequence[Ints]) -> None:
        """Say which vertices are on each crease."""
        self._creases = np.zeros((len(self._last), 1 + len(creases) // _BITS), dtype=np.int64)
        for bit, vertices in enumerate(creases):
            self._creases[vertices, bit // _BITS] |= 1 << bit % _BITS
        self._bounds[:] = 0

    def measure(self, start: Floats, end: Floats) -> Closeness:
        """Check the state `end`, and the way to it from `start`."""
        if kernels.farthest(start, self._last):
            self._bounds[:] = 0
        drift = max(kernels.farthest(start, self._anchor), kernels.farthest(end, self._anchor))
        covered = self._reach - 2 * drift  # every pair that is closer than this is in the list
        if covered <= 0:
            covered = self._search(start, end, self._gap + SKIN)
        while True:
            gap, crossings = kernels.gap_and_crossings(
                self._rows, self._bounds, self._creases, start, end, covered
            )
            if gap < covered or covered > self._span:
                break
            covered = self._search(start, end, WIDENING * max(covered, self._gap) + SKIN)
        self._last, self._gap = end.copy(), gap
        count = kernels.count_intersections(self._pairs, self._triangles, end)
        gap = gap if gap < covered else np.inf
        return Closeness(count, crossings, 0.0 if count else gap)

    def _search(self, start: Floats, end: Floats, reach: float) -> float:
        boxes = kernels.refit(self._children, self._triangles, start, end)
        self._pairs = kernels.near_pairs(self._children, boxes, reach)
        self._rows = kernels.primitive_pairs(self._pairs, self._triangles, self._owned)
        self._bounds = np.zeros(len(self._rows))
        self._anchor, self._last, self._reach = end.copy(), start.copy(), reach
        return reach


def box_tree(centres: Floats) -> Ints:
    """The two children of each inner node of a box tree. Leaves are numbered first, root last."""
    children: list[tuple[int, int]] = []

    def node(members: Ints) -> int:
        if len(members) == 1:
            return int(members[0])
        axis = np.ptp(centres[members], axis=0).argmax()
        left, right = np.array_split(members[np.argsort(centres[members, axis])], 2)
        children.append((node(left), node(right)))
        return len(centres) + len(children) - 1

    node(np.arange(len(centres)))
    return np.array(children, dtype=np.int64).reshape(-1, 2)


def _owned(triangles: Ints) -> np.ndarray:
    """For each triangle, whether it is the first to have each of its 3 vertices and 3 sides."""
    sides = np.sort(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2), axis=2)
    firsts = []
    for items in (triangles.reshape(-1, 1), sides.reshape(-1, 2)):
        first = np.zeros(len(items), dtype=bool)
        first[np.unique(items, axis=0, return_index=True)[1]] = True
        firsts.append(first.reshape(-1, 3))
    return np.hstack(firsts)
