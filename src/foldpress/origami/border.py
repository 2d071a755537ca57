"""The border of a drawn pattern, and creases that were meant to end on it."""

import numpy as np
import shapely

from foldpress.arrays import Bools, Floats

NEAR = 0.01
"""The share of the sheet's longer side within which a line counts as reaching the border."""
LONGEST_EXTENSION = 4
"""Times that. A crease that meets the border at a slant has further to go."""


def enclosed(border: Floats) -> shapely.Polygon | None:
    """The convex sheet that some lines go all around, if they do."""
    if not len(border):
        return None
    hull = shapely.multipoints(border.reshape(-1, 2)).convex_hull
    if not hull.area:
        return None
    near = NEAR * np.ptp(border, axis=(0, 1)).max()
    probes = shapely.line_interpolate_point(hull.exterior, np.arange(0, hull.length, near))
    reached = shapely.STRtree(shapely.linestrings(border)).query_nearest(probes, 2 * near)[0]
    return hull if len(set(reached)) == len(probes) else None


def gap_in(edges: Floats, border: Bools) -> Floats:
    """The point around some `edges` that is furthest from those of them that are a `border`."""
    around = shapely.multipoints(edges.reshape(-1, 2)).convex_hull.exterior
    probes = shapely.line_interpolate_point(around, np.arange(0, 1, NEAR / 4), normalized=True)
    away = shapely.distance(shapely.multilinestrings(edges[border]), probes)
    return np.asarray(shapely.get_coordinates(probes[away.argmax()])[0])


def ended_on(sheet: shapely.Polygon, creases: Floats) -> Floats:
    """Cut off what overshoots the border, and draw out to it each loose end that stops just short.

    A crease that misses the sheet becomes NaN.
    """
    near, ends = NEAR * np.ptp(np.reshape(sheet.bounds, (2, 2)), axis=0).max(), creases.copy()
    tips, spans = shapely.points(creases), creases[:, 1] - creases[:, 0]
    short = shapely.dwithin(sheet.exterior, tips, near) & (spans != 0).any(axis=1, keepdims=True)
    short &= shapely.contains(sheet.buffer(-near * 1e-6), tips)
    touching = shapely.STRtree(shapely.linestrings(creases)).query(
        tips[short], "dwithin", near / 10
    )
    short[short] = np.bincount(touching[0], minlength=short.sum()) == 1
    for crease, end in np.argwhere(short):
        outward = (2 * end - 1) * spans[crease] / np.linalg.norm(spans[crease])
        further = creases[crease, end] + LONGEST_EXTENSION * near * outward
        if not sheet.intersects(shapely.Point(further)):
            ends[crease, end] = further
    for crease in np.flatnonzero(~shapely.dwithin(sheet, shapely.points(ends), near / 100).all(1)):
        line = shapely.LineString(ends[crease])
        inside = shapely.get_coordinates(line & sheet)
        if len(inside) > 1:
            ends[crease] = inside[np.argsort(inside @ spans[crease])[[0, -1]]]
        elif not shapely.dwithin(sheet, shapely.points(creases[crease]), near).all():
            ends[crease] = np.nan
        else:
            ends[crease] = shapely.get_coordinates(shapely.shortest_line(sheet, tips[crease]))[::2]
    return ends
