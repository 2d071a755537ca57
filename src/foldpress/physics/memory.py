"""Crease memory: the rules that move a hinge's rest angle."""

import numpy as np
from numba import njit

from foldpress.arrays import Arrays, Floats, Ints
from foldpress.sheet.hinges import wrap
from foldpress.sheet.mesh import Mesh
from foldpress.sheet.paper import Material

DEEP = np.pi / 2
"""A hinge must be pressed beyond this angle to remember it."""
_LARGEST_STRAIN = np.radians(170)


@njit(cache=True)
def _press(
    hinges: Ints, angles: Floats, pressed: Floats, remembered: Floats, retention: float
) -> None:
    """The deep-press rule: beyond 90 degrees and the hinge's record, and the same way as before."""
    for hinge in hinges:
        angle, record = min(max(angles[hinge], -np.pi), np.pi), pressed[hinge]
        if abs(angle) > max(DEEP, abs(record)) and angle * record >= 0:
            pressed[hinge], remembered[hinge] = angle, retention * angle


class Memory:
    """The angle of every hinge, the deepest that it was pressed, and the one it remembers."""

    def __init__(self, mesh: Mesh, material: Material) -> None:
        self._material = material
        curvature = material.yield_curvature
        self._yield_angles = None if curvature is None else curvature * mesh.hinge_widths
        self.angles: Floats = np.zeros(len(mesh.hinges))
        self.pressed: Floats = np.zeros(len(mesh.hinges))
        self.remembered: Floats = np.zeros(len(mesh.hinges))

    def follow(self, angles: Floats) -> None:
        """Take new angles, unwrapped so that a hinge squeezed past 180 degrees keeps its sign."""
        self.angles = self.angles + wrap(angles - self.angles)

    def update(self, hinges: Ints) -> int:
        """Apply the rules, given the hinges under supported contact. Count the angles that move."""
        before = self.remembered
        self.remembered = before.copy()
        if self._yield_angles is not None:
            low, high = self.angles - self._yield_angles, self.angles + self._yield_angles
            self.remembered = np.clip(before, low, high)
        if self._material.deep_press and len(hinges):
            self.pressed = self.pressed.copy()
            _press(hinges, self.angles, self.pressed, self.remembered, self._material.retention)
        return int(np.count_nonzero(self.remembered != before))

    @property
    def rest_angles(self) -> Floats:
        """What the force law is given: the remembered angles, within 170 degrees of the actual.

        The law wraps angle minus rest angle at 180 degrees, which would turn the moment of a
        crease that is opened past flat the wrong way. This way the moment levels off instead.
        """
        low, high = self.angles - _LARGEST_STRAIN, self.angles + _LARGEST_STRAIN
        return np.asarray(np.minimum(np.maximum(self.remembered, low), high))

    def get_state(self) -> Arrays:
        return {"angles": self.angles, "pressed": self.pressed, "remembered": self.remembered}

    def set_state(self, state: Arrays) -> None:
        self.angles, self.pressed = state["angles"].copy(), state["pressed"].copy()
        self.remembered = state["remembered"].copy()
