"""The mesh that an adaptive sheet starts with: nearly equilateral, and told no line."""

import numpy as np
import shapely
from scipy.spatial import Delaunay

from foldpress.arrays import Floats
from foldpress.origami.line import cross2
from foldpress.sheet.mesh import Mesh

SIDE = 1.5
"""The triangles' side, in spacings. The row beside a crease then ends up about a spacing away."""
MARGIN = 0.5
"""Sides. A point that is nearer than this to the border would make slivers there."""
EVENING = 30
"""Rounds in which each inner point moves to the middle of its neighbours."""


def lattice_mesh(outline: Floats, spacing: float) -> Mesh:
    side, polygon = SIDE * spacing, shapely.Polygon(outline)
    ends = zip(outline, np.roll(outline, -1, axis=0), strict=True)
    border = np.vstack(
        [
            np.linspace(a, b, max(2, round(np.linalg.norm(b - a) / side)), endpoint=False)
            for a, b in ends
        ]
    )
    low, size = outline.min(axis=0), np.ptp(outline, axis=0)
    columns, rows = np.maximum(2, (size / [side, side * np.sqrt(3) / 2]).round().astype(int))
    i, j = np.meshgrid(np.arange(columns + 1), np.arange(rows + 1))
    inner = low + size * np.column_stack([((i + j % 2 / 2) / columns).ravel(), (j / rows).ravel()])
    inner = inner[shapely.contains_xy(polygon.buffer(-MARGIN * min(side, *size / 2) * 0.99), inner)]
    points = np.vstack([border, inner if len(inner) else [outline.mean(axis=0)]])
    for _ in range(2):
        mesh = _triangulated(points)
        both = np.vstack([mesh.edges, mesh.edges[:, ::-1]])
        for _ in range(EVENING):
            sums = [np.bincount(both[:, 0], axis) for axis in points[both[:, 1]].T]
            points[len(border) :] = (sums / np.bincount(both[:, 0])).T[len(border) :]
    return _triangulated(points)


def _triangulated(points: Floats) -> Mesh:
    """A slight barrel distortion makes the points on a side strictly convex, so each is kept."""
    local = points - points.mean(axis=0)
    reach = np.linalg.norm(local, axis=1, keepdims=True)
    triangles = Delaunay(local * (1 - 1e-4 * reach / reach.max())).simplices.astype(np.int64)
    a, b, c = points[triangles.T]
    areas = cross2(b - a, c - a)
    triangles[areas < 0] = triangles[areas < 0, ::-1]
    return Mesh(points.copy(), triangles[np.abs(areas) > 1e-6 * np.abs(areas).max()])
