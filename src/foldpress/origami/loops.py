"""The loops of a linkage, which must stay closed: around each vertex and hole, and through glue."""

from collections import deque

import numpy as np
from scipy import sparse

from foldpress.arrays import Floats, Ints
from foldpress.compiled import inner, kernel
from foldpress.vectors import Vector, at, cross, dot, plus, put, sub, times

Crossing = tuple[int, int]
"""A hinge, and 1 if it is crossed from its right to its left, or else -1."""
_STAR = np.array([(1, 0), (-0.5, 0.87), (-0.5, -0.87)])


class Loops:
    """Each is a short chain of hinges, so that its error depends on few angles.

    Three marks go around a loop with the turns of its hinges, and its gaps are how far they end
    from where they began. They are an `arm` from its middle, and a gap over that is an angle.
    """

    def __init__(
        self,
        ends: Floats,
        triangles: Ints,
        tree: Ints,
        closing: Ints,
        bonds: Floats,
        bonded: Ints,
        arm: float,
    ) -> None:
        """Hinges have `ends`, and `triangles` on their left and right. Those of the `tree` reach
        every triangle, and each of the `closing` ones makes a loop. So does each of the `bonds`,
        whose two points are on the triangles `bonded`."""
        links: dict[int, list[tuple[int, Crossing]]] = {}

        def link(hinge: int) -> None:
            left, right = triangles[hinge].tolist()
            links.setdefault(right, []).append((left, (hinge, 1)))
            links.setdefault(left, []).append((right, (hinge, -1)))

        for hinge in tree.tolist():
            link(hinge)
        chains, places = [], []
        for hinge in closing.tolist():
            chains.append([*_shortest(links, *triangles[hinge].tolist()), (hinge, 1)])
            own = ends[[one for one, _ in chains[-1]], None]
            shared = np.linalg.norm(own - ends[hinge, :, None], axis=3).min(axis=2).sum(axis=0)
            places.append(ends[hinge, shared.argmin()])
            link(hinge)
        marks = (np.reshape(places, (-1, 1, 1, 2)) + arm * _STAR[:, None]).repeat(2, axis=2)
        chains += [_shortest(links, *pair) for pair in bonded.tolist()]
        self.places: Floats = np.vstack([np.reshape(places, (-1, 2)), bonds[:, 0]])
        """A point of each, in the flat sheet."""
        self._marks = spatial(np.vstack([marks, bonds[:, None].repeat(3, axis=1)]))
        crossings = np.array([one for chain in chains for one in chain], np.int64).reshape(-1, 2)
        self.hinges, self._count, self._arm = crossings[:, 0].copy(), len(ends), arm
        self._starts = np.cumsum([0, *map(len, chains)])
        ways = np.diff(ends[self.hinges], axis=1)[:, 0] * crossings[:, 1:]
        self._axes = spatial(ways / np.linalg.norm(ways, axis=1, keepdims=True))
        self._pivots = spatial(ends[self.hinges].mean(axis=1))

    def _errors(self, angles: Floats) -> tuple[Floats, Floats]:
        own = self._starts, self._axes, self._pivots, self._marks
        return _errors(*own, angles[self.hinges], self._arm)

    def gaps(self, angles: Floats) -> Floats:
        """Loops x marks x 3."""
        return self._errors(angles)[0]

    def rates(self, angles: Floats) -> sparse.csr_array:
        """How the flattened `gaps` change with each angle."""
        loops = np.arange(len(self.places)).repeat(np.diff(self._starts))
        places = (9 * loops[:, None] + np.arange(9)).ravel(), self.hinges.repeat(9)
        shape = 9 * len(self.places), self._count
        return sparse.csr_array((self._errors(angles)[1].ravel(), places), shape)


def spatial(points: Floats) -> Floats:
    return np.concatenate([points, np.zeros((*points.shape[:-1], 1))], axis=-1)


def _shortest(links: dict[int, list[tuple[int, Crossing]]], start: int, end: int) -> list[Crossing]:
    ways, waiting = {start: list[Crossing]()}, deque([start])
    while end not in ways:
        for other, crossing in links[here := waiting.popleft()]:
            if other not in ways:
                ways[other] = [*ways[here], crossing]
                waiting.append(other)
    return ways[end]


@inner
def _turned(way: Vector, axis: Vector, angle: float) -> Vector:
    """Rodrigues' formula."""
    along = times(dot(axis, way), axis)
    return plus(plus(along, np.cos(angle), sub(way, along)), np.sin(angle), cross(axis, way))


@kernel
def _errors(
    starts: Ints, axes: Floats, pivots: Floats, marks: Floats, angles: Floats, arm: float
) -> tuple[Floats, Floats]:
    """The gaps, and for each crossing their rates. Marks go back from a loop's end to its start."""
    gaps, rates = np.empty((len(marks), 3, 3)), np.empty((len(angles), 3, 3))
    for loop in range(len(marks)):
        for mark in range(3):
            point = at(marks[loop, mark], 1)
            for k in range(starts[loop + 1] - 1, starts[loop] - 1, -1):
                axis, pivot = at(axes, k), at(pivots, k)
                lever = _turned(sub(point, pivot), axis, angles[k])
                point = plus(pivot, 1.0, lever)
                put(rates[k], mark, times(1 / arm, cross(axis, lever)))
                for later in range(k + 1, starts[loop + 1]):
                    put(rates[later], mark, _turned(at(rates[later], mark), axis, angles[k]))
            put(gaps[loop], mark, times(1 / arm, sub(point, at(marks[loop, mark], 0))))
    return gaps, rates
