"""Whether panels of no thickness pass through each other as they move.

They may lie on each other, which shows no side. So marks on each triangle remember the side of
every facet that they were last seen on.
"""

import numpy as np
from tqdm import tqdm

from foldpress.arrays import Bools, Floats, Ints
from foldpress.compiled import kernel
from foldpress.origami.linkage import Linkage
from foldpress.vectors import across, at, dot, norm, sub

SLACK = 0.006
"""The share of the sheet's size by which panels may graze each other, since they can bend."""
LEVEL = 0.1
"""Radians within which a hinge is flat, so that what crosses on its very line goes through."""
PATIENCE_S = 1.0
"""A search that takes longer shows its progress."""
_MARKS = np.array([[1, 1, 1], [8, 1, 1], [1, 8, 1], [1, 1, 8]]) / np.array([[3], [10], [10], [10]])


def passing(linkage: Linkage, path: Floats, sides: Ints) -> tuple[float, Ints, Ints]:
    """How deep in metres one triangle gets through another, those two, and the sides at the end.

    `sides[f, g]` is 1 if facet f lies against the front of facet g, -1 against its back, or else 0.
    """
    owners, slack = linkage.facets.repeat(len(_MARKS)), SLACK * linkage.size
    known, worst, pair = sides.astype(np.int8)[owners], 0.0, np.zeros(2, dtype=np.int64)
    for angles in tqdm(path, "Checking a path", delay=PATIENCE_S, leave=False):
        corners = linkage.shape(angles)
        marks, found = (_MARKS @ corners).reshape(-1, 3), np.zeros(2, dtype=np.int64)
        level = np.isin(
            np.arange(3 * len(corners)),
            linkage.triangle_sides[linkage.creases & (np.abs(angles) < LEVEL)],
        )
        depth, known = _look(corners, level, linkage.facets, marks, known, slack, found)
        worst, pair = (depth, found) if depth > worst else (worst, pair)
    votes = np.add.reduceat(known, np.searchsorted(owners, range(len(sides))), dtype=np.int64)
    return worst, pair, np.sign(votes)


@kernel
def _look(
    corners: Floats,
    level: Bools,
    facets: Ints,
    marks: Floats,
    known: np.ndarray,
    slack: float,
    pair: Ints,
) -> tuple[float, np.ndarray]:
    sides, worst, each = np.zeros_like(known), 0.0, len(marks) // len(corners)
    frame, ends = np.empty((4, 4)), np.empty((3, 4))
    middles, radii = corners.sum(axis=1) / 3, np.zeros(len(corners))
    for t in range(len(corners)):
        for k in range(3):
            radii[t] = max(radii[t], norm(sub(at(corners[t], k), at(middles, t))))
    for t in range(len(corners)):
        _frame(corners[t], frame)
        for other in range(len(corners)):
            beside = across(sub(at(middles, other), at(middles, t)), at(frame, 3))
            if facets[other] == facets[t] or dot(beside, beside) > (radii[t] + radii[other]) ** 2:
                continue
            depth = 0.0
            for mark in range(each * other, each * other + each):
                _seen(frame, marks[mark], ends[0])
                height, inset = ends[0, 3], min(ends[0, 0], ends[0, 1], ends[0, 2])
                if inset > 0:
                    was, now = known[mark, facets[t]], np.sign(height) * (abs(height) > slack / 50)
                    sides[mark, facets[t]] = was if was and inset > slack else now
                    depth = max(depth, min(-was * height, inset))
            for k in range(3):
                _seen(frame, corners[other, k], ends[k])
            for k in range(3):
                a, b = ends[k], ends[k - 1]
                if a[3] * b[3] < 0:
                    share, inset = a[3] / (a[3] - b[3]), np.inf
                    for side in range(3):
                        inside = a[side] + share * (b[side] - a[side])
                        if inside < -slack / 50 or not level[3 * t + side]:
                            inset = min(inset, inside)
                    depth = max(depth, min(inset, abs(a[3]), abs(b[3])))
            if depth > worst:
                worst, pair[0], pair[1] = depth, other, t
    return worst, sides


@kernel
def _frame(corners: Floats, planes: Floats) -> None:
    """The planes that give a point's distance inside each side of a triangle, and its height."""
    normal = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    for k in range(4):
        way = normal if k == 3 else np.cross(normal, corners[(k + 1) % 3] - corners[k])
        planes[k, :3] = way / np.sqrt((way**2).sum())
        planes[k, 3] = -(planes[k, :3] * corners[k % 3]).sum()


@kernel
def _seen(planes: Floats, point: Floats, distances: Floats) -> None:
    for k in range(4):
        distances[k] = planes[k, 3]
        for axis in range(3):
            distances[k] += planes[k, axis] * point[axis]
