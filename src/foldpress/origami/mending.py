"""Mend a drawn pattern that only just fails to fold flat, by the least move of its vertices.

Folded flat, each facet lies turned, shifted and perhaps mirrored, and still meets its neighbours at
the ends of their creases. That is Kawasaki's rule around a vertex, and its like around a cut.
"""

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import spsolve

from foldpress.arrays import Floats
from foldpress.origami.line import TOLERANCE
from foldpress.origami.state import FoldedSheet, last_on

MOST_TURN = np.radians(3)
"""A mend that turns a crease by more makes another pattern, unless it moves by under a `JOG`."""
JOG = 3e-4
"""Metres. Board is about as thick."""
UNSEEN = 2e-6
"""Metres. Coordinates are rounded by less, so a pattern that needs no more is left as it is."""
MEETING, ON_A_CUT, AT_A_CORNER = 1e4, 1e3, 10.0
"""Beside 1 for a vertex's move, the weights of a gap between facets, of a move off a straight cut,
and of a move from the corner of one."""
ROUNDS = 5


def mended(blank: FoldedSheet) -> Floats | None:
    """New ends for the blank's creases, or None if it needs none or no slight mend will do."""
    ends = np.array([crease.ends for crease in blank.creases]).reshape(-1, 2, 2)
    angles = np.array([crease.angle for crease in blank.creases])
    if not (blank.joins and np.isin(angles.round(6), [0, round(np.pi, 6)]).all()):
        return None
    joins = np.array([join.flat for join in blank.joins])
    points, numbers = np.unique(
        np.vstack([ends, joins]).reshape(-1, 2), axis=0, return_inverse=True
    )
    own, tips = np.split(numbers.reshape(-1, 2), [len(ends)])
    shut = angles[last_on(ends, joins.mean(axis=1))] > 0
    moved = _fitted(blank, points, tips, shut)[own]
    ways = [np.diff(one, axis=1)[:, 0] @ [1, 1j] for one in (moved, ends)]
    moves = np.linalg.norm(moved - ends, axis=2).max(axis=1)
    slight = (np.abs(np.angle(ways[0] / ways[1])) < MOST_TURN) | (moves < JOG)
    slight &= moves < JOG + MOST_TURN * np.median(np.abs(ways[1]))
    return moved if slight.all() and moves.max() > UNSEEN else None


def _fitted(blank: FoldedSheet, points: Floats, tips: np.ndarray, shut: np.ndarray) -> Floats:
    """By Gauss and Newton, over the `points` and each facet's pose, as complex numbers."""
    pairs = np.array([join.facets for join in blank.joins])
    places, count, size = points @ [1, 1j], len(blank.facets), len(points)
    mirrored, turns, shifts = _laid(places[tips], pairs, shut, count)
    vertices, rows = tips.ravel(), np.arange(tips.size)
    staying = _staying(blank, points)
    for _ in range(ROUNDS):
        gaps, entries = np.zeros(tips.size, complex), []
        for sign, facets in ((1, pairs[:, 0].repeat(2)), (-1, pairs[:, 1].repeat(2))):
            turn, flip = sign * turns[facets], np.where(mirrored[facets], -1, 1)
            arm = turn * (places.real[vertices] + 1j * flip * places.imag[vertices])
            gaps += arm + sign * shifts[facets]
            first = 2 * size + 3 * facets
            entries += [(turn, 2 * vertices), (1j * flip * turn, 2 * vertices + 1)]
            entries += [(1j * arm, first), (sign + 0j * arm, first + 1)]
            entries += [(sign * 1j + 0 * arm, first + 2)]
        values, columns = map(np.concatenate, zip(*entries, strict=True))
        shape = tips.size, 2 * size + 3 * count
        rates = MEETING * sparse.csr_array((values, (np.resize(rows, len(values)), columns)), shape)
        form = sparse.block_diag([staying, 1e-6 * sparse.eye_array(3 * count)])
        away = np.append((places - points @ [1, 1j]).view(float), np.zeros(3 * count))
        slope = (rates.conj().T @ (MEETING * gaps)).real + form @ away
        step = -spsolve(((rates.conj().T @ rates).real + form).tocsc(), slope)
        places, poses = places + step[: 2 * size].view(complex), step[2 * size :].reshape(-1, 3)
        turns, shifts = turns * np.exp(1j * poses[:, 0]), shifts + poses[:, 1:] @ [1, 1j]
    return np.column_stack([places.real, places.imag])


def _laid(
    ends: np.ndarray, pairs: np.ndarray, shut: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whether each facet is mirrored, its turn and its shift, from the first facet outward."""
    numbers = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(count, count))
    order, parents = breadth_first_order(numbers, 0, directed=False)
    join_of = {frozenset(pair): index for index, pair in enumerate(pairs.tolist())}
    mirrored, turns, shifts = (
        np.zeros(count, bool),
        np.ones(count, complex),
        np.zeros(count, complex),
    )
    for facet in order[1:].tolist():
        join = join_of[frozenset((facet, parent := int(parents[facet])))]
        mirrored[facet] = mirrored[parent] != shut[join]
        ours, theirs = (ends[join].conj() if mirrored[f] else ends[join] for f in (facet, parent))
        theirs = turns[parent] * theirs + shifts[parent]
        turns[facet] = (theirs[1] - theirs[0]) / (ours[1] - ours[0])
        shifts[facet] = theirs[0] - turns[facet] * ours[0]
    return mirrored, turns, shifts


def _staying(blank: FoldedSheet, points: Floats) -> sparse.sparray:
    """The cost of the points' moves, as a quadratic form. One on a cut slides along it."""
    cuts, forms = blank.cut_edges, np.zeros((len(points), 2, 2))
    tree = shapely.STRtree(shapely.linestrings(cuts))
    own, cut = tree.query(shapely.points(points), "dwithin", TOLERANCE)
    normals = (cuts[cut, 1] - cuts[cut, 0])[:, ::-1] * [-1, 1]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    np.add.at(forms, own, normals[:, :, None] * normals[:, None])
    weights = np.where(np.linalg.det(forms) > 1e-3, AT_A_CORNER, ON_A_CUT)
    return sparse.block_diag(np.eye(2) + weights[:, None, None] ** 2 * forms)
