"""Drawn lines as a planar graph, in which those that miss each other by a hair do meet."""

from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial import KDTree

from foldpress.arrays import Floats, Ints

HAIR = 5e-4
"""Metres within which points and lines are one. Board is about as thick."""
LOOSE = 1e-3
"""And within which an end that meets nothing else is cut back to the line that it has crossed."""


def joined(lines: Floats, reach: float) -> tuple[Floats, Ints, Ints]:
    """Points, the edges between them, and the line that each edge is a piece of.

    Earlier `lines` keep their places, and later ones come to them. Of lines that run together,
    each has an edge there. A loose end is drawn out to a line within `reach`.
    """
    points, edges, sources = _noded(lines)
    pieces = np.unique(np.sort(edges, axis=1), axis=0)
    degrees = np.bincount(pieces.ravel(), minlength=len(points))
    stubs = (degrees[edges].min(axis=1) == 1) & (degrees[edges].max(axis=1) > 2)
    stubs &= np.linalg.norm(np.diff(points[edges], axis=1)[:, 0], axis=1) < LOOSE
    ends = _drawn_out(points, pieces, np.flatnonzero(degrees == 1), reach)
    points, edges, again = _noded(ends[edges[~stubs]])
    return points, edges, sources[~stubs][again]


def _drawn_out(points: Floats, pieces: Ints, tips: Ints, reach: float) -> Floats:
    """Each loose end goes to the nearest line, and first those that can go straight on to one."""
    tree, ends, moves = shapely.STRtree(shapely.linestrings(points[pieces])), points.copy(), []
    for tip in tips:
        place, (own,) = shapely.Point(points[tip]), pieces[(pieces == tip).any(axis=1)]
        near = tree.query(place, "dwithin", reach)
        if len(near := near[~np.isin(pieces[near], own).any(axis=1)]):
            way = 2 * points[tip] - points[own].sum(axis=0)
            ray = shapely.LineString(points[tip] + np.outer([0, reach], way / np.linalg.norm(way)))
            ahead = shapely.multilinestrings(points[pieces[near]]).dwithin(ray, HAIR / 2)
            moves.append((not ahead, tip, near))
    for _, tip, near in sorted(moves, key=lambda move: move[:2]):
        others = shapely.multilinestrings(ends[pieces[near]])
        ends[tip] = shapely.get_coordinates(
            shapely.shortest_line(shapely.Point(ends[tip]), others)
        )[1]
    return ends


def _noded(lines: Floats) -> tuple[Floats, Ints, Ints]:
    points, numbers = _merged(lines.reshape(-1, 2))
    ends = numbers.reshape(-1, 2)
    sources = np.flatnonzero(ends[:, 0] != ends[:, 1])
    ends = ends[sources]
    tree = shapely.STRtree(shapely.linestrings(points[ends]))
    tips, met = tree.query(shapely.points(points), "dwithin", HAIR)
    for tip, line in sorted(zip(tips.tolist(), met.tolist(), strict=True), reverse=True):
        if tip not in ends[line]:
            way = shapely.shortest_line(shapely.Point(points[tip]), tree.geometries[line])
            points[tip] = shapely.get_coordinates(way)[1]
    tree = shapely.STRtree(shapely.linestrings(points[ends]))
    one, other = tree.geometries[tree.query(tree.geometries, "crosses")]
    crossed = shapely.get_coordinates(shapely.intersection(one, other))
    points, numbers = _merged(np.vstack([points, crossed]))
    ends, nodes, edges = numbers[ends], shapely.STRtree(shapely.points(points)), []
    for (a, b), source in zip(ends.tolist(), sources.tolist(), strict=True):
        on = nodes.query(shapely.LineString(points[[a, b]]), "dwithin", HAIR / 2)
        on = on[np.argsort(points[on] @ (points[b] - points[a]))]
        edges += [(*pair, source) for pair in pairwise(on.tolist())]
    found = np.array(edges, dtype=np.int64).reshape(-1, 3)
    return points, found[:, :2], found[:, 2]


def _merged(points: Floats) -> tuple[Floats, Ints]:
    """Those that are kept, and the one that each has become."""
    owners, tree = np.full(len(points), -1), KDTree(points)
    for index, point in enumerate(points):
        if owners[index] < 0:
            near = np.array(tree.query_ball_point(point, HAIR))
            owners[near[owners[near] < 0]] = index
    kept, numbers = np.unique(owners, return_inverse=True)
    return points[kept], numbers
