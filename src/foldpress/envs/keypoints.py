"""A state of the sheet whose size does not depend on its mesh."""

import numpy as np

from foldpress.arrays import Arrays, Floats
from foldpress.origami.line import Pose
from foldpress.sheet.folding import LOW
from foldpress.sheet.mesh import Mesh

SIDE = 5
"""The key points are a grid of so many by so many, from corner to corner."""


def keypoints(mesh: Mesh, positions: Floats) -> Arrays:
    """The sheet's own frame goes with its paper that lies on the table, and is the flat sheet's."""
    shares = np.indices((SIDE, SIDE)).reshape(2, -1).T[:, ::-1] / (SIDE - 1)
    triangles, weights = mesh.holding(shares * mesh.sharp.points.max(axis=0))
    world = np.einsum("kc,kcx->kx", weights, positions[mesh.triangles[triangles]])
    a, b, c = positions[mesh.triangles.T]
    ups = np.bincount(mesh.triangles.ravel(), np.cross(b - a, c - a)[:, 2].repeat(3))
    floor = positions[:, 2].min()
    lying = ups * np.exp((floor - positions[:, 2]) / LOW)
    side = 1 if lying.sum() >= -0.2 * np.abs(lying).sum() else -1
    pose = Pose.fitting(mesh.points * [side, 1], positions[:, :2], (side * lying).clip(1e-15))
    own = (pose.inverse.in_space(world) - [0, 0, floor]) * [side, 1, side]
    frame = np.array([pose.x, pose.y, np.cos(pose.turn), np.sin(pose.turn), side])
    return {"keypoints_m": world, "own_keypoints_m": own, "sheet_frame": frame}
