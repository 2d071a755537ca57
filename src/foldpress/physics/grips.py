"""Force-limited grips that hold vertices of a sheet."""

import numpy as np
from numpy.typing import ArrayLike

from foldpress.arrays import Arrays, Floats, Ints
from foldpress.config.values import numbers
from foldpress.errors import SettingsError
from foldpress.physics.layout import SheetLayout

TOLERANCE = 1.02
"""A grip may end a step with this many times its limit. Any more, and the step is repeated."""
FAR = 1.0
"""Metres. A slipping grip's spring is this long, so that its pull hardly changes within a step."""
LONGEST_TRAVEL = 1 / 20
"""Seconds. In a longer call of `step`, a grip is at its new target after this time."""


class Grips:
    """Springs from vertices to targets, one per world axis, each with a force limit.

    They are the vertex joints' own springs, so the engine integrates them implicitly and the scene
    gets no actuators. A spring that would exceed its limit is softened to pull with exactly the
    limit. Clamping the force instead would make it explicit, and unstable on so light a vertex.
    Only a grip that is being pulled away slips, with a steady force.
    """

    def __init__(self, layout: SheetLayout) -> None:
        self._layout = layout
        count = len(layout.bodies)
        self._targets: Floats = np.zeros((count, 3))
        self._stiffness: Floats = np.zeros(count)
        self._limits: Floats = np.zeros(count)
        self._springs: Floats = np.zeros((count, 3))
        self._anchors: Floats = np.zeros((count, 3))
        self.reached: Floats = np.full((count, 3), np.inf)
        """Each vertex's target as the last call of `step` left it, or infinite if it was free."""
        self.squeezing = False
        """Whether, in the next call of `step`, they press a flat pile as a soft pad would."""
        self._way, self._span = np.zeros((count, 3)), (0.0, 1.0)

    def hold(
        self,
        vertices: ArrayLike,
        targets_m: ArrayLike,
        *,
        stiffness_n_m: Floats | float = 800.0,
        force_n: Floats | float = 0.45,
    ) -> None:
        """Pull vertices towards points in the world, until they are held anew or released.

        The stiffness and the force limit are one for all the vertices, or one for each.
        """
        chosen, targets = self._check(vertices), numbers("targets_m", targets_m)
        stiffness_n_m, force_n = (
            numbers("stiffness_n_m", stiffness_n_m),
            numbers("force_n", force_n),
        )
        if targets.size != 3 * len(chosen) or not np.isfinite(targets).all():
            raise SettingsError(f"targets_m: needs {len(chosen)} finite points, one per vertex")
        if {np.size(stiffness_n_m), np.size(force_n)} - {1, len(chosen)}:
            raise SettingsError("stiffness_n_m and force_n need one value, or one for each vertex")
        if not np.all(np.isfinite(stiffness_n_m) & (np.minimum(stiffness_n_m, force_n) >= 0)):
            raise SettingsError("stiffness_n_m and force_n must be 0 or more")
        self._targets[chosen] = targets.reshape(-1, 3)
        self._stiffness[chosen], self._limits[chosen] = stiffness_n_m, force_n

    def release(self, vertices: ArrayLike | None = None) -> None:
        """Let go of some vertices, or of all."""
        self._stiffness[slice(None) if vertices is None else self._check(vertices)] = 0

    @property
    def held(self) -> Ints:
        """The vertices that are being held."""
        return (self._stiffness * self._limits).nonzero()[0]

    def _check(self, vertices: ArrayLike) -> Ints:
        given, count = np.asarray(vertices), len(self._stiffness)
        if given.dtype == bool and given.shape == (count,):
            return np.flatnonzero(given)
        if given.size and (given.dtype.kind not in "iuf" or (given % 1).any()):
            raise SettingsError(f"vertices: needs their numbers, or a mask of {count} booleans")
        chosen = given.astype(np.int64).ravel()
        if given.size and not 0 <= chosen.min() <= chosen.max() < count:
            raise SettingsError(f"vertices: the sheet's vertices are numbered 0 to {count - 1}")
        return chosen

    def set_out(self, positions: Floats, time: float, duration: float) -> None:
        """Prepare a call of `step`, in which the grips travel from their last targets to the new.

        A jump would jerk the paper in the first of several steps. A new grip starts at its vertex.
        """
        slack = (self._limits / np.maximum(self._stiffness, 1e-12))[:, None]
        pulls = np.where(np.isinf(self.reached), 0, self.reached - positions)
        moved = (self.reached != self._targets).any(axis=1, keepdims=True)
        self._way = moved * (positions + np.clip(pulls, -slack, slack) - self._targets)
        self._span = time, min(duration, LONGEST_TRAVEL)

    def arrive(self) -> None:
        self.reached, self.squeezing = np.full_like(self._targets, np.inf), False
        self.reached[self.held] = self._targets[self.held]

    def engage(self, positions: Floats, moves: Floats, time: float) -> None:
        """Set the springs for a step from `positions` until a time. It should make `moves`."""
        left = 1 - (time - self._span[0]) / self._span[1]
        targets = self._targets + left * self._way if left > 1e-9 else self._targets
        offsets = targets - positions
        stretch = np.maximum(np.maximum(np.abs(offsets), np.abs(offsets - moves)), 1e-12)
        self._springs = np.minimum(self._stiffness[:, None], self._limits[:, None] / stretch)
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

    def get_state(self) -> Arrays:
        return {
            "targets": self._targets.copy(),
            "stiffness": self._stiffness.copy(),
            "limits": self._limits.copy(),
        }

    def set_state(self, state: Arrays) -> None:
        self._targets, self._stiffness = state["targets"].copy(), state["stiffness"].copy()
        self._limits = state["limits"].copy()
        self.arrive()
