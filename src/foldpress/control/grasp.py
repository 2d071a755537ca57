"""The grasp, with which every carry begins: the grips draw flat whatever has sprung up."""

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.control.holds import ease

GRASP_S = 0.3
"""The least time that it takes."""
GRASP_SPEED = 0.06
"""Metres per second, on average, for the vertex that has furthest to go."""


class Grasp:
    def __init__(self, found: Floats, lying: Floats) -> None:
        """Where all the vertices are, and where they lie when the pile is flat."""
        self._away = found - lying
        self.duration = max(GRASP_S, float(np.abs(self._away).max()) / GRASP_SPEED)

    def lag(self, vertices: Ints, elapsed: float) -> Floats:
        """What is left of their way. A flap's rise goes with its angle, and its shift with the
        square of that, so each flap turns about its crease and is not pushed together."""
        left = 1 - ease(elapsed / self.duration)
        return np.asarray(self._away[vertices] * [left**2, left**2, left])
