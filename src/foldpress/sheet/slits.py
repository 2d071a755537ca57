"""Open a mesh along its slits, so that each side has vertices of its own."""

import numpy as np

from foldpress.origami.state import FoldedSheet
from foldpress.sheet.mesh import Mesh

KERF = 1.2
"""Collision radii between the two sides of a slit. Any nearer, and they would push apart."""


def slit(mesh: Mesh, pattern: FoldedSheet, radius: float) -> Mesh:
    cut = pattern.on_slit(mesh.points[mesh.hinges[:, :2]].mean(axis=1))
    if not cut.any():
        return mesh
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # Two corners are one vertex if hinges that are not cut lead from one to the other around it.
    sides, ends = mesh.hinge_triangles[:, None, :], mesh.hinges[:, :2, None, None]
    corners = 3 * sides + (mesh.triangles[sides] == ends).argmax(axis=-1)
    links, count = corners[~cut].reshape(-1, 2), mesh.triangles.size
    graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(count, count))
    total, numbers = connected_components(graph, directed=False)
    points, pushes, counts = np.empty((total, 2)), np.zeros((total, 2)), np.zeros((total, 1))
    points[numbers] = mesh.points[mesh.triangles.ravel()]
    ways = np.diff(mesh.points[mesh.hinges[cut, :2]], axis=1) / mesh.hinge_lengths[cut, None, None]
    inward = ways[:, None, :, ::-1] * [[-1, 1], [1, -1]]
    np.add.at(pushes, numbers[corners[cut]], inward)
    np.add.at(counts, numbers[corners[cut]], 1)
    points += KERF * radius / 2 * pushes / np.maximum(counts, 1)
    return Mesh(points, numbers.reshape(-1, 3).astype(np.int64))
