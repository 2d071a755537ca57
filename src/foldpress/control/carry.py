"""The fold stage: grasp the sheet, carry the flap over into a loop, and let it settle."""

from dataclasses import dataclass

import numpy as np

from foldpress.control.controller import Controller
from foldpress.control.hands import Hands
from foldpress.control.holds import Holds, ease
from foldpress.physics.paper import Paper
from foldpress.physics.simulation import Step

GRASP_S, CARRY_S = 0.3, 3.4
SETTLED_SPEED = 2e-3  # m/s
QUIET_S, LONGEST_SETTLE_S = 0.25, 4.0
LARGEST_LAG = 0.01
"""Metres. The grips slow down while the paper is further than this behind them."""


@dataclass
class CarryState:
    phase: str = "grasp"
    elapsed: float = 0.0
    carried: float = 0.0
    quiet: float = 0.0
    settling: float = 0.0


class Carry(Controller):
    state: CarryState

    def __init__(self, paper: Paper, hands: Hands, holds: Holds, interval: float) -> None:
        self.state, self._paper, self._holds = CarryState(), paper, holds
        self.interval, self._found = interval, paper.positions_m
        self._hands = hands
        hands.let_go()

    @property
    def strength(self) -> float:
        return 1.0

    @property
    def progress(self) -> float:
        return 0.95 * self.state.carried

    def command(self, interval: float) -> None:
        state, holds = self.state, self._holds
        state.elapsed += interval
        if state.phase == "carry":
            lag = np.abs(self._targets() - self._paper.positions_m[holds.grips]).max()
            pace = 1.0 if lag < LARGEST_LAG else 0.25
            state.carried = min(1.0, state.carried + pace * interval / CARRY_S)
        # Earlier flaps have sprung up a little, so the holds first draw them flat.
        grasp = ease(state.elapsed / GRASP_S)
        for vertices, targets in ((holds.grips, self._targets()), (holds.supports, holds.base)):
            self._hands.hold(
                vertices, grasp * targets + (1 - grasp) * self._found[vertices], holds.force
            )

    def _targets(self) -> np.ndarray:
        carried = self.state.carried
        return self._holds.carried(np.pi * ease(carried / 0.85), ease((carried - 0.65) / 0.35))

    def observe(self, step: Step) -> None:
        state = self.state
        if state.phase == "grasp" and state.elapsed >= GRASP_S:
            state.phase = "carry"
        elif state.phase == "carry" and state.carried >= 1:
            state.phase = "settle"
        elif state.phase == "settle":
            speed = np.linalg.norm(self._paper.velocities_m_s, axis=1).max()
            state.quiet = state.quiet + step.step_s if speed < SETTLED_SPEED else 0.0
            state.settling += step.step_s
            if state.quiet >= QUIET_S or state.settling >= LONGEST_SETTLE_S:
                state.phase = "done"
