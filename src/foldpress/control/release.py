"""The release stage: whatever still holds the paper lets go, and the sheet is left alone."""

from dataclasses import dataclass

import numpy as np

from foldpress.config.sections import ReleaseStage
from foldpress.control.controller import Controller
from foldpress.control.hands import Hands
from foldpress.physics.paper import Paper
from foldpress.physics.step import Step
from foldpress.records.stage_end import PressOutcome

STRIDE = 2e-3
"""Metres that a vertex may move in one step."""
MOST_INTERVALS = 6
"""In one frame. This keeps a flap that snaps open within a few strides a step."""
RESTING_SPEED, QUIET_S = 5e-4, 0.2
"""The sheet is at rest when it has been slower than the first, in m/s, for the second. That is
half of what the default verdict allows, for longer than a flap pauses at the end of a swing."""


@dataclass
class ReleaseState:
    phase: str = "free"
    elapsed: float = 0.0
    quiet: float = 0.0


class Release(Controller):
    state: ReleaseState

    def __init__(
        self,
        paper: Paper,
        hands: Hands | None,
        stage: ReleaseStage,
        pressed: PressOutcome | None,
        reach: float,
    ) -> None:
        """`reach` is that of the widest flap. If creases age, its edge never quite stops.

        Robots have already let go, so with them there are no `hands`.
        """
        self._reach = reach
        self.state, self._paper, self._duration = ReleaseState(), paper, stage.free_s
        self._longest = stage.free_s + stage.settle_s
        self.interval, self._hands, self._pressed = stage.step_s, hands, pressed

    @property
    def outcome(self) -> PressOutcome | None:
        return self._pressed

    def intervals(self, duration: float) -> int:
        """Take short steps at first and while the paper moves fast, and long ones at rest."""
        speed = self._speed()
        needed = MOST_INTERVALS if self.state.elapsed == 0 else int(speed * duration / STRIDE) + 1
        return max(super().intervals(duration), min(needed, MOST_INTERVALS))

    @property
    def progress(self) -> float:
        return self.state.elapsed / self._duration

    def command(self, interval: float) -> None:
        if self._hands:
            self._hands.let_go()

    def observe(self, step: Step) -> None:
        state = self.state
        state.elapsed += step.step_s
        crease = self._paper.sheet.material.crease
        resting = RESTING_SPEED + (crease.drift(self._reach, state.elapsed) if crease else 0)
        state.quiet = state.quiet + step.step_s if self._speed() < resting else 0.0
        # Layers creep on each other for a while. A tangled sheet never stops.
        at_rest = state.quiet >= min(QUIET_S, state.elapsed) or step.breach
        if state.elapsed >= (self._duration if at_rest else self._longest) - 1e-9:
            state.phase = "done"

    def _speed(self) -> float:
        return float(np.linalg.norm(self._paper.velocities_m_s, axis=1).max())
