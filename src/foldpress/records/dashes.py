"""Dashes that are drawn as pieces, joined into the lines that they stand for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from foldpress.arrays import Floats, Ints
from foldpress.records.drawing import Stroke, edges_of

LONGEST_GAP_MM = 13
"""The coarsest usual perforation has gaps of half an inch."""
ASIDE_MM = 0.1
"""By which a piece may be off the line, and within which an end meets another line."""
NICK = 0.05
"""A gap under this share of the pieces beside it is a nick, which holds a cut part in the sheet."""
UNEVEN = 2.0
"""No gap or dash of a line is more than this many times as long as its usual one."""
_NEIGHBOURS = 32


def with_dashes_joined(
    strokes: Sequence[Stroke], pens: Sequence[object], mm: float
) -> list[Stroke]:
    """The strokes, with each row of pieces replaced by one dashed stroke.

    The pieces of a row have the same entry in `pens`, and one with None stays as it is. `mm` is a
    millimetre in the drawing's units.
    """
    edges = edges_of(strokes)
    owners = np.repeat(np.arange(len(strokes)), [len(one.edges) for one in strokes])
    numbers = {pen: number for number, pen in enumerate(dict.fromkeys([None, *pens]))}
    rows = list(_rows(edges, np.array([numbers[pen] for pen in pens])[owners], mm))
    if not rows:
        return list(strokes)
    whole = np.ones(len(edges), dtype=bool)
    whole[np.concatenate([pieces for pieces, _ in rows])] = False
    lines = np.array([_span(edges[pieces]) for pieces, _ in rows])
    lines = _drawn_out(lines, np.array([gap for _, gap in rows]), edges[whole], mm)
    kept = np.split(whole, np.flatnonzero(np.diff(owners)) + 1)
    return [
        *(
            replace(one, edges=one.edges[own])
            for one, own in zip(strokes, kept, strict=True)
            if own.any()
        ),
        *(
            replace(strokes[owners[pieces[0]]], edges=line[None], dashed=True)
            for (pieces, _), line in zip(rows, lines, strict=True)
        ),
    ]


def _rows(edges: Floats, pens: Ints, mm: float) -> Iterator[tuple[Ints, float]]:
    """The pieces of each dashed line, and its gap. Two make one only with another line's gap."""
    pairs, gaps = _gaps(edges, pens, mm)
    lengths, even = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1), np.ones(len(gaps), bool)
    for links in _chains(pairs, len(edges)):
        gap = float(np.quantile(gaps[links], 0.5, method="lower"))
        dash = np.quantile(
            lengths[pairs[links]], 0.75, method="lower" if len(links) > 1 else "higher"
        )
        even[links] = np.maximum(gaps[links] / gap, lengths[pairs[links]].max(1) / dash) <= UNEVEN
    pairs, gaps = pairs[even], gaps[even]
    chains = _chains(pairs, len(edges))
    sure = np.array([np.median(gaps[links]) for links in chains if len(links) > 1])
    for links in chains:
        gap = float(np.median(gaps[links]))
        if np.isclose(sure, gap, rtol=0.25).any():
            yield np.unique(pairs[links]), gap


def _gaps(edges: Floats, pens: Ints, mm: float) -> tuple[Ints, Floats]:
    """Each two pieces that go on from each other across a gap, and its length.

    An edge that meets other lines at both its ends is no piece, but a side of a panel or a slot.
    """
    tips, owners = edges.reshape(-1, 2), np.arange(len(edges)).repeat(2)
    points, lengths = tips @ [1, 1j], np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1)
    outward = (points - points.reshape(-1, 2)[:, ::-1].ravel()) / lengths[owners]
    tree = shapely.STRtree(shapely.linestrings(edges))
    met = tree.query(shapely.points(tips), "dwithin", ASIDE_MM * mm)[0]
    free = (np.bincount(met, minlength=len(tips)).reshape(-1, 2) == 1).any(axis=1)
    own = np.flatnonzero((free & (pens > 0))[owners])
    if not len(own):
        return np.empty((0, 2), dtype=np.int64), np.empty(0)
    away, near = KDTree(tips[own]).query(tips[own], _NEIGHBOURS, 0, 2, LONGEST_GAP_MM * mm)
    one, other = own.repeat(_NEIGHBOURS)[np.isfinite(away).ravel()], own[near[np.isfinite(away)]]
    way = (points[other] - points[one]) / outward[one]
    facing = (outward[one] * outward[other].conj()).real < -0.99
    ahead = facing & (way.real > -ASIDE_MM * mm) & (pens[owners[one]] == pens[owners[other]])
    ahead &= np.abs(way.imag) < ASIDE_MM * mm + 0.01 * way.real
    one, first = np.unique(one[ahead], return_index=True)  # the nearest comes first
    other, gaps = other[ahead][first], way.real[ahead][first]
    longer = np.maximum(lengths[owners[one]], lengths[owners[other]])
    apart = (one < other) & (gaps > np.maximum(ASIDE_MM * mm, NICK * longer))
    return owners[np.column_stack([one, other])[apart]], gaps[apart]


def _chains(pairs: Ints, count: int) -> list[Ints]:
    """The numbers of the pairs, in groups that hang together."""
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    groups = defaultdict(list)
    for link, group in enumerate(connected_components(graph, directed=False)[1][pairs[:, 0]]):
        groups[group].append(link)
    return [np.array(links) for links in groups.values()]


def _span(pieces: Floats) -> Floats:
    points = pieces.reshape(-1, 2)
    along = points @ (pieces[0, 1] - pieces[0, 0])
    return points[[along.argmin(), along.argmax()]]


def _drawn_out(lines: Floats, gaps: Floats, others: Floats, mm: float) -> Floats:
    """A dashed line may end in a gap. Each end goes on to the first line within reach of it."""
    outward = lines - lines[:, ::-1]
    outward /= np.linalg.norm(outward, axis=2, keepdims=True)
    furthest = lines + UNEVEN * gaps[:, None, None] * outward
    tree, ends = shapely.STRtree(shapely.linestrings(np.vstack([furthest, others]))), lines.copy()
    for line, end in np.ndindex(len(lines), 2):
        tip, way = lines[line, end], outward[line, end]
        ray = shapely.LineString([tip - ASIDE_MM * mm * way, furthest[line, end]])
        near = tree.query(ray, "dwithin", ASIDE_MM * mm)
        nearest = shapely.shortest_line(ray, tree.geometries[near[near != line]])
        if len(reached := (shapely.get_coordinates(nearest)[::2] - tip) @ way):
            ends[line, end] = tip + max(reached.min(), 0) * way
    return ends
