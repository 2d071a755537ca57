"""Grips as the vertex joints' own springs, which the engine integrates implicitly.

A spring that would exceed its limit is softened to pull with exactly the limit. Clamping the force
instead would make it explicit, and unstable on so light a vertex. Only a grip that is being pulled
away slips, with a steady force.
"""

import numpy as np

from foldpress.arrays import Floats
from foldpress.physics.flex.layout import SheetLayout
from foldpress.physics.grips import FAR, Grips

TOLERANCE = 1.02
"""A grip may end a step with this many times its limit. Any more, and the step is repeated."""


class JointSprings:
    def __init__(self, layout: SheetLayout, grips: Grips) -> None:
        self._layout, self._grips = layout, grips
        self._springs, self._anchors = np.zeros((2, len(layout.bodies), 3))

    def engage(self, positions: Floats, moves: Floats, time: float) -> None:
        """Set the springs for a step from `positions` until a time. It should make `moves`."""
        targets, stiffness, self._limits = self._grips.springs(time)
        offsets = targets - positions
        stretch = np.maximum(np.maximum(np.abs(offsets), np.abs(offsets - moves)), 1e-12)
        self._springs = np.minimum(stiffness[:, None], self._limits[:, None] / stretch)
        self._anchors = targets - self._layout.origins
        self._layout.set_springs(self._springs, self._anchors)

    def slip(self, end: Floats) -> bool:
        """Let the grips slip that this step pulled past their limits, and say if there are any."""
        forces, limits = self.forces(end), self._limits[:, None]
        over = np.abs(forces) > TOLERANCE * limits
        if over.any():
            away = end + FAR * np.sign(forces) - self._layout.origins
            self._springs = np.where(over, limits / FAR, self._springs)
            self._anchors = np.where(over, away, self._anchors)
            self._layout.set_springs(self._springs, self._anchors)
        return bool(over.any())

    def disengage(self) -> None:
        """Leave no springs in the model between steps. `mj_setConst` would pose it by them."""
        self._layout.set_springs(np.zeros_like(self._springs), np.zeros_like(self._anchors))

    def forces(self, positions: Floats) -> Floats:
        """The force on every vertex from the springs as they were last engaged."""
        return np.asarray(self._springs * (self._anchors + self._layout.origins - positions))
