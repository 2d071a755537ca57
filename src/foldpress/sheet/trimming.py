"""Leave out of a mesh the slivers at the paper's edge that are too narrow to fold."""

import numpy as np
import shapely

from foldpress.origami.line import TOLERANCE
from foldpress.origami.state import FoldedSheet
from foldpress.sheet.folding import Pile
from foldpress.sheet.mesh import Mesh


def trimmed(mesh: Mesh, pattern: FoldedSheet, width: float) -> Mesh:
    """Without the facets that hang on one crease alone, and lie within a `width` of it."""
    facets, rim = pattern.facets, pattern.paper.boundary
    links = [(own, other, j) for j in pattern.joins for own, other in (j.facets, j.facets[::-1])]
    near = [
        shapely.dwithin(shapely.LineString(j.flat), shapely.points(facets[own].flat), width).all()
        for own, _, j in links
    ]
    dropped = {own for (own, _, _), close in zip(links, near, strict=True) if close}
    dropped = {own for own in dropped if rim.dwithin(facets[own].in_sheet, TOLERANCE)}

    def hangs(facet: int) -> list[bool]:
        pairs = zip(links, near, strict=True)
        return [close for (own, other, _), close in pairs if own == facet and other not in dropped]

    while needed := {facet for facet in dropped if hangs(facet) not in ([], [True])}:
        dropped -= needed
    kept = ~np.isin(Pile(mesh, pattern).facets, list(dropped))
    if kept.all():
        return mesh
    vertices, corners = np.unique(mesh.triangles[kept], return_inverse=True)
    return Mesh(mesh.points[vertices], corners.reshape(-1, 3))
