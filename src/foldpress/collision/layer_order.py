"""Whether the layers of a pile are in their order, wherever it lies and whichever way up."""

from collections.abc import Sequence

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.collision import kernels
from foldpress.collision.proximity import box_tree
from foldpress.origami.opening import Opening
from foldpress.origami.state import FoldedSheet, overlaps
from foldpress.sheet.mesh import Mesh

INSET = 0.1
"""A vertex is looked from this share of the way into its triangle, clear of the facet's edge."""
ALIKE = np.cos(np.radians(80))
"""Layers whose upper sides are further apart than this stand across each other, in no order."""


class LayerOrder:
    """Looks from each vertex along the paper's normal, both ways, at the layers that it meets.

    Only facets that lie on each other in the ideal pile have an order, and only while they face
    the way that they do there. So flaps that spring up or swing past each other reverse nothing.
    """

    def __init__(
        self,
        mesh: Mesh,
        state: FoldedSheet,
        triangle_facets: Ints,
        openings: Sequence[Opening] = (),
    ) -> None:
        paper, facets = ~mesh.in_band, state.facets
        self._triangles, self._facets = mesh.triangles[paper], triangle_facets[paper]
        self._sharp = mesh.sharp_vertices[self._triangles]
        self._children = box_tree(mesh.flat[self._triangles].mean(axis=1))
        self._fronts = np.array([1.0 if facet.face_up else -1.0 for facet in facets])
        lower, upper = overlaps(facets)
        self._above = np.zeros((len(facets), len(facets)), dtype=np.int8)
        self._above[lower, upper], self._above[upper, lower] = 1, -1
        # Two flaps that are opened can turn so far that they meet with their other sides.
        opened = np.array([[f in one.facets for one in openings] for f in range(len(facets))])
        self._above[(opened[:, None] != opened).sum(axis=2) > 1] = 0
        if state.bends:  # and so can any that a step has turned apart
            self._above[state.parts[:, None] != state.parts] = 0
        corners = np.column_stack([self._triangles.ravel(), self._facets.repeat(3)])
        self._corners = np.unique(corners, axis=0, return_index=True)[1]

    def reversed(self, positions: Floats) -> Ints:
        """The vertices that have a layer on their wrong side."""
        corners = positions[self._triangles]
        ups = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        ups *= (self._fronts[self._facets] / np.linalg.norm(ups, axis=1).clip(1e-30))[:, None]
        own = self._corners // 3
        eyes = corners.reshape(-1, 3)[self._corners] * (1 - INSET) + INSET * corners[own].mean(1)
        rays, met, lengths = kernels.lines_meeting(
            self._children, self._triangles, positions, eyes, ups[own]
        )
        own = own[rays]
        wrong = self._above[self._facets[own], self._facets[met]] * lengths < 0
        wrong &= (ups[own] * ups[met]).sum(axis=1) > ALIKE
        # The two sides of a crease meet at its vertices, where a squeeze leaves them no order.
        wrong &= ~(self._sharp[own][:, :, None] == self._sharp[met][:, None]).any(axis=(1, 2))
        return np.unique(self._triangles.ravel()[self._corners[rays[wrong]]])
