"""Where a piece of paper is being folded, from its shape alone.

A fold has two flat panels. Each is a rigid motion of the flat sheet, and the line of the fold is
where the two motions agree best. Once one panel lies on the other, that is the perpendicular
bisector of any two points that touch.
"""

import numpy as np

from foldpress.arrays import Floats
from foldpress.origami.line import FoldLine

LEAST_TURN, CLOSING = np.radians(15), np.radians(135)
"""A bend is followed from the first angle on if it is sharp, and from the second in any case."""
SHARP = 0.7
"""The share of the paper that the two panels of a sharp bend cover. A curl has no panels."""
FLAT, FLAT_SHARE = np.radians(2), 0.12
"""Triangles belong to one panel if they differ by about the first plus the second of the turn."""
TOUCHING = 2e-3
"""Metres. In a closing fold, paper counts half if it is this much further from the other panel."""


def fold_line(flat: Floats, corners: Floats, areas: Floats) -> tuple[FoldLine, float] | None:
    """The line in the flat sheet and the turn, given some triangles there and in space."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    farthest = normals[(normals @ (areas @ normals)).argmin()]
    widest = np.arccos(np.clip((normals @ farthest).min(), -1, 1))
    if widest < LEAST_TURN:
        return None
    alike = np.exp((normals @ normals.T - 1) / (FLAT + FLAT_SHARE * widest) ** 2)
    support = alike @ areas
    first = support.argmax()
    second = (np.sqrt(support) * (1 - normals @ normals[first]) ** 2).argmax()
    turn = float(np.arccos(np.clip(normals[first] @ normals[second], -1, 1)))
    covered = areas[np.maximum(alike[first], alike[second]) > 0.1].sum() / areas.sum()
    if turn < LEAST_TURN or (turn < CLOSING and covered < SHARP):
        return None
    weights = [areas * alike[first] ** 2, areas * alike[second] ** 2]
    if turn > CLOSING:
        centres = corners.mean(axis=1)
        apart = np.linalg.norm(centres[:, None] - centres, axis=2)
        gaps = [apart[:, other > 0.3 * other.max()].min(axis=1) for other in weights[::-1]]
        size = np.sqrt(areas.mean())
        heights = np.abs((centres - centres[first]) @ normals[first])
        weights[0] = weights[0] / (1 + (gaps[0] / (2 * size)) ** 2)
        weights[1] = weights[1] / (1 + (heights / TOUCHING) ** 2)
    (one, start), (other, end) = (_motion(flat, corners, w) for w in weights)
    along_space, sizes, across = np.linalg.svd(other - one, full_matrices=False)
    outward, middle = across[0], flat.mean(axis=(0, 1))
    offset = along_space[:, 0] @ ((other - one) @ middle + end - start) / sizes[0]
    return FoldLine(middle - offset * outward, outward[::-1] * [1, -1], outward), turn


def _motion(flat: Floats, corners: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The rotation (3 x 2) and the shift that take some triangles best to where they are."""
    flat, corners, weights = flat.reshape(-1, 2), corners.reshape(-1, 3), weights.repeat(3)
    start, end = (weights @ points / weights.sum() for points in (flat, corners))
    left, _, right = np.linalg.svd(
        (corners - end).T * weights @ (flat - start), full_matrices=False
    )
    return left @ right, end - left @ right @ start
