"""Whether the layers of a fold are in their order."""

import numpy as np

from foldpress.arrays import Floats
from foldpress.collision import kernels
from foldpress.collision.proximity import box_tree
from foldpress.sheet.folding import MeshFold


class LayerOrder:
    """Counts the vertices of a fold's flap that have got underneath its base."""

    def __init__(self, fold: MeshFold) -> None:
        triangles, flat, ranks = fold.mesh.triangles, fold.mesh.flat, fold.before.facets
        # An earlier flap beside this one may spring up and overhang it, which reverses nothing.
        flap, raised = triangles[fold.flap], np.pad(fold.after.table, ((0, 0), (0, 1)))
        below = raised[triangles].mean(axis=1) - [0, 0, 1]
        beneath = kernels.covered(box_tree(flat[flap].mean(axis=1)), flap, raised, below)
        base = ~fold.flap & ~fold.after.standing
        self._base = triangles[base & (beneath | (ranks == ranks[~fold.flap].min()))]
        self._children = box_tree(flat[self._base].mean(axis=1))
        self._flap = np.flatnonzero(fold.sharp.moving[fold.mesh.sharp_vertices])

    def reversed(self, positions: Floats) -> int:
        flap = positions[self._flap]
        return int(kernels.covered(self._children, self._base, positions, flap).sum())
