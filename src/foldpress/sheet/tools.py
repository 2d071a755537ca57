"""The shapes of the pipeline's tools, for simulating and for drawing them."""

import numpy as np

from foldpress.arrays import Floats

PARKED = (0.0, 0.0, 1.0)
"""Where the records put the tool while a flap is carried, when it is out of the scene."""


def tool_core(shape: str, radius: float, along: Floats) -> tuple[Floats, float]:
    """Points about the tool's centre, and the radius that grows their convex hull into the tool.

    Every shape reaches `radius` below its centre. `along` is its direction of travel.
    """
    ahead, up = np.array([*along, 0.0]), np.array([0.0, 0.0, 1.0])
    across = np.cross(up, ahead)
    if shape == "sphere":
        return np.array([0 * up, 1e-5 * up]), radius
    if shape == "roller":
        return np.array([across, -across]) * radius, radius
    # The folder is a flat sole, bevelled all round so that it rides up onto the loop.
    corners = [a * ahead + b * across for a in (1, -1) for b in (1, -1)]
    levels = ((0.5, -1.0), (1.0, -0.8), (1.5, 0.0))
    return radius * np.array([size * c + z * up for size, z in levels for c in corners]), 0.0
