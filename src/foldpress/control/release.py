"""The release stage: whatever still holds the paper lets go, and the sheet is left alone."""

from dataclasses import dataclass

import numpy as np

from foldpress.config.sections import ReleaseStage
from foldpress.control.phase import Controller
from foldpress.physics.paper import Paper
from foldpress.physics.simulation import Step

STRIDE = 2e-3
"""Metres that a vertex may move in one step."""
MOST_INTERVALS = 6


@dataclass
class ReleaseState:
    phase: str = "free"
    elapsed: float = 0.0


class Release(Controller):
    state: ReleaseState

    def __init__(self, paper: Paper, stage: ReleaseStage) -> None:
        self.state, self._paper, self._duration = ReleaseState(), paper, stage.free_s
        self.interval = stage.step_s

    def intervals(self, duration: float) -> int:
        """Take short steps at first and while the paper moves fast, and long ones at rest."""
        speed = np.linalg.norm(self._paper.velocities_m_s, axis=1).max()
        needed = MOST_INTERVALS if self.state.elapsed == 0 else int(speed * duration / STRIDE) + 1
        return max(super().intervals(duration), min(needed, MOST_INTERVALS))

    @property
    def progress(self) -> float:
        return self.state.elapsed / self._duration

    def command(self, interval: float) -> None:
        self._paper.grips.release()

    def observe(self, step: Step) -> None:
        self.state.elapsed += step.step_s
        if self.state.elapsed >= self._duration - 1e-9:
            self.state.phase = "done"
