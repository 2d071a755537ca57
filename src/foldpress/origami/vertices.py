"""What the creases around a vertex say about the fold that makes them."""

import numpy as np
import shapely

from foldpress.arrays import Floats

STRAIGHT = np.cos(np.radians(178))
"""Two creases continue each other if the cosine between them is under this."""


def compound_fold(
    edges: Floats, senses: Floats, inner: Floats, slack: float
) -> tuple[Floats, str] | None:
    """The first of the `inner` points that no fold along one line can make, and what could.

    The first such fold through a point leaves a straight crease of one sense through it.
    """
    near = shapely.STRtree(shapely.linestrings(edges)).query(
        shapely.points(inner), "dwithin", slack
    )
    for index in np.flatnonzero(np.bincount(near[0]) >= 2):
        meeting = near[1, near[0] == index]
        rays, kinds = (edges[meeting] - inner[index]).reshape(-1, 2), senses[meeting].repeat(2)
        lengths = np.linalg.norm(rays, axis=1)
        rays, kinds = (
            rays[lengths > 2 * slack] / lengths[lengths > 2 * slack, None],
            kinds[lengths > 2 * slack],
        )
        straight = rays @ rays.T < STRAIGHT
        if len(rays) >= 4 and not (straight & (np.outer(kinds, kinds) >= 0)).any():
            # A reverse fold turns a straight spine inside out, between two equal creases.
            reverse = straight.any() and len(rays) == 4
            return inner[index], "a reverse fold" if reverse else "a squash fold, or one like it"
    return None
