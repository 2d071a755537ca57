"""Force-limited grips that hold vertices of a sheet."""

import numpy as np
from numpy.typing import ArrayLike

from foldpress.arrays import Arrays, Floats, Ints
from foldpress.errors import SettingsError
from foldpress.physics.layout import SheetLayout


class Grips:
    """Springs from vertices to targets, one per world axis, each with a force limit.

    They are the vertex joints' own springs, so the engine integrates them implicitly and the scene
    gets no actuators. A spring that would exceed its limit is softened to pull with exactly the
    limit. Clamping the force instead would make it explicit, and unstable on so light a vertex.
    """

    def __init__(self, layout: SheetLayout) -> None:
        self._layout = layout
        count = len(layout.bodies)
        self._targets: Floats = np.zeros((count, 3))
        self._stiffness: Floats = np.zeros(count)
        self._limits: Floats = np.zeros(count)

    def hold(
        self,
        vertices: ArrayLike,
        targets_m: ArrayLike,
        *,
        stiffness_n_m: float = 800.0,
        force_n: float = 0.45,
    ) -> None:
        """Pull vertices towards points in the world, until they are held anew or released."""
        chosen, targets = self._check(vertices), np.asarray(targets_m, dtype=float).reshape(-1, 3)
        if len(targets) != len(chosen) or not np.isfinite(targets).all():
            raise SettingsError(f"targets_m: needs {len(chosen)} finite points, one per vertex")
        if not (0 <= stiffness_n_m < np.inf and force_n >= 0):
            raise SettingsError("stiffness_n_m and force_n must be 0 or more")
        self._targets[chosen] = targets
        self._stiffness[chosen], self._limits[chosen] = stiffness_n_m, force_n

    def release(self, vertices: ArrayLike | None = None) -> None:
        """Let go of some vertices, or of all."""
        self._stiffness[slice(None) if vertices is None else self._check(vertices)] = 0

    @property
    def held(self) -> Ints:
        """The vertices that are being held."""
        return np.flatnonzero(self._stiffness * self._limits)

    def _check(self, vertices: ArrayLike) -> Ints:
        chosen, count = np.ravel(vertices).astype(np.int64), len(self._stiffness)
        if ((chosen < 0) | (chosen >= count)).any():
            raise SettingsError(f"vertices: the sheet's vertices are numbered 0 to {count - 1}")
        return chosen

    def engage(self, positions: Floats) -> None:
        """Set the joint springs for a step that starts from `positions`."""
        layout, held = self._layout, self.held
        layout.model.jnt_stiffness[layout.joints] = 0
        stretch = np.maximum(np.abs(self._targets[held] - positions[held]), 1e-12)
        springs = np.minimum(self._stiffness[held, None], self._limits[held, None] / stretch)
        layout.model.jnt_stiffness[layout.joints[held]] = springs
        layout.model.qpos_spring[layout.qpos[held]] = self._targets[held] - layout.origins[held]

    def forces(self, positions: Floats) -> Floats:
        """The force on every vertex from the joint springs as they are set in the model."""
        layout = self._layout
        stretch = layout.model.qpos_spring[layout.qpos] + layout.origins - positions
        return np.asarray(layout.model.jnt_stiffness[layout.joints] * stretch)

    def get_state(self) -> Arrays:
        return {
            "targets": self._targets.copy(),
            "stiffness": self._stiffness.copy(),
            "limits": self._limits.copy(),
        }

    def set_state(self, state: Arrays) -> None:
        self._targets, self._stiffness = state["targets"].copy(), state["stiffness"].copy()
        self._limits = state["limits"].copy()
