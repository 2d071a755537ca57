"""The slight curl that a real sheet has from its roll and from the air's moisture."""

import numpy as np

from foldpress.arrays import Floats
from foldpress.origami.line import cross2
from foldpress.sheet.mesh import Mesh

DEPTH = (0.75, 1.0)
"""The range of the seeded share of the given curvature. How far a corner lifts goes with its
square, so this spans about a factor of two."""
TWIST = 0.5
"""The curvature across the seeded direction is up to this share of that along it."""


def curl_angles(mesh: Mesh, curvature: float, seed: int) -> Floats:
    """Each hinge's angle when the sheet is free of stress. A positive curl lifts the corners."""
    random = np.random.default_rng(seed)
    turn, depth, twist = random.uniform([0, DEPTH[0], 0], [np.pi, DEPTH[1], TWIST])
    along, across = (mesh.points @ [[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]).T
    heights = curvature * depth * (along**2 + twist * across**2) / 2
    # For small slopes, a hinge's angle is each wing tip's rise above the edge, over its reach.
    a, b, *tips = mesh.hinges.T
    edge, angles = mesh.points[b] - mesh.points[a], np.zeros(len(mesh.hinges))
    for tip in tips:
        wing = mesh.points[tip] - mesh.points[a]
        share = (wing * edge).sum(axis=1) / mesh.hinge_lengths**2
        rise = heights[tip] - (1 - share) * heights[a] - share * heights[b]
        angles += rise * mesh.hinge_lengths / np.abs(cross2(edge, wing))
    return angles
