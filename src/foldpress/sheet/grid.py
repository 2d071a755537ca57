"""The regular grid mesh."""

import numpy as np
import shapely

from foldpress.origami.line import TOLERANCE
from foldpress.origami.state import FoldedSheet
from foldpress.sheet.mesh import Mesh


def grid_mesh(width: float, height: float, spacing: float, *, rising: bool = True) -> Mesh:
    """Equal cells of about `spacing`, each cut along its rising or its falling diagonal."""
    columns, rows = (max(1, round(side / spacing)) for side in (width, height))
    x, y = np.meshgrid(np.linspace(0, width, columns + 1), np.linspace(0, height, rows + 1))
    index = np.arange(x.size).reshape(x.shape)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    corners = (a, b, c, a, c, d) if rising else (a, b, d, b, c, d)
    triangles = np.stack(corners, axis=-1).reshape(-1, 3)
    return Mesh(np.column_stack([x.ravel(), y.ravel()]), triangles)


def grid_for(pattern: FoldedSheet, spacing: float) -> Mesh | None:
    """A grid whose edges carry every crease of the pattern, if there is one."""
    rectangle = FoldedSheet.flat(*pattern.size).outline
    if not (pattern.plain and np.array_equal(pattern.outline, rectangle)):
        return None
    for rising in (True, False):
        mesh = grid_mesh(*pattern.size, spacing, rising=rising)
        if all(_carries(mesh, crease.ends) for crease in pattern.creases):
            return mesh
    return None


def _carries(mesh: Mesh, ends: np.ndarray) -> bool:
    on_crease = shapely.dwithin(shapely.LineString(ends), shapely.points(mesh.points), TOLERANCE)
    covered = mesh.hinge_lengths[on_crease[mesh.hinges[:, :2]].all(axis=1)].sum()
    return bool(abs(covered - np.linalg.norm(ends[1] - ends[0])) < 2 * TOLERANCE)
