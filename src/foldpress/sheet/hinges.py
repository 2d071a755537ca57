"""Hinge angles. The vertex order is drawn in `Mesh`."""

from typing import TypeVar

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.compiled import kernel

_Angles = TypeVar("_Angles", float, Floats)


def wrap(angles: _Angles) -> _Angles:
    """Bring angles into [-pi, pi)."""
    return (angles + np.pi) % (2 * np.pi) - np.pi


@kernel
def hinge_angles(positions: Floats, hinges: Ints) -> Floats:
    """Each hinge's angle in radians: 0 when flat, and positive for a valley seen from the front."""
    angles = np.empty(len(hinges))
    edge, left, right = np.empty(3), np.empty(3), np.empty(3)
    for h in range(len(hinges)):
        a, b, c, d = hinges[h]
        for k in range(3):
            edge[k] = positions[b, k] - positions[a, k]
            left[k] = positions[c, k] - positions[a, k]
            right[k] = positions[d, k] - positions[a, k]
        sine = cosine = length = 0.0
        for k in range(3):
            i, j = (k + 1) % 3, (k + 2) % 3
            left_normal = edge[i] * left[j] - edge[j] * left[i]
            right_normal = right[i] * edge[j] - right[j] * edge[i]
            sine += left_normal * right[k]
            cosine += left_normal * right_normal
            length += edge[k] ** 2
        angles[h] = np.arctan2(sine * np.sqrt(length), cosine)
    return angles
