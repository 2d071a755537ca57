"""MuJoCo's own step, checked."""

import time

import mujoco

from foldpress.errors import SimulationError
from foldpress.physics import hooks
from foldpress.physics.delays import keep_delays

_FULL, _BAD = (
    [int(getattr(mujoco.mjtWarning, f"mjWARN_{name}")) for name in names]
    for names in (("CONTACTFULL", "CNSTRFULL"), ("BADQPOS", "BADQVEL", "BADQACC", "BADCTRL"))
)
_HUGE = 1e18
"""The square of speeds and forces that no scene with paper has."""


class UnstableError(SimulationError):
    """An attempt blew up. A shorter or an IPC step may not."""


class Engine:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model, self._data, self.seconds = model, data, 0.0
        self._warned: set[str] = set()

    def step(self, length: float) -> list[str]:
        """Take one of a `length` in seconds, and give the engine's warnings.

        The failures that it only warns of become errors.
        """
        model, data, when = self._model, self._data, f"at {self._data.time:.4f} s"
        model.opt.timestep = length
        if model.nhistory:
            keep_delays(model, data)
        counts = data.warning.number
        before, counts[:] = counts.copy(), 0  # the engine words a warning only the first time
        started = time.perf_counter()
        try:
            with hooks.caught_warnings() as warnings:
                mujoco.mj_step(model, data)
        except mujoco.FatalError as error:
            if not any(word in str(error) for word in ("arena", "stack", "memory")):
                raise SimulationError(f"engine error: {when}, {error}") from None
            warnings = ["arena full"]
        finally:
            self.seconds += time.perf_counter() - started
            fresh, counts[:] = counts.tolist(), before
        if any(fresh[kind] for kind in _FULL) or any("arena" in text.lower() for text in warnings):
            raise SimulationError(
                f"arena full: {when}, MuJoCo ran out of its {model.narena >> 20} MB and would "
                "drop contacts. Raise engine.memory_mb, or spec.memory in your own scene."
            )
        # The solver takes a NaN force for convergence, and steps on without a warning.
        size = data.qvel @ data.qvel + data.qfrc_smooth @ data.qfrc_smooth
        if any(fresh[kind] for kind in _BAD) or not size < _HUGE:
            raise UnstableError(f"unstable: {when}, the state has NaN or huge values")
        return warnings

    def pass_on(self, warnings: list[str]) -> None:
        """Those of a step that was accepted, once for each kind, as the engine itself does."""
        for text in warnings:
            if text[:32] not in self._warned:
                self._warned.add(text[:32])
                hooks.pass_on(text)
