"""What the creases around a vertex say about the fold that makes them."""

import numpy as np
import shapely

from foldpress.arrays import Bools, Floats
from foldpress.origami.line import cross2

STRAIGHT = np.cos(np.radians(178))
"""Two creases continue each other if the cosine between them is under this."""
_BATCH, _PAIRS_PER_POINT = 8, 64


def crossings(edges: Floats, slack: float, most: int) -> Floats | None:
    """The points where some edges cross, or None as soon as there prove to be too many."""
    tree, found, pairs = shapely.STRtree(shapely.linestrings(edges)), dict[complex, Floats](), 0
    for first in range(0, len(edges), _BATCH):
        one, other = tree.query(tree.geometries[first : first + _BATCH], "crosses")
        (a, b), (c, d) = edges[first + one].swapaxes(0, 1), edges[other].swapaxes(0, 1)
        points = a + (b - a) * (cross2(c - a, d - c) / cross2(b - a, d - c))[:, None]
        found.update(zip((points / slack).round() @ [1, 1j], points, strict=True))
        pairs += len(points)
        if len(found) > most or pairs > _PAIRS_PER_POINT * most:
            return None
    return np.reshape(list(found.values()), (-1, 2))


def compound_fold(
    edges: Floats, senses: Floats, inner: Floats, slack: float, *, mirrored: bool
) -> tuple[Floats, str] | None:
    """The first of the `inner` points that no fold along one line can make, and what could.

    The first such fold through a point leaves a straight crease of one sense through it. Any later
    one goes through both layers, and leaves creases that mirror each other in opposite senses.
    Rounded coordinates can spoil that, so it is asked only if `mirrored`.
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
        once = ~np.triu(rays @ rays.T > -STRAIGHT, 1).any(axis=0)  # a line may be drawn twice
        rays, kinds = rays[once], kinds[once]
        straight = rays @ rays.T < STRAIGHT
        firsts = rays[(straight & (np.outer(kinds, kinds) >= 0)).any(axis=1)]
        if len(rays) >= 4 and not any(not mirrored or _mirrors(one, rays, kinds) for one in firsts):
            return inner[index], _needed(kinds, straight)
    return None


def _mirrors(axis: Floats, rays: Floats, kinds: Floats) -> bool:
    along = rays @ axis
    images = 2 * along[:, None] * axis - rays
    matched = ((images @ rays.T > -STRAIGHT) & (np.outer(kinds, kinds) <= 0)).any(axis=1)
    return bool((matched | (np.abs(along) > -STRAIGHT)).all())


def _needed(kinds: Floats, straight: Bools) -> str:
    valleys, mountains = int((kinds > 0).sum()), int((kinds < 0).sum())
    if len(kinds) >= 6 and straight.any(axis=1).all():
        return "a collapse, in which several creases fold at once"
    if kinds.all() and abs(valleys - mountains) != 2:
        return f"{valleys} valleys and {mountains} mountains to meet, which cannot lie flat"
    # A reverse fold turns a straight spine inside out, between two equal creases.
    return (
        "a reverse fold" if straight.any() and len(kinds) == 4 else "a squash fold, or one like it"
    )
